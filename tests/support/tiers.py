"""The quick tier, which `./build.sh test` runs. It may take 3 minutes on 2 cores, from an empty cache."""

from pathlib import Path

import pytest

TESTS = Path(__file__).parent.parent
_QUICK_PATHS = (
    "build/engine",
    "cli/test_every_command.py",
    "cli/test_usage.py",
    "codegen",
    "device/checks/test_between_cores.py",
    "device/checks/test_gm_bounds.py",
    "device/checks/test_legal_code.py",
    "device/checks/test_operands.py",
    "device/checks/test_pipe_race.py",
    "device/checks/test_queues_and_events.py",
    "device/checks/test_uninitialised.py",
    "device/isa/movement",
    "device/isa/vector/test_arithmetic.py",
    "docs/test_manual.py",
    "formats/test_released_names.py",
    "formats/test_variants.py",
    "model",
    "package/test_commands.py",
    "project/test_cmake.py",
    "project/test_repository.py",
    "runtime/graph/test_planning.py",
    "scaffold/test_repository.py",
    "verify/check/test_compare.py",
)
QUICK = [TESTS / name for name in _QUICK_PATHS]


def pytest_addoption(parser):
    parser.addoption("--quick", action="store_true", help="only the quick tier, unless other arguments choose tests")


def pytest_configure(config):
    config.addinivalue_line("markers", "quick: in the quick tier, which tests/support/tiers.py lists")


def pytest_ignore_collect(collection_path, config):
    is_chosen = config.args_source == config.ArgsSource.ARGS or config.option.keyword or config.option.markexpr
    if not config.option.quick or is_chosen or config.getoption("lf", False):
        return None
    leads_to_quick = any(collection_path.is_relative_to(each) or each.is_relative_to(collection_path) for each in QUICK)
    return None if leads_to_quick else True


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if any(map(item.path.is_relative_to, QUICK)):
            item.add_marker("quick")
    # The device's files are many and short, so with them at the end all workers finish together.
    items.sort(key=lambda item: item.path.is_relative_to(TESTS / "device"))
