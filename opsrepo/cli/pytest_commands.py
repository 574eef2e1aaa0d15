"""`pytest --opsrepo COMMAND` makes tests of a check, st or survey, so that pytest-xdist can spread it.

Each test is the command itself on one shard or operator, so its verdict is the command line's.
"""

import json
import shlex
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from typing import Any

import pytest

from opsrepo.files import decode_text

_COMMANDS = ("check", "st", "survey")


def pytest_addoption(parser: pytest.Parser) -> None:
    text = "run a check, st or survey command as tests, such as 'check add_custom'; may be repeated"
    parser.getgroup("opsrepo").addoption("--opsrepo", action="append", default=[], metavar="COMMAND", help=text)


def pytest_ignore_collect(config: pytest.Config) -> bool | None:
    """Test files are run as well only if they are named."""
    return True if config.getoption("--opsrepo") and config.args_source != config.ArgsSource.ARGS else None


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(session: pytest.Session, config: pytest.Config, items: list[pytest.Item]) -> None:
    for command in config.getoption("--opsrepo"):
        for name, words in _parts(config, command):
            items.append(CommandItem.from_parent(session, name=name, nodeid=f"opsrepo::{name}", words=words))
            config.hook.pytest_itemcollected(item=items[-1])


def pytest_configure(config: pytest.Config) -> None:
    """A wrong command is refused once, before any worker starts."""
    for command in config.getoption("--opsrepo"):
        _parsed(command)


def _parsed(command: str) -> tuple[list[str], Any]:
    from opsrepo.cli.main import parser_for
    from opsrepo.model.errors import UsageError

    try:
        words = shlex.split(command)
        if not words or words[0] not in _COMMANDS:
            raise UsageError(f"it must start with one of {', '.join(_COMMANDS)}.")
        options = parser_for(words[0], "opsrepo").parse_intermixed_args(words[1:])
        if options.shard or options.json or options.junit or options.html:
            raise UsageError("pytest makes the shards and the report. Use its -n and --junitxml.")
    except (UsageError, ValueError) as error:
        raise pytest.UsageError(f"--opsrepo '{command}': {error}") from None
    return words, options


def _parts(config: pytest.Config, command: str) -> Iterator[tuple[str, list[str]]]:
    from opsrepo.cli.commands.survey import chosen_operators
    from opsrepo.cli.options import open_repository
    from opsrepo.model.errors import OpsrepoError

    words, options = _parsed(command)
    for flag, value in (
        ("--directory", config.getoption("--opsrepo-root")),
        ("--soc", config.getoption("--opsrepo-soc")),
    ):
        if value:
            words, options = _parsed(shlex.join([words[0], f"{flag}={value}", *words[1:]]))
    workers = getattr(config, "workerinput", {}).get("workercount", 1)
    if words[0] != "survey":
        for index in range(1, workers + 1):
            yield f"{command}[{index}/{workers}]", [*words, f"--shard={index}/{workers}"]
        return
    try:
        folders = [each.relative_folder for each in chosen_operators(open_repository(options), options)]
    except OpsrepoError:
        folders = []
    others = [word for before, word in pairwise(["", *words]) if "--ops" not in (before, word.partition("=")[0])]
    yield from ((f"{command}[{folder}]", [*others, f"--ops={folder}"]) for folder in folders)
    if not folders:
        # The command itself says why there is none.
        yield command, words


class CommandItem(pytest.Item):
    def __init__(self, *, words: list[str], **others: Any) -> None:
        super().__init__(**others)
        self._words = words

    def runtest(self) -> None:
        with tempfile.TemporaryDirectory(prefix="opsrepo-pytest-") as folder:
            report = Path(folder, "report.json")
            command = [sys.executable, "-m", "opsrepo", *self._words, f"--json={report}"]
            done = subprocess.run(
                command, cwd=self.config.invocation_params.dir, stdout=subprocess.PIPE, stderr=subprocess.STDOUT
            )
            operators = json.loads(report.read_bytes()).get("operators", []) if report.exists() else []
        printed = decode_text(done.stdout)
        self.add_report_section("call", "opsrepo", printed if not done.returncode else "")
        outcome = operators[0]["outcome"] if len(operators) == 1 else ""
        if outcome == "skipped" or (outcome == "not compared" and not done.returncode):
            pytest.skip(f"{outcome}: {operators[0]['cause']['summary']}")
        if done.returncode:
            pytest.fail(printed, pytrace=False)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.config.rootpath, 0, self.name
