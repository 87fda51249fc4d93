"""Operations as JSON Schema. The schemas are shared, so copy one before changing it."""

from functools import cache
from typing import Any

from pydantic import BaseModel
from pydantic.json_schema import GenerateJsonSchema, JsonSchemaMode

from bellpull.core.operations import Operation


class _Terse(GenerateJsonSchema):
    def field_title_should_be_set(self, schema: Any) -> bool:
        return False

    def default_schema(self, schema: Any) -> dict[str, Any]:
        """Leaves out `"default": null`, which tells a model nothing."""
        return {key: value for key, value in super().default_schema(schema).items() if value is not None}


def input_schema(op: Operation) -> dict[str, Any]:
    return schema_of(op.arguments, "validation")


def output_schema(op: Operation) -> dict[str, Any]:
    return schema_of(op.result, "serialization")


@cache
def schema_of(model: type[BaseModel], mode: JsonSchemaMode = "validation") -> dict[str, Any]:
    """Self-contained, since several agent runtimes cannot follow `$ref`."""
    schema = model.model_json_schema(mode=mode, schema_generator=_Terse)
    definitions = schema.pop("$defs", {})

    def inline(node: Any) -> Any:
        if isinstance(node, list):
            return [inline(item) for item in node]
        if not isinstance(node, dict):
            return node
        named = definitions[node["$ref"].rpartition("/")[2]] if "$ref" in node else {}
        return {key: inline(value) for key, value in (named | node).items() if key != "$ref"}

    return dict(inline(schema))
