"""Describes the operations as an OpenAPI document."""

from collections.abc import Iterable
from importlib.metadata import version
from typing import Any

from bellpull.core.operations import Operation
from bellpull.core.operations.json_schema import input_schema, output_schema

_REQUIRED = ["code", "message", "hint"]
_ERROR_FIELDS = {name: {"type": "string"} for name in (*_REQUIRED, "reason")}
_ERROR_DETAILS = {"type": "object", "required": _REQUIRED, "properties": _ERROR_FIELDS}
_ERROR = {"type": "object", "required": ["error"], "properties": {"error": _ERROR_DETAILS}}


def openapi(operations: Iterable[Operation]) -> dict[str, Any]:
    return {
        "openapi": "3.1.0",
        "info": {"title": "bellpull", "version": version("bellpull")},
        "security": [{"token": []}],
        "components": {"securitySchemes": {"token": {"type": "http", "scheme": "bearer"}}},
        "paths": {f"/v1/{op.name}": {"post": _describe(op)} for op in operations},
    }


def _describe(op: Operation) -> dict[str, Any]:
    def body(schema: dict[str, Any]) -> dict[str, Any]:
        return {"content": {"application/json": {"schema": schema}}}

    return {
        "operationId": op.name,
        "summary": op.description.partition("\n")[0],
        "description": f"{op.description}\n\nLeast role: `{op.role}`.",
        "requestBody": body(input_schema(op)),
        "responses": {
            "200": {"description": "The result.", **body(output_schema(op))},
            "default": {"description": "A refusal, with its cause and what to do next.", **body(_ERROR)},
        },
    }
