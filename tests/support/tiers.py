"""The quick tier, which `./build.sh test` runs. It may take 3 minutes on 2 cores, from an empty cache."""

from pathlib import Path

import pytest

TESTS = Path(__file__).parent.parent
QUICK = [
    TESTS / name
    for name in """
    cli/test_every_command.py
    """.split()
]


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
