"""Finds code that only cube cores run. A build for the vector cores alone would drop it without a word."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from opsrepo.files import read_text
from opsrepo.model.kernel import Place
from opsrepo.toolchain.cpp_text import code_only, split_arguments

_ONLY_RETURNS = r"[\s){]*return\s*;"
_CUBE_ONLY = re.compile(
    r"(?:\bASC(?:END)?_IS_(?:AIC|NOT_AIV)\b|\bg_coreType\s*(?:==\s*(?:AscendC::)?AIC|!=\s*(?:AscendC::)?AIV)\b)"
    rf"(?!{_ONLY_RETURNS})|^\s*#\s*(?:ifdef|(?:el)?if\s+defined)[\s(]*__DAV_(?:C\d+_)?CUBE__",
    re.MULTILINE,
)
_VECTOR_BLOCK = re.compile(
    r"(?:\bASC(?:END)?_IS_(?:AIV|NOT_AIC)|\bg_coreType\s*==\s*(?:AscendC::)?AIV)[\s)]*(\{|[^;{]*;)"
)
_OTHERWISE = re.compile(rf"\s*else\b(?!{_ONLY_RETURNS})")
_NOT_VECTOR = re.compile(r"^\s*#\s*if.*__DAV_(?:C\d+_)?VEC__(?:(?!#\s*endif)[\s\S])*?#\s*else", re.MULTILINE)
"""It mostly tells one chip from another, so it counts only in a kernel that starts cube cores."""
_STARTS_CUBE_CORES = re.compile(r"\b(?:KERNEL_TYPE_(?:MIX_AIC|AIC_ONLY)\w*|MIX_MODE)\b")


def first_cube_branch(files: Iterable[Path], is_mixed: bool = False) -> Place | None:
    """One that does more than return."""
    for file in sorted(files):
        text = read_text(file)
        if re.search("ASC(?:END)?_IS_|g_coreType|CUBE__|VEC__", text):
            code = code_only(text)
            patterns = (_CUBE_ONLY, _NOT_VECTOR) if is_mixed else (_CUBE_ONLY,)
            offsets = [found.end() for pattern in patterns if (found := pattern.search(code))]
            if offsets := [*offsets, *_after_vector_blocks(code)]:
                return Place(str(file), code.count("\n", 0, min(offsets)) + 1)
    return None


def _after_vector_blocks(code: str) -> Iterator[int]:
    """Where cube cores go on by themselves: at an else, or after a block from which vector cores return."""
    for found in _VECTOR_BLOCK.finditer(code):
        end = split_arguments(code, found.end())[1] if found[1] == "{" else found.end()
        has_left = re.search(r"\breturn\s*;\s*\}?$", code[found.start() : end]) and code[end:].lstrip()[:1] != "}"
        if has_left or _OTHERWISE.match(code, end):
            yield end


def untyped_warning(branch: Place) -> str:
    return (
        f"{branch}: warning: this branch for cube cores does not run, because the kernel has no type and no cube "
        "instruction. To start cube cores, add KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_MIX_AIC_1_2)."
    )


def mentions_cube_cores(files: Iterable[Path]) -> bool:
    texts = (text for text in map(read_text, files) if _STARTS_CUBE_CORES.search(text))
    return any(_STARTS_CUBE_CORES.search(code_only(text)) for text in texts)
