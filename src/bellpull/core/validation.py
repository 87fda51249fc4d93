"""Turns Pydantic's errors into sentences that name the field and never quote its value, which may be a secret."""

from collections.abc import Iterator
from difflib import get_close_matches
from typing import Any, get_args

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

MOST_FAULTS = 5
# By the type of Pydantic's error, whose context fills the slots.
_PROBLEMS = {
    fault: problem
    for faults, problem in {
        "int_type int_parsing int_from_float": "it must be a whole number",
        "float_type float_parsing finite_number": "it must be a number",
        "bool_type bool_parsing": "it must be true or false",
        "string_type path_type": "it must be text",
        "list_type tuple_type set_type frozen_set_type": "it must be a list",
        "dict_type model_type model_attributes_type": "it must be an object with named fields",
        "enum literal_error": "it must be {expected}",
        "greater_than": "it must be more than {gt}",
        "greater_than_equal": "it must be at least {ge}",
        "less_than": "it must be less than {lt}",
        "less_than_equal": "it must be at most {le}",
        "too_short": "it takes at least {min_length}",
        "too_long": "it takes at most {max_length}",
        "string_too_short": "its length must be at least {min_length}",
        "string_too_long": "its length must be at most {max_length}",
        "string_pattern_mismatch": "it must match {pattern}",
        "value_error": "{error}",
    }.items()
    for fault in faults.split()
}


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
    known = _PROBLEMS.get(fault["type"])
    problem = (known.format_map(fault.get("ctx", {})) if known else fault["msg"]).rstrip(".")
    problem += "" if problem.endswith("?") else "."
    return f"`{path.rstrip('.')}`: {problem}" if path else problem[:1].upper() + problem[1:]


def names_beside(fault: ErrorDetails, model: type[BaseModel]) -> list[str]:
    """The names of the fields at the level of the one that is unknown or missing."""
    for name in fault["loc"][:-1]:
        if isinstance(name, str) and (field := model.model_fields.get(name)):
            model = next(_models_in(field.annotation), model)
    return list(model.model_fields)


def _models_in(annotation: Any) -> Iterator[type[BaseModel]]:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        yield annotation
    for inner in get_args(annotation):
        yield from _models_in(inner)


def _field_parents(annotation: Any, parent: str = "") -> dict[str, str]:
    """Every field at any depth, with the name of the field that holds it."""
    parents: dict[str, str] = {}
    for model in _models_in(annotation):
        for name, field in model.model_fields.items():
            parents = _field_parents(field.annotation, name) | parents | {field.alias or name: parent}
    return parents
