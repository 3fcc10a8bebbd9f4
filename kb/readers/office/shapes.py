"""The things on a slide, and where they stand."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from kb.readers.office.flow import Item, Paragraph

# In points. Text boxes that are placed by hand often overlap by this much.
SLACK = 9


class Box(NamedTuple):
    left: float = 0
    top: float = 0
    right: float = 0
    bottom: float = 0

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.bottom - self.top

    def across(self) -> tuple[float, float]:
        # Text seldom fills the width of its box.
        slack = max(min(SLACK, self.width / 4), self.width / 10)
        return self.left + slack, self.right - slack

    def down(self) -> tuple[float, float]:
        slack = min(SLACK, self.height / 4)
        return self.top + slack, self.bottom - slack

    def meets(self, other: "Box") -> bool:
        """A box whose place is not known may be anywhere."""
        is_beside = self.right < other.left or other.right < self.left
        is_apart = is_beside or self.bottom < other.top or other.bottom < self.top
        return not is_apart or Box() in (self, other)

    def holds(self, other: "Box") -> bool:
        (left, right), (top, bottom) = other.across(), other.down()
        is_inside = self.left <= left and right <= self.right and self.top <= top and bottom <= self.bottom
        return is_inside and self.width * self.height > other.width * other.height


@dataclass(eq=False)
class Shape:
    box: Box
    items: list[Item] = field(default_factory=list)
    members: list["Shape"] = field(default_factory=list)  # of a group
    cards: list[list[Paragraph]] = field(default_factory=list)  # of a diagram, which states its own order
    is_picture: bool = False  # whose text is only its description

    @cached_property
    def lines(self) -> list[Paragraph]:
        return [item for item in self.items if isinstance(item, Paragraph) and item.text]


def around(shapes: Sequence[Shape]) -> Box:
    lefts, tops, rights, bottoms = zip(*(shape.box for shape in shapes), strict=True)
    return Box(min(lefts), min(tops), max(rights), max(bottoms))
