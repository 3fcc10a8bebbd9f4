"""A row's properties, as the values that its database shows."""

from collections.abc import Callable, Iterable
from typing import Any

from kb.sources.notion.api import Json

TitleOf = Callable[[str], str | None]

_SIGNS = {"dollar": "$", "euro": "€", "pound": "£", "yen": "¥", "rupee": "₹", "won": "₩"}


def title_of(item: Json) -> str:
    """Of a page or a database."""
    titles = (value["title"] for value in item.get("properties", {}).values() if value["type"] == "title")
    parts: list[Json] = item.get("title") or next(titles, [])
    return " ".join("".join(part["plain_text"] for part in parts).split()) or "Untitled"


def unstruck(parts: Iterable[Json]) -> str:
    return "".join(
        part["plain_text"] for part in parts if not part.get("annotations", {}).get("strikethrough")
    )


def labelled_values(page: Json, columns: Json, related: TitleOf) -> list[str]:
    """In the order of their labels, since Notion gives them in none."""
    lines = []
    for label, value in sorted(page.get("properties", {}).items()):
        number_format = (columns.get(label, {}).get("number") or {}).get("format", "number")
        if value["type"] != "title" and (text := _shown(value, related, number_format).strip()):
            lines.append(f"{label}: {text}")
    return lines


def period(start: str, end: str | None, zone: str | None) -> str:
    text = " to ".join(_moment(time, zone) for time in (start, end) if time)
    return f"{text} ({zone})" if zone and ":" in text else text


def _moment(time: str, zone: str | None) -> str:
    day, _, rest = time.partition("T")
    offset = rest[5:].lstrip(":.0123456789")
    ending = " UTC" if offset in ("Z", "+00:00") else f" UTC{offset}" if offset and not zone else ""
    return f"{day} {rest[:5]}{ending}".strip()


def _shown(value: Json, related: TitleOf, number_format: str = "number") -> str:
    kind = value["type"]
    held: Any = value.get(kind)
    if held is None:
        return ""
    match kind:
        case "title" | "rich_text":
            return unstruck(held)
        case "number":
            return _number(held, number_format)
        case "checkbox" | "boolean":
            return "Yes" if held else "No"
        case "string" | "url" | "email" | "phone_number":
            return str(held)
        case "select" | "status" | "created_by" | "last_edited_by":
            return held.get("name") or ""
        case "multi_select" | "people" | "files":
            return _listed(each.get("name") for each in held)
        case "date":
            return period(held["start"], held.get("end"), held.get("time_zone"))
        case "created_time" | "last_edited_time":
            return period(held, None, None)
        case "formula" | "rollup":
            return _shown(held, related, "percent" if "percent" in held.get("function", "") else "number")
        case "array":
            return _listed(_shown(each, related) for each in held)
        case "relation":
            titles = _listed(related(each["id"]) for each in held)
            return f"{titles} and more" if titles and value.get("has_more") else titles
        case "unique_id":
            return "-".join(str(part) for part in (held.get("prefix"), held.get("number")) if part)
        case "place":
            return _listed([held.get("name"), held.get("address")])
    return ""


def _listed(texts: Iterable[str | None]) -> str:
    return ", ".join(filter(None, texts))


def _number(number: float, number_format: str) -> str:
    if number_format == "percent":
        return f"{number * 100:.12g}%"
    if number_format in ("number", "number_with_commas"):
        return f"{number:.15g}" if number_format == "number" else f"{number:,.15g}"
    sign = _SIGNS.get(number_format)
    amount = f"{number:,.2f}".removesuffix(".00")
    return f"{sign}{amount}" if sign else f"{amount} {number_format.replace('_', ' ')}"
