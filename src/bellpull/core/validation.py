"""Turns Pydantic's errors into sentences that name the field and never quote its value, which may be a secret."""

from difflib import get_close_matches
from typing import Any, get_args

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

MOST_FAULTS = 5


def describe(error: ValidationError, model: type[BaseModel], *, noun: str, prefix: str = "") -> str:
    """Say what is wrong with input for `model`. `noun` is what its fields are called, such as "argument"."""
    faults = [_sentence(fault, model, noun, prefix) for fault in error.errors(include_url=False)[:MOST_FAULTS]]
    return " ".join(faults)


def _sentence(fault: ErrorDetails, model: type[BaseModel], noun: str, prefix: str) -> str:
    path = prefix + ".".join(str(part)[:60] for part in fault["loc"])
    match fault["type"]:
        case "extra_forbidden":
            name, parents = str(fault["loc"][-1])[:60], _field_parents(model)
            if name in parents:
                place = f"under `{parents[name]}`" if parents[name] else "at the top"
                return f"Unknown {noun} `{path}`; it belongs {place}."
            near = get_close_matches(name, parents, n=1)
            return f"Unknown {noun} `{path}`" + (f"; did you mean `{near[0]}`?" if near else ".")
        case "missing":
            return f"The {noun} `{path}` is required."
        case "model_type":
            problem = "Input should be an object with named fields"
        case _:
            problem = fault["msg"].removeprefix("Value error, ").rstrip(".")
    problem += "" if problem.endswith("?") else "."
    return f"`{path.rstrip('.')}`: {problem}" if path else problem


def _field_parents(annotation: Any, parent: str = "") -> dict[str, str]:
    """Every field at any depth, with the name of the field that holds it."""
    parents: dict[str, str] = {}
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        for name, field in annotation.model_fields.items():
            parents = _field_parents(field.annotation, name) | parents | {field.alias or name: parent}
    for inner in get_args(annotation):
        parents |= _field_parents(inner, parent)
    return parents
