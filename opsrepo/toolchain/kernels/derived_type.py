"""The type that CANN gives a kernel that names none. It goes by the instructions in the compiled code."""

import re
from collections.abc import Callable, Iterable
from pathlib import Path

from opsrepo.files import read_text
from opsrepo.toolchain.cpp_text import code_only

_CUBE_WORDS = re.compile(
    r"\b(?:Mmad|LoadData|Fixpipe|Matmul(?:Impl)?\s*<|REGIST_MATMUL_OBJ|asc_mmad|mad\s*\(|(?:TPosition|QuePosition)::[AB]1\b)"
)
_UB_WORDS = re.compile(r"\b(?:VEC(?:IN|OUT|CALC)\b|__ubuf__|TBuf\s*<\s*>)")
_DESCRIPTOR = re.compile(r"\b\w+<[\w,]*>\([\w,]*\)")


def _says(files: Iterable[Path], pattern: re.Pattern[str] | str) -> bool:
    return any(re.search(pattern, text) and re.search(pattern, code_only(text)) for text in map(read_text, files))


def may_use_cube_unit(files: Iterable[Path]) -> bool:
    """Spares most kernels the compilations that `derived_type` needs."""
    return _says(files, _CUBE_WORDS)


def derived_type(files: Iterable[Path], compiled_for: Callable[[bool], str]) -> str | None:
    """None for a kernel with no cube instruction. `compiled_for` gives the cube cores' code, or the vector cores'."""
    from opsrepo.device.declarations import Instruction, instruction_set
    from opsrepo.device.pipes import Pipe
    from opsrepo.device.topology import VECTOR

    def instructions(code: str) -> list[Instruction]:
        return list(filter(None, map(instruction_set().find, set(_DESCRIPTOR.findall(code)))))

    cube_code = compiled_for(True)
    on_cubes = instructions(cube_code)
    has_matmul = "MatmulOpen" in cube_code
    # The source cannot tell: ASCENDC_CUBE_ONLY may be under an #if, or come from the command line.
    is_served = "MatmulRegister" in cube_code
    if not (is_served or has_matmul or any(each.pipe not in VECTOR.pipes for each in on_cubes)):
        return None
    on_vectors = instructions(compiled_for(False))
    pipes = {each.pipe for each in on_vectors if not (each.is_for_cube_cores or each.family.startswith("matmul."))}
    # One instruction copies to UB or to L1, and only its operands say which.
    if is_served or Pipe.V in pipes or (pipes & {Pipe.MTE2, Pipe.MTE3} and _says(files, _UB_WORDS)):
        return "MIX_AIC_1_2"
    return "MIX_AIC_1_0" if any(each.name in ("SyncAll", "CrossCoreSetFlag") for each in on_cubes) else "AIC_ONLY"
