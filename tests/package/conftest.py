import argparse
import os

import pytest

from opsrepo.package.installer import command
from opsrepo.package.locations import toolkit_dir
from opsrepo.toolchain.toolkits.assembly import register_runtime


@pytest.fixture
def toolkit(opsrepo_home):
    register_runtime(toolkit_dir())
    return toolkit_dir()


@pytest.fixture
def install():
    """Runs the installer in this process, as the .run file would."""

    def run(package, *arguments, **variables):
        parser = argparse.ArgumentParser()
        command.add_options(parser)
        environ = {**os.environ, **{name: str(value) for name, value in variables.items()}}
        command.run(package, parser.parse_args([str(argument) for argument in arguments]), environ)

    return run
