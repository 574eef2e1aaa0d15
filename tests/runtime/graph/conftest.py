import shutil
from pathlib import Path
from types import SimpleNamespace

import pytest

from opsrepo.scaffold.operator import generate_operator
from tests.support.cli import opsrepo, repository_with, succeeded
from tests.support.graphs import Engine


@pytest.fixture(scope="session")
def tree(tmp_path_factory):
    """Our two operators, a new AI CPU one and the test operators, built by running their graph examples."""
    root = repository_with(tmp_path_factory.mktemp("graph") / "图 it's", "arange", "add_custom")
    shutil.copytree(Path(__file__).parent / "repository", root / "ops/experimental", dirs_exist_ok=True)
    generate_operator(root / "ops", "experimental/math/cpu_add", ai_cpu=True)
    runs = {name: succeeded(opsrepo(root, "run_example", name, "graph")) for name in ("probe", "cpu_add")}
    # A run compiles only the columns that it launches, and the engine below has no build to ask for others.
    succeeded(opsrepo(root, "run_example", "probe", "graph", "--noexec"))
    built = root / "build/ascend910b/ops/experimental/math"
    return SimpleNamespace(root=root, built=built, runs=runs, packages=sorted(built.glob("*/graph")))


@pytest.fixture
def engine(tree, tmp_path):
    return Engine(tree.packages, tmp_path / "journal")
