"""The command line of CANN's build.sh, as opsrepo's commands. docs/reference/build-sh.md holds the table."""

import sys
from collections.abc import Collection, Sequence

from opsrepo.model.errors import UsageError, did_you_mean

_FOR_THE_DEVICE_COMPILER = "it is for CANN's kernel compiler, and opsrepo compiles kernels with the host's"
_NO_FRAMEWORKS = "opsrepo has no ONNX or TensorFlow front end to load such a plugin"

REFUSED = {
    "--aicpu": "it has no effect in CANN's build either; AI CPU code is built unless --noaicpu is given",
    "--asan": "operators' host code runs inside the Python device, where AddressSanitizer cannot be loaded",
    "--bisheng_flags": _FOR_THE_DEVICE_COMPILER,
    "--cann_3rd_lib_path": "opsrepo downloads and builds no third-party library",
    "--debug": "CANN's build rejects it too; use --build-type=Debug",
    "--dump_cce": _FOR_THE_DEVICE_COMPILER,
    "--kernel_template_input": "every selected template instance is built, in one quick compilation for each dtype",
    "--module_extension": "definitions are read only from the repository's own operator folders",
    "--onnxplugin": _NO_FRAMEWORKS,
    "--tfplugin": _NO_FRAMEWORKS,
    "-f": "it drives CANN's own CI; name the operators with --ops",
}

GOES_WITH = {
    "--static": "--pkg",
    "--jit": "--pkg",
    "--pkg-type": "--pkg",
    "--noaicpu": "--pkg",
    "--vendor_name": "--pkg, or --run_example OP MODE cust",
    "--no_force": "--pkg or --opkernel",
    "--example_name": "--run_example",
    "--simulator": "--run_example",
    "--noexec": "--run_example or -u",
    "--cov": "-u",
    "--valgrind": "-u",
    "--gtest_filter": "-u",
    "--opkernel_aicpu": "-u or --pkg",
}

ACTIONS = {
    "--pkg": "pkg",
    "--run_example": "run_example",
    "--genop": "genop",
    "--genop_aicpu": "genop",
    "--make_clean": "make_clean",
    "-u": "ut",
}

_LIBRARIES = ("--ophost", "--opapi", "--opgraph")
_MEMORY_CHECKS = ("--mssanitizer", "--oom")
_CONFLICTS = (
    *(("--pkg", library) for library in _LIBRARIES),
    ("--jit", "--opkernel"),
    ("--jit", "--opkernel_aicpu"),
    ("--noaicpu", "--opkernel_aicpu"),
    _MEMORY_CHECKS,
    *(("--build-type=Debug", check) for check in _MEMORY_CHECKS),
)


def translate(arguments: Sequence[str], commands: Collection[str]) -> list[str]:
    """The opsrepo command and its arguments. Flags that both spell alike are left for that command's parser."""
    flags = [_flag(argument) for argument in arguments]
    _refuse(arguments, flags)
    actions = [flag for flag in dict.fromkeys(flags) if flag in ACTIONS]
    if len(actions) > 1:
        raise UsageError(f"{actions[0]} and {actions[1]} cannot be given together. Run them one after the other.")
    action = actions[0] if actions else None
    command = ACTIONS[action] if action else "build"
    if command not in commands:
        raise UsageError(f"{action} is not supported: this opsrepo has no `{command}` command.")
    if command == "build" and (named := [argument for argument in arguments if argument in commands]):
        raise UsageError(f"the command comes before its options: write `{named[0]}` first.")
    if command != "ut" and "--ops" in flags and (library := next((f for f in flags if f in _LIBRARIES), None)):
        raise UsageError(f"{library} builds a whole tree's library, so --ops goes with it only under -u.")
    translated = [command, *(["--aicpu"] if action == "--genop_aicpu" else [])]
    for argument, flag in zip(arguments, flags, strict=True):
        if flag == action:
            translated += filter(None, [argument.partition("=")[2]])
        elif flag in _MEMORY_CHECKS:
            print(f"opsrepo: {flag}: the emulated device checks memory on every launch.", file=sys.stderr)
        elif not _is_implied(flag, command):
            translated.append(argument)
    return translated


def explain_flag(argument: str) -> str:
    """Why a command does not take this flag of CANN's, with a leading space; empty for any other argument."""
    flag = _flag(argument)
    if flag in REFUSED:
        return f" It is not supported: {REFUSED[flag]}."
    return f" It goes with {GOES_WITH[flag]}." if flag in GOES_WITH else ""


def nearest_flag(argument: str, own: Collection[str], command: str) -> str:
    """With no action flag the command is `build`, so there the slip may be in an action's name."""
    return did_you_mean(_flag(argument), [*own, *(ACTIONS if command == "build" else ())])


def _flag(argument: str) -> str:
    return argument.partition("=")[0]


def _is_implied(flag: str, command: str) -> bool:
    """The command does what the flag asks for anyway."""
    return flag in {"pkg": ("--opkernel", "--opkernel_aicpu"), "run_example": ("--simulator",)}.get(command, ())


def _refuse(arguments: Sequence[str], flags: Sequence[str]) -> None:
    for flag in flags:
        if flag in REFUSED:
            raise UsageError(f"{flag} is not supported: {REFUSED[flag]}.")
    for argument in arguments:
        if argument in ("--pkg-type=rpm", "--pkg-type=deb", "--pkg-type=all"):
            raise UsageError(f"{argument} is not supported: these packages are for the emulator, not for the system.")
    given = {*flags, *arguments}
    for first, second in _CONFLICTS:
        if first in given and second in given:
            raise UsageError(f"{first} and {second} cannot be given together, as in CANN's build.")
    if "--simulator" in given and "--run_example" in given and ("--soc" not in given or "graph" in given):
        raise UsageError(
            "--simulator needs --soc and eager mode, as in CANN's build. Leave it out: every example runs emulated."
        )
