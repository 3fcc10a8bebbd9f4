"""Page numbers as a person would list them in a message."""

from itertools import groupby

_MAX_RANGES = 12


def page_ranges(pages: list[int]) -> str:
    """Such as "1–3, 7"."""
    runs = [[page for _, page in run] for _, run in groupby(enumerate(pages), lambda at: at[1] - at[0])]
    listed = ", ".join(f"{run[0]}–{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs[:_MAX_RANGES])
    unlisted = sum(map(len, runs[_MAX_RANGES:]))
    return f"{listed} and {unlisted} more" if unlisted else listed


def named_pages(pages: list[int]) -> str:
    """Such as "page 2" or "pages 1–3, 7"."""
    return f"{'page' if len(pages) == 1 else 'pages'} {page_ranges(pages)}"
