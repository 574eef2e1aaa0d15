import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from opsrepo.toolchain.compiler import Compiler

pytest_plugins = ["tests.support.tiers"]

ROOT = Path(__file__).parent.parent

settings.register_profile(
    "seeded", derandomize=True, deadline=None, max_examples=40, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")

# Tests share one cache, so that the toolkit is built once, and never see the developer's own set-up.
for name in [name for name in os.environ if name.startswith(("ASCEND_", "OPSREPO_"))]:
    del os.environ[name]
os.environ["OPSREPO_CACHE"] = str(ROOT / "build" / "test-cache")
os.environ["OPSREPO_HOME"] = str(ROOT / "build" / "test-home")
# Otherwise NumPy and PyTorch start threads in each process, which spin while other tests need the cores.
os.environ["OPENBLAS_NUM_THREADS"] = os.environ["OMP_NUM_THREADS"] = "1"


@pytest.fixture(autouse=True)
def opsrepo_home(tmp_path_factory, monkeypatch):
    home = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("OPSREPO_HOME", str(home))
    return home


@pytest.fixture(scope="session")
def compiler():
    return Compiler()
