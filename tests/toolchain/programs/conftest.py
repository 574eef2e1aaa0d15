import os
import subprocess

import pytest

from opsrepo.toolchain.toolkits.assembly import ensure_toolkit, toolkit_environment
from tests.support.shell import shell


@pytest.fixture(scope="session")
def toolkit(compiler, tmp_path_factory):
    folder = tmp_path_factory.mktemp("a toolkit") / "cann"
    ensure_toolkit(compiler, folder)
    return folder


@pytest.fixture(scope="session")
def typed(toolkit):
    """Runs a script in a folder, as after `eval "$(opsrepo env)"`."""

    def run(script, folder) -> subprocess.CompletedProcess:
        return shell(script, folder, **toolkit_environment(toolkit, None, os.environ))

    return run
