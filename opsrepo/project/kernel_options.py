"""The options that a repository gives to CANN's kernel compiler, and what becomes of each here."""

import os
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from opsrepo.model.soc import Soc, find_soc
from opsrepo.project.cmake import PASSED_OVER, CommandCall

EVERY_TYPE = "ALL"
OPTION_CALLS = {"add_ops_compile_options": 0, "npu_op_kernel_options": 1, "add_ops_tiling_keys": 0}
"""With the position of the operator's type among their arguments, unless OP_NAME gives it."""

_MACRO = re.compile(r"-D([A-Za-z_]\w*)(?:=([^\n]*))?", re.ASCII)
_SAME_VERDICT = re.compile(
    r"-W.*|-w|-g\w*|-O\w*|-std=.*|-v|-f(no-)?(function-sections|data-sections|permissive|PIC)|-?-sanitizer|--oom"
    r"|--save-temp\S*|--op_relocatable_kernel_binary\S*|--op_debug_config\S*|--cce-simd-\S+|--cce-enable-sanitizer"
    r"|-mllvm -cce-aicore-(hoist-movemask|jump-expand|addr-transform|record-overflow)\S*"
)
"""Warnings, debugging aids and optimisations: a right kernel stays right with them, and a wrong one wrong."""


@dataclass(frozen=True)
class GivenOptions:
    op_type: str
    words: tuple[str, ...]
    where: str
    directory: Path

    @classmethod
    def of(cls, call: CommandCall, soc: Soc) -> "GivenOptions | None":
        """For one of OPTION_CALLS. None if it is for other SoCs."""
        given = call.by_keyword(("OP_NAME", "OP_TYPE", "COMPUTE_UNIT", "OPTIONS", "TILING_KEYS"))
        if not suits(given["COMPUTE_UNIT"], soc):
            return None
        named = given["OP_NAME"] or given["OP_TYPE"] or call.arguments[OPTION_CALLS[call.name] :]
        keys = [f"--tiling_key={','.join(given['TILING_KEYS'])}"] if given["TILING_KEYS"] else []
        return cls("".join(named[:1]), (*given["OPTIONS"], *keys), call.where, call.directory)


def options_among(calls: Iterable[CommandCall], soc: Soc) -> list[GivenOptions]:
    """For calls that were skimmed. One that could not be evaluated becomes an option that is warned of."""
    found = []
    for call in calls:
        if call.name in OPTION_CALLS:
            found.append(GivenOptions.of(call.known(), soc))
        elif call.name == PASSED_OVER and call.values[0] in (*OPTION_CALLS, "add_kernel_sources"):
            words = (f"{call.values[0]}(), which depends on CMake code that opsrepo does not evaluate,",)
            found.append(GivenOptions(EVERY_TYPE, words, call.where, call.directory))
    return [each for each in found if each]


@dataclass
class KernelOptions:
    macros: dict[str, str] = field(default_factory=dict)
    include_dirs: list[Path] = field(default_factory=list)
    auto_sync: bool = True
    warnings: list[str] = field(default_factory=list)

    @classmethod
    def of(cls, every: Iterable[GivenOptions]) -> "KernelOptions":
        """A later option overrides an earlier one."""
        options = cls()
        for given in every:
            for option in _options(given):
                options._take(option, given)
        return options

    def _take(self, option: str, given: GivenOptions) -> None:
        if macro := _MACRO.fullmatch(option):
            self.macros[macro[1]] = "1" if macro[2] is None else macro[2]
        elif option.startswith("-U"):
            self.macros.pop(option[2:], None)
        elif option.startswith("-I"):
            self.include_dirs.append(Path(os.path.normpath(given.directory / option[2:])))
        elif sync := re.fullmatch(r"--cce-auto-sync(?:=(on|true)|=(off|false))?", option):
            self.auto_sync = not sync[2]
        elif not _SAME_VERDICT.fullmatch(option):
            self.warnings.append(
                f"{given.where}: warning: [kernel-option] {option} has no effect on the emulated device, "
                "so the chip may give another result."
            )


def _options(given: GivenOptions) -> list[str]:
    """One word may hold several options, and one option may take two words."""
    options: list[str] = []
    for word in given.words:
        for part in re.split(r"\s+(?=-)", re.sub(r"(?<!\S)(-[DUI])\s+", r"\1", word.strip())):
            if options[-1:] in (["-D"], ["-U"], ["-I"]):
                options[-1] += part
            elif options[-1:] in (["-mllvm"], ["-include"]):
                options[-1] += f" {part}"
            elif part:
                options.append(part)
    return options


def suits(units: Sequence[str], soc: Soc) -> bool:
    return not units or soc in map(find_soc, units)
