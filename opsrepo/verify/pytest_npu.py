"""Runs tests that import torch_npu. pytest loads this everywhere, so it imports nothing until it is asked to."""

import os
import sys

import pytest


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.getgroup("opsrepo").addoption(
        "--opsrepo-npu", action="store_true", help="supply the emulated torch_npu, as `opsrepo env` would"
    )


def pytest_load_initial_conftests(early_config: pytest.Config) -> None:
    """Before any conftest.py, which may import it."""
    options = early_config.known_args_namespace
    if not options.opsrepo_npu:
        return
    from opsrepo.model.errors import OpsrepoError
    from opsrepo.model.soc import soc_named
    from opsrepo.package.locations import toolkit_dir
    from opsrepo.toolchain.compiler import Compiler
    from opsrepo.toolchain.toolkits.assembly import ensure_toolkit, python_folder, toolkit_environment

    try:
        soc = soc_named(options.opsrepo_soc) if getattr(options, "opsrepo_soc", None) else None
        ensure_toolkit(Compiler(), toolkit_dir())
    except OpsrepoError as error:
        raise pytest.UsageError(str(error)) from None
    os.environ.update(toolkit_environment(toolkit_dir(), soc, os.environ))
    sys.path.append(str(python_folder(toolkit_dir())))


@pytest.hookimpl(trylast=True)
def pytest_runtest_call() -> None:
    """An error on the device fails the test that caused it."""
    if link := sys.modules.get("opsrepo.api.pytorch.npu.link"):
        link.check()


@pytest.hookimpl(trylast=True)
def pytest_runtest_teardown() -> None:
    """If the test failed first, that error may be the cause, and must not reach the next one."""
    pytest_runtest_call()
