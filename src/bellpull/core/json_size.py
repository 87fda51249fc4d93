"""Measures JSON that has been parsed."""

from typing import Any

from bellpull.core.errors import Invalid


def count_values(data: dict[str, Any], what: str, most_levels: int) -> int:
    """How many values it holds. Refuses JSON that is nested more deeply, which `json` may read and fail to write."""
    count, level = 0, list[Any]([data])
    for _ in range(most_levels):
        inner = [value for each in level for value in (each.values() if isinstance(each, dict) else each)]
        count += len(inner)
        if not (level := [value for value in inner if isinstance(value, dict | list)]):
            return count
    raise Invalid(f"{what} is nested too deeply.", f"Keep to {most_levels} levels.")
