import ast
from importlib.util import find_spec
from pathlib import Path

from clausebook.extractors.offline import engine
from clausebook.extractors.offline.engine import rules_version, versioned_files


def imported_by(path):
    """The files of the project's modules that a file imports, at the top or inside a function."""
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        names = [alias.name for alias in node.names] if isinstance(node, ast.Import | ast.ImportFrom) else []
        if isinstance(node, ast.ImportFrom):
            assert not node.level, f"{path} has a relative import"
            names = [f"{node.module}.{name}" for name in names]
        for name in names:
            if name.startswith("clausebook."):
                parent = find_spec(name.rpartition(".")[0])
                spec = (parent.submodule_search_locations and find_spec(name)) or parent
                yield Path(spec.origin)


def escapes(files):
    return {found for path in files if path.suffix == ".py" for found in imported_by(path)} - set(files)


def test_the_version_covers_everything_that_the_offline_engine_imports():
    assert Path(engine.__file__) in versioned_files()
    assert escapes(versioned_files()) == set()


def test_a_module_left_out_of_the_version_is_noticed():
    files = [path for path in versioned_files() if path.name != "clause_numbers.py"]
    assert {path.name for path in escapes(files)} == {"clause_numbers.py"}


def test_the_version_covers_weights_and_schemas_but_not_the_model_engine():
    assert {"weights.npz", "contract.json", "clauses.json", "profile.json"} <= {
        p.name for p in versioned_files()
    }
    assert {"model", "playbook"}.isdisjoint(path.parent.name for path in versioned_files())


def test_the_version_changes_with_a_versioned_file(tmp_path, monkeypatch):
    rule = tmp_path / "rule.py"
    monkeypatch.setattr(engine, "versioned_files", lambda: [rule])
    rule.write_text("ENOUGH = 3")
    before = rules_version.__wrapped__()
    rule.write_text("ENOUGH = 4")
    assert rules_version.__wrapped__() != before
