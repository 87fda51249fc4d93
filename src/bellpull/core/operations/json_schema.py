"""Operations as JSON Schema: whole for programs and the manual, and short for models.

The schemas are shared, so copy one before changing it.
"""

import re
from functools import cache
from typing import Any

from pydantic import BaseModel
from pydantic.json_schema import GenerateJsonSchema, JsonSchemaMode

from bellpull.core.operations import Operation

# In a docstring, what follows this is for the manual alone.
_DETAILS = "Details:"
# A call that breaks one of these is refused with an error that states it.
_LIMITS = ("maxLength", "minLength", "maxItems", "minItems", "minimum", "additionalProperties")
_NULL = {"type": "null"}


class _Untitled(GenerateJsonSchema):
    def field_title_should_be_set(self, schema: Any) -> bool:
        return False


class _Terse(_Untitled):
    def default_schema(self, schema: Any) -> dict[str, Any]:
        """Leaves out `"default": null`."""
        return {key: value for key, value in super().default_schema(schema).items() if value is not None}


def input_schema(op: Operation) -> dict[str, Any]:
    return schema_of(op.arguments, "validation")


def output_schema(op: Operation) -> dict[str, Any]:
    return schema_of(op.result, "serialization")


@cache
def schema_of(model: type[BaseModel], mode: JsonSchemaMode = "validation") -> dict[str, Any]:
    return _inlined(model.model_json_schema(mode=mode, schema_generator=_Terse))


def tool_description(op: Operation) -> str:
    """What a model is told of an operation."""
    return _without_details(op.description)


@cache
def tool_schema(op: Operation) -> dict[str, Any]:
    """The arguments as a model is shown them, which it pays for on every request."""
    schema = _shortened(_inlined(op.arguments.model_json_schema(schema_generator=_Untitled)))
    return {key: value for key, value in schema.items() if key != "description"}


def with_details(text: str) -> str:
    """A description as people read it: whole, and without the word that marks its details."""
    return re.sub(rf"{_DETAILS}\s+(.)", lambda found: found[1].upper(), text)


def _without_details(text: str) -> str:
    return " ".join(text.partition(_DETAILS)[0].split())


def _shortened(schema: dict[str, Any]) -> dict[str, Any]:
    short = {key: value for key, value in schema.items() if key != "title" and key not in _LIMITS}
    # An object with no listed properties must say that it takes any, or some services send it empty.
    if schema.get("additionalProperties"):
        short["additionalProperties"] = schema["additionalProperties"]
    if description := _without_details(short.pop("description", "")):
        short["description"] = description
    if "properties" in short:
        short["properties"] = {name: _shortened(field) for name, field in short["properties"].items()}
    if "items" in short:
        short["items"] = _shortened(short["items"])
    # `null` is offered only where it differs from leaving the argument out.
    omitted_is_null = "default" in short and short["default"] is None
    if "default" in short and not short["default"]:
        del short["default"]
    options = [_shortened(each) for each in short.pop("anyOf", ()) if not (omitted_is_null and each == _NULL)]
    if len(options) > 1:
        return short | {"anyOf": options}
    return options[0] | short if options else short


def _inlined(schema: dict[str, Any]) -> dict[str, Any]:
    """Self-contained, since several agent runtimes cannot follow `$ref`."""
    definitions = schema.pop("$defs", {})

    def inline(node: Any) -> Any:
        if isinstance(node, list):
            return [inline(item) for item in node]
        if not isinstance(node, dict):
            return node
        named = definitions[node["$ref"].rpartition("/")[2]] if "$ref" in node else {}
        return {key: inline(value) for key, value in (named | node).items() if key != "$ref"}

    return dict(inline(schema))
