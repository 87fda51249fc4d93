"""The tools that a model is shown in one turn: the usual ones at first, and any other once it asks for it.

What is shown at first never depends on the message, so it works in any language and a service can cache it.
"""

import re
from collections.abc import Mapping, Sequence
from copy import deepcopy
from typing import Any, NamedTuple

from bellpull.core.errors import Invalid
from bellpull.core.operations import Operation
from bellpull.core.operations.json_schema import tool_description, tool_schema

MORE_TOOLS = "more_tools"


class ShownTool(NamedTuple):
    name: str
    description: str
    parameters: dict[str, Any]


class Toolbox:
    def __init__(self, operations: Sequence[Operation], usual: Mapping[str, Sequence[str]] | None) -> None:
        """`usual` names the tools to show at first, each with its usual arguments. With None, all are shown whole."""
        self._operations = {op.name: op for op in operations}
        self._usual = {name: arguments for name, arguments in (usual or {}).items() if name in self._operations}
        self._whole = [] if self._usual else list(self._operations)

    def shown(self) -> list[ShownTool]:
        first = [self._tool(name) for name in self._usual]
        rest = [self._tool(name) for name in self._whole if name not in self._usual]
        return [*first, self._more_tools(), *rest] if first else rest

    def has(self, name: str) -> bool:
        """An operation may be called whether or not it has been shown."""
        return name in self._operations or (name == MORE_TOOLS and bool(self._usual))

    def only_reads(self, name: str, arguments: Mapping[str, Any]) -> bool:
        return name not in self._operations or self._operations[name].only_reads(arguments)

    def open(self, arguments: Mapping[str, Any]) -> dict[str, Any]:
        """Carry out a call of `more_tools`."""
        name = arguments.get("name")
        if not (isinstance(name, str) and name in self._operations):
            raise Invalid("`name` must be one tool's name.", f"The names are: {', '.join(self._operations)}.")
        if name not in self._whole:
            self._whole.append(name)
        return {"sentence": f"Nothing has been done yet. {name} is now listed with all its arguments, so call it."}

    def _tool(self, name: str) -> ShownTool:
        op = self._operations[name]
        description, schema = tool_description(op), deepcopy(tool_schema(op))
        every = schema["properties"]
        # The usual ones come first, since llama.cpp lets a model write arguments only in the listed order.
        usual = self._usual.get(name, ())
        listed = {argument: every[argument] for argument in (each.removesuffix("?") for each in usual)}
        if name in self._whole:
            return ShownTool(name, description, schema | {"properties": listed | every})
        if required := [argument for argument in usual if not argument.endswith("?")]:
            schema["required"] = required
        if others := [argument for argument in every if argument not in listed and argument != "key"]:
            description += f" With {MORE_TOOLS}, also: {', '.join(others)}."
        return ShownTool(name, description, schema | {"properties": listed})

    def _more_tools(self) -> ShownTool:
        others = [f"{name}: {_first_clause(op)}" for name, op in self._operations.items() if name not in self._usual]
        description = f"Get a listed tool's other arguments, or one of these tools. {'. '.join(others)}."
        parameters = {"type": "object", "properties": {"name": {"type": "string"}}, "required": ["name"]}
        return ShownTool(MORE_TOOLS, description, parameters)


def _first_clause(op: Operation) -> str:
    return re.split(r"[.:;](?:\s|$)", tool_description(op))[0]
