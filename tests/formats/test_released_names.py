"""The Python names that users' files, installed toolkits and the released docs spell out. Add to these; remove none."""

import importlib
import inspect
import pkgutil
import sys
from pathlib import Path

import pytest

from tests.support.cli import run, succeeded

COMMANDS = """build cache check completion convert doctor env genop init install launch make_clean merge msopgen msopst
ops pkg profile run_example st survey test uninstall ut which"""
NAMES = {
    "opsrepo": "FindingsError Refused Spec open",
    "opsrepo.api": "FindingWarning FindingsError Graph Operator Refused Spec TilingResult Workbench open",
    "opsrepo.build.dodo": "load",
    "opsrepo.build.graph_examples": "included_operators",
    "opsrepo.build.state": "TaskFiles",
    "opsrepo.build.step": "Step",
    "opsrepo.cli.cmake_stand_in": "main",
    "opsrepo.cli.doit_commands": COMMANDS,
    "opsrepo.cli.main": "main",
    "opsrepo.cli.pytest_commands": "pytest_addoption",
    "opsrepo.device.checks": "Checker",
    "opsrepo.device.device": "Device DeviceOptions KernelArgument Launch LaunchResult",
    "opsrepo.device.observer": "Observer",
    "opsrepo.device.plan": "Access Plan Rows Step",
    "opsrepo.files": "stamp stamp_of",
    "opsrepo.model.errors": "OpsrepoError UsageError",
    "opsrepo.model.version": "VERSION",
    "opsrepo.runtime.server": "main send",
    "opsrepo.toolchain.kernel": "build_kernel",
    "opsrepo.toolchain.kernel_sdk": "harness_library kernel_flags",
    "opsrepo.verify.pytest_plugin": "pytest_addoption",
}
OBSERVER_EVENTS = {
    "before": "plan",
    "after": "plan",
    "core_started": "core",
    "core_suspended": "core",
    "core_resumed": "core",
    "core_finished": "core",
    "cores_met": "cores",
    "cross_core_flag_set": "core pipe flag",
    "cross_core_flag_awaited": "core flag",
    "buffer_added": "core buffer",
    "buffer_dropped": "core buffer",
    "signalled": "core source target token",
    "awaited": "core source target token",
    "drained": "core pipe",
    "cache_cleaned": "core address",
    "launch_finished": "",
}


@pytest.mark.parametrize("module", NAMES)
def test_a_released_name_is_where_it_was(module):
    found = pkgutil.resolve_name(module)
    assert [name for name in NAMES[module].split() if not hasattr(found, name)] == []


def test_an_observer_hears_the_released_events():
    observer = pkgutil.resolve_name("opsrepo.device.observer:Observer")
    for event, parameters in OBSERVER_EVENTS.items():
        assert list(inspect.signature(getattr(observer, event)).parameters) == ["self", *parameters.split()]


def test_every_released_module_imports_and_none_is_loaded_twice():
    for name in Path(__file__).with_name("released_modules.txt").read_text().split():
        module = importlib.import_module(name)
        assert module is sys.modules[module.__name__] and module.__spec__.name == module.__name__
        assert Path(module.__file__).is_file()


def test_an_old_path_works_in_each_form_of_import_and_costs_nothing_until_it_is_used():
    code = """
import sys, opsrepo.cli.main, opsrepo.runtime.server
assert "opsrepo.old_paths" not in sys.modules
import opsrepo.build.step
from opsrepo.toolchain import kernel_sdk
from opsrepo.runtime.acl import AclService
print(opsrepo.build.step.__name__, kernel_sdk.__name__, AclService.__module__)
"""
    names = succeeded(run([sys.executable, "-c", code])).stdout.split()
    assert names == ["opsrepo.build.engine.step", "opsrepo.toolchain.kernels.sdk", "opsrepo.runtime.ascendcl.service"]


def test_a_module_that_never_existed_is_still_not_found():
    with pytest.raises(ModuleNotFoundError, match=r"opsrepo\.build\.stepp"):
        importlib.import_module("opsrepo.build.stepp")
