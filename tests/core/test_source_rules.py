"""Rules for the whole source tree that no linter checks."""

import ast
import re
from collections import defaultdict
from pathlib import Path

import pytest

import bellpull

ROOT = Path(bellpull.__file__).parent


@pytest.fixture(scope="module")
def modules():
    """Each hand-written module's syntax tree, by its path."""
    paths = {path.relative_to(ROOT).as_posix(): path for path in ROOT.rglob("*.py")}
    kept = (name for name in paths if name != "client/api.py" and not name.startswith("core/db/migrations/versions/"))
    return {name: ast.parse(paths[name].read_bytes()) for name in kept}


def test_no_two_public_classes_share_a_name(modules):
    places = defaultdict(list)
    for path, tree in modules.items():
        for node in tree.body:
            if isinstance(node, ast.ClassDef) and not node.name.startswith("_"):
                places[node.name].append(path)
    assert places["Catalogue"] == ["core/operations/catalogue.py"]
    assert {name: paths for name, paths in places.items() if len(paths) > 1} == {}


def test_no_regular_expression_has_a_possessive_group(modules):
    """Python before 3.11.5 matches `(?:ab)++` wrongly. Write `(?>(?:ab)+)`."""
    possessive = re.compile(r"(?<!\\)\)(?:[*+?]|\{[\d,]+\})\+")
    found = [
        f"{path}:{node.lineno}"
        for path, tree in modules.items()
        for node in ast.walk(tree)
        if isinstance(node, ast.Constant) and isinstance(node.value, str) and possessive.search(node.value)
    ]
    assert found == []
