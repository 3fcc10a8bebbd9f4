"""Checking requests against Discord's OpenAPI file, which is kept outside the repository."""

import functools
import re

from jsonschema import Draft202012Validator, validators
from jsonschema.exceptions import best_match

from tests.needs import specification

SPEC_PATH = "specs/discord/openapi.json"
# discord.py sends this with every forum post, though the file omits it.
UNLISTED_PARAMETERS = ("use_nested_fields",)
BOOLEANS = {"true": True, "1": True, "false": False, "0": False}


def problems(template, path_values, call):
    """Yield what the file says is wrong with a request."""
    if not (validator := _validator()):
        return
    item = validator.schema["paths"].get(template, {})
    if not (operation := item.get(call.method.lower())):
        yield f"{call.method} {template} is not in the specification"
        return
    declared = {p["name"]: p for p in [*item.get("parameters", []), *operation.get("parameters", [])]}
    for name, text in (path_values | call.query).items():
        if name in declared:
            schema = declared[name]["schema"]
            yield from _mismatch(validator, schema, _typed(text, schema), name)
        elif name not in UNLISTED_PARAMETERS:
            yield f"{name} is not a parameter of this route"
    if request_body := operation.get("requestBody"):
        yield from _mismatch(
            validator, request_body["content"]["application/json"]["schema"], call.body, "body"
        )


def _type(validator, types, instance, schema):
    # Discord takes ids as numbers too, and discord.py sends some that way.
    if not (schema.get("format") == "snowflake" and type(instance) is int):
        yield from Draft202012Validator.VALIDATORS["type"](validator, types, instance, schema)


@functools.cache
def _validator():
    spec = specification(SPEC_PATH)
    return spec and validators.extend(Draft202012Validator, {"type": _type})(spec)


def _typed(text, schema):
    if schema.get("type") == "boolean":
        return BOOLEANS.get(text.lower(), text)
    return int(text) if schema.get("type") == "integer" and re.fullmatch(r"-?\d+", text) else text


def _mismatch(validator, schema, value, name):
    if error := best_match(validator.evolve(schema=schema).iter_errors(value)):
        yield f"{name}{error.json_path.removeprefix('$')}: {error.message[-300:]}"
