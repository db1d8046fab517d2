"""Each layer imports only from itself and the layers before it."""

import ast
from importlib.util import resolve_name
from pathlib import Path

import pytest

PACKAGE = Path(__file__).parent.parent / "hyperlit"
LAYERS = ["core", "tables", "io", "solver", "intervals", "ranking", "tagging", "learning"]
LAYERS += ["app", "experiments"]
# A hypergraph can be made of a table, and the solver minimises the potential.
EARLY = {"core": "hyperlit.tables", "solver": "hyperlit.intervals.potential"}


def imports(path):
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            name = "." * node.level + (node.module or "")
            yield resolve_name(name, f"hyperlit.{path.parent.name}")


def test_every_folder_is_a_layer():
    assert {path.parent.name for path in PACKAGE.glob("*/*.py")} == set(LAYERS)


@pytest.mark.parametrize("layer", LAYERS)
def test_a_layer_needs_no_later_one(layer):
    later = tuple(f"hyperlit.{name}" for name in LAYERS[LAYERS.index(layer) + 1 :])
    found = [(path.name, name) for path in (PACKAGE / layer).glob("*.py") for name in imports(path)]
    late = [pair for pair in found if pair[1].startswith(later)]
    assert found and [pair for pair in late if not pair[1].startswith(EARLY.get(layer, ()))] == []


def test_only_the_entry_point_of_the_solvers_sees_pandas():
    modules = [*PACKAGE.glob("intervals/*.py"), *PACKAGE.glob("solver/*.py")]
    assert [path.stem for path in modules if "pandas" in imports(path)] == ["solve"]
