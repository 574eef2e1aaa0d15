from dataclasses import dataclass

import pytest

from opsrepo.cli.main import main
from tests.support.blend import shared_repository


@dataclass
class Done:
    status: int
    out: str
    err: str

    @property
    def replay(self):
        (line,) = [line for line in self.out.splitlines() if line.startswith("replay:")]
        return line


@pytest.fixture(scope="session")
def root(tmp_path_factory):
    return shared_repository(tmp_path_factory)


@pytest.fixture
def command(capsys):
    """Runs in this process, which saves the start-up."""

    def run(*arguments):
        status = main(list(map(str, arguments)))
        return Done(status, *capsys.readouterr())

    return run
