"""The `opsrepo` command."""

import argparse
import contextlib
import os
import sys
from collections.abc import Iterator, Sequence
from typing import NoReturn

from opsrepo.cli import build_sh
from opsrepo.cli.commands import command_names, load_command, summary_of
from opsrepo.cli.exits import guarded
from opsrepo.model.errors import UsageError, did_you_mean
from opsrepo.model.version import VERSION


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise UsageError(f"{message}. `{self.prog} --help` shows the usage.")


def main(arguments: Sequence[str] | None = None, program: str = "opsrepo") -> int:
    words = list(sys.argv[1:] if arguments is None else arguments)
    return guarded(lambda: _dispatch(words, program), words)


def _dispatch(arguments: list[str], program: str) -> int:
    if arguments[:1] == ["--complete"]:
        from opsrepo.cli.completion import completions

        print(*completions(" ".join(arguments[1:]), lambda name: parser_for(name, program)), sep="\n", end="")
        return 0
    directory = []
    while arguments and arguments[0].startswith(("-C", "--directory")):
        length = 2 if arguments[0] in ("-C", "--directory") else 1
        directory, arguments = arguments[:length], arguments[length:]
    if arguments[:1] == ["help"] and len(arguments) == 2:
        arguments = [arguments[1], "--help"]
    if arguments[:1] in (["-h"], ["--help"]) and len(arguments) > 1:
        arguments = [*arguments[1:], "--help"]
    if not arguments or arguments[0] in ("-h", "--help", "help"):
        print(_overview(program), file=sys.stdout if arguments else sys.stderr)
        return 0 if arguments else UsageError.exit_status
    if arguments[0] == "--version":
        print(f"opsrepo {VERSION}")
        return 0
    if arguments[0].startswith("-"):
        arguments = build_sh.translate(arguments, command_names())
    return _run_command(arguments[0], [*directory, *arguments[1:]], program)


def _run_command(name: str, arguments: list[str], program: str) -> int:
    if name not in command_names():
        raise UsageError(f"no command '{name}'.{did_you_mean(name, command_names())} `{program} --help` lists them.")
    parser = parser_for(name, program)
    options, unknown = parser.parse_known_intermixed_args(arguments)
    options.unknown = unknown
    if unknown and not getattr(load_command(name), "FORWARDS_ARGUMENTS", False):
        flag = unknown[0]
        hint = build_sh.explain_flag(flag) or build_sh.nearest_flag(flag, parser._option_string_actions, name)
        raise UsageError(f"{name} does not take '{unknown[0]}'.{hint} `{parser.prog} --help` shows the usage.")
    with _whole_errors() if vars(options).get("verbose") else contextlib.nullcontext():
        return int(load_command(name).run(options))


@contextlib.contextmanager
def _whole_errors() -> Iterator[None]:
    """Through the environment, since the device's process compiles too."""
    from opsrepo.toolchain.compiler import VERBOSE_VARIABLE

    before = os.environ.get(VERBOSE_VARIABLE, "")
    os.environ[VERBOSE_VARIABLE] = "1"
    try:
        yield
    finally:
        os.environ[VERBOSE_VARIABLE] = before


def parser_for(name: str, program: str) -> argparse.ArgumentParser:
    command = load_command(name)
    parser = _Parser(
        prog=f"{program} {name}",
        description=command.__doc__,
        epilog=f"example:\n  {program} {command.EXAMPLE}",
        formatter_class=argparse.RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )
    parser.add_argument("-C", "--directory", default=".", metavar="DIR", help="the repository (default: the one here)")
    command.add_arguments(parser)
    return parser


def _overview(program: str) -> str:
    commands = "\n".join(f"  {name:<12} {summary_of(name)}" for name in command_names())
    return (
        f"usage: {program} [-C DIR] COMMAND [ARGUMENT ...]\n\n"
        f"Builds, packages and runs Ascend C operators on an emulated device.\n\ncommands:\n{commands}\n\n"
        f"`{program} COMMAND --help` describes one. The flags of CANN's build.sh work too, such as --pkg,\n"
        f"--run_example, --genop= and --make_clean.\n\nexample:\n  {program} run_example arange eager"
    )
