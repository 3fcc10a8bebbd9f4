"""Block Kit's limits. Each function yields the problems it finds."""

MAX_MESSAGE_BLOCKS = 50
MAX_MODAL_BLOCKS = 100
MAX_MARKDOWN = 12_000

PLAIN = ("plain_text",)
ANY_TEXT = ("plain_text", "mrkdwn")
CHOOSERS = {
    "static_select", "multi_static_select", "users_select", "multi_users_select", "conversations_select",
    "multi_conversations_select", "channels_select", "checkboxes", "radio_buttons", "datepicker",
}  # fmt: skip
ACTION_ELEMENTS = CHOOSERS | {"button", "overflow"}
INPUT_ELEMENTS = CHOOSERS | {"plain_text_input", "url_text_input", "number_input", "file_input"}
RICH_LEAVES = {
    "text": "text", "link": "url", "emoji": "name", "user": "user_id", "usergroup": "usergroup_id",
    "channel": "channel_id", "broadcast": "range", "date": "timestamp",
}  # fmt: skip


def message_problems(blocks):
    yield from _blocks(blocks, MAX_MESSAGE_BLOCKS, in_modal=False)


def view_problems(view):
    if not isinstance(view, dict) or view.get("type") != "modal":
        yield "view must be an object of type modal"
        return
    yield from _text(view.get("title"), "title", 24, PLAIN)
    for key in ("submit", "close"):
        if key in view:
            yield from _text(view[key], key, 24, PLAIN)
    yield from _strings(view, "view", private_metadata=3000, callback_id=255)
    problems = list(_blocks(view.get("blocks"), MAX_MODAL_BLOCKS, in_modal=True))
    yield from problems
    if not problems and "submit" not in view and any(block["type"] == "input" for block in view["blocks"]):
        yield "a view with an input block needs a submit button"


def _blocks(blocks, limit, in_modal):
    if not _is_list_of_objects(blocks) or len(blocks) > limit:
        yield f"blocks must be an array of at most {limit} objects"
        return
    yield from _unique(blocks, "block_id", "blocks")
    for index, block in enumerate(blocks):
        where = f"blocks/{index}"
        yield from _strings(block, where, block_id=255)
        yield from _block(block, where, in_modal)
    if sum(len(str(block.get("text"))) for block in blocks if block.get("type") == "markdown") > MAX_MARKDOWN:
        yield f"markdown blocks hold more than {MAX_MARKDOWN} characters together"


def _block(block, where, in_modal):
    match block.get("type"):
        case "divider":
            pass
        case "header":
            yield from _text(block.get("text"), f"{where}/text", 150, PLAIN)
        case "section":
            if "text" in block or "fields" not in block:
                yield from _text(block.get("text"), f"{where}/text", 3000)
            if "fields" in block:
                yield from _each(block, "fields", where, 10, lambda field, at: _text(field, at, 2000))
            if "accessory" in block:
                yield from _element(block["accessory"], f"{where}/accessory", ACTION_ELEMENTS | {"image"})
        case "context":
            yield from _each(block, "elements", where, 10, _context_element)
        case "actions":
            yield from _each(block, "elements", where, 25, lambda e, at: _element(e, at, ACTION_ELEMENTS))
        case "context_actions" if not in_modal:
            allowed = {"feedback_buttons", "icon_button"}
            yield from _each(block, "elements", where, 5, lambda e, at: _element(e, at, allowed))
        case "markdown" if not in_modal:
            if not isinstance(block.get("text"), str) or not block["text"]:
                yield f"{where}/text must be a non-empty string"
        case "rich_text":
            yield from _each(block, "elements", where, None, _rich_container)
        case "input":
            yield from _text(block.get("label"), f"{where}/label", 2000, PLAIN)
            if "hint" in block:
                yield from _text(block["hint"], f"{where}/hint", 2000, PLAIN)
            allowed = INPUT_ELEMENTS if in_modal else INPUT_ELEMENTS - {"file_input"}
            yield from _element(block.get("element"), f"{where}/element", allowed)
        case "image":
            if not block.get("alt_text"):
                yield f"{where} needs alt_text"
        case other:
            yield f"{where} has the type {other!r}, which is unsupported here"


def _context_element(element, where):
    if element.get("type") != "image":
        yield from _text(element, where, 3000)


def _element(element, where, allowed):
    if not isinstance(element, dict) or element.get("type") not in allowed:
        yield f"{where} must be one of {sorted(allowed)}"
        return
    yield from _strings(element, where, action_id=255)
    if "placeholder" in element:
        yield from _text(element["placeholder"], f"{where}/placeholder", 150, PLAIN)
    if "confirm" in element:
        for key, limit in (("title", 100), ("text", 300), ("confirm", 30), ("deny", 30)):
            yield from _text(element["confirm"].get(key), f"{where}/confirm/{key}", limit)
    if "options" in element:
        yield from _each(element, "options", where, 100, _option)
    match element["type"]:
        case "button":
            yield from _button(element, where)
        case "feedback_buttons":
            for key in ("positive_button", "negative_button"):
                yield from _button(element.get(key, {}), f"{where}/{key}")
                if not element.get(key, {}).get("value"):
                    yield f"{where}/{key} needs a value"
        case "file_input" if element.get("max_files", 10) not in range(1, 11):
            yield f"{where}/max_files must be 1 to 10"


def _button(button, where):
    yield from _text(button.get("text"), f"{where}/text", 75, PLAIN)
    yield from _strings(button, where, value=2000, url=3000)
    if button.get("value") == "":
        yield f"{where}/value is empty"
    if button.get("style", "primary") not in ("primary", "danger"):
        yield f"{where}/style must be primary or danger"


def _option(option, where):
    yield from _text(option.get("text"), f"{where}/text", 75)
    yield from _strings(option, where, value=150)


def _rich_container(container, where):
    match container.get("type"):
        case "rich_text_section" | "rich_text_quote" | "rich_text_preformatted":
            yield from _each(container, "elements", where, None, _rich_leaf)
        case "rich_text_list" if container.get("style") in ("bullet", "ordered"):
            yield from _each(container, "elements", where, None, _rich_list_item)
        case _:
            yield f"{where} must be a rich text section, quote, preformatted text or styled list"


def _rich_list_item(item, where):
    if item.get("type") != "rich_text_section":
        yield f"{where} must be a rich_text_section"
    else:
        yield from _rich_container(item, where)


def _rich_leaf(leaf, where):
    required = RICH_LEAVES.get(leaf.get("type"))
    if not required or not leaf.get(required):
        yield f"{where} is not a rich text element, or is empty"


def _text(text, where, limit, types=ANY_TEXT):
    if not isinstance(text, dict) or text.get("type") not in types:
        yield f"{where} must be a text object of type {' or '.join(types)}"
    elif not isinstance(text.get("text"), str) or not 1 <= len(text["text"]) <= limit:
        yield f"{where} must hold 1 to {limit} characters"
    elif (foreign := "verbatim" if text["type"] == "plain_text" else "emoji") in text:
        yield f"{where} has {foreign}, which {text['type']} doesn't allow"


def _strings(holder, where, **limits):
    for key, limit in limits.items():
        if key in holder and (not isinstance(holder[key], str) or len(holder[key]) > limit):
            yield f"{where}/{key} must be a string of at most {limit} characters"


def _each(holder, key, where, limit, check):
    items = holder.get(key)
    if not _is_list_of_objects(items) or not items or (limit and len(items) > limit):
        yield f"{where}/{key} must hold 1 to {limit or 'any number of'} objects"
        return
    yield from _unique(items, "action_id", f"{where}/{key}")
    for index, item in enumerate(items):
        yield from check(item, f"{where}/{key}/{index}")


def _unique(items, key, where):
    values = [item[key] for item in items if key in item]
    if len(values) != len(set(values)):
        yield f"{where} repeats a {key}"


def _is_list_of_objects(value):
    return isinstance(value, list) and all(isinstance(item, dict) for item in value)
