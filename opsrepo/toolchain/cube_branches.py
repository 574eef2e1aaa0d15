"""Finds code that only cube cores run. A build for the vector cores alone would drop it without a word."""

import re
from collections.abc import Iterable
from pathlib import Path

from opsrepo.files import read_text
from opsrepo.model.finding import Finding
from opsrepo.model.kernel import Place
from opsrepo.toolchain.cpp_text import code_only
from opsrepo.toolchain.missing_apis import MissingApi

_CUBE_ONLY = re.compile(
    r"(?:\bASCEND_IS_(?:AIC|NOT_AIV)\b|\bg_coreType\s*(?:==\s*(?:AscendC::)?AIC|!=\s*(?:AscendC::)?AIV)\b)"
    r"(?![\s){]*return\s*;)|^\s*#\s*(?:ifdef|(?:el)?if\s+defined)[\s(]*__DAV_(?:C\d+_)?CUBE__",
    re.MULTILINE,
)
_STARTS_CUBE_CORES = re.compile(r"\b(?:KERNEL_TYPE_(?:MIX_AIC|AIC_ONLY)\w*|MIX_MODE)\b")


def first_cube_branch(files: Iterable[Path]) -> Place | None:
    """One that does more than return."""
    for file in sorted(files):
        text = read_text(file)
        if re.search("ASCEND_IS_|g_coreType|CUBE__", text) and (found := _CUBE_ONLY.search(code := code_only(text))):
            return Place(str(file), code.count("\n", 0, found.end()) + 1)
    return None


def untyped_warning(branch: Place) -> str:
    return (
        f"{branch}: warning: this branch for cube cores does not run, because the kernel has no type and no cube "
        "instruction. To start cube cores, add KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_MIX_AIC_1_2)."
    )


def refuse_cube_branches(files: Iterable[Path]) -> str:
    """For a program that launches its own kernels, and is compiled for vector cores alone. Returns a warning."""
    files = list(files)
    branch = first_cube_branch(files)
    if branch is None:
        return ""
    if not any(_STARTS_CUBE_CORES.search(code_only(read_text(file))) for file in files):
        return untyped_warning(branch)
    message = "this branch is for cube cores, which opsrepo starts only for an operator's kernel, and not in a program"
    finding = Finding(*branch, "error", "unsupported", message)
    raise MissingApi(str(finding), [finding])
