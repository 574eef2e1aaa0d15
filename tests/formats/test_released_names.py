"""The Python names that users' files, installed toolkits and the released docs spell out. Add to these; remove none."""

import inspect
import pkgutil

import pytest

COMMANDS = """build cache check completion convert doctor env genop init install launch make_clean merge msopgen msopst
ops pkg profile run_example st survey test uninstall ut which"""
NAMES = {
    "opsrepo": "FindingsError Refused Spec open",
    "opsrepo.api": "FindingWarning FindingsError Graph Operator Refused Spec TilingResult Workbench open",
    "opsrepo.build.dodo": "load",
    "opsrepo.build.state": "TaskFiles",
    "opsrepo.cli.cmake_stand_in": "main",
    "opsrepo.cli.doit_commands": COMMANDS,
    "opsrepo.cli.main": "main",
    "opsrepo.cli.pytest_commands": "pytest_addoption",
    "opsrepo.device.checks": "Checker",
    "opsrepo.device.device": "Device DeviceOptions KernelArgument Launch LaunchResult",
    "opsrepo.device.observer": "Observer",
    "opsrepo.device.plan": "Access Plan Rows Step",
    "opsrepo.model.errors": "OpsrepoError UsageError",
    "opsrepo.model.version": "VERSION",
    "opsrepo.runtime.server": "main",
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
