"""Tells a kernel that uses an API which we lack from one that is simply wrong, by what the compiler says."""

import os
import re
from collections.abc import Iterable
from pathlib import Path

from opsrepo.model.finding import Finding
from opsrepo.toolchain.compiler import CompileError

CUBE = "the cube unit"

_NOT_EMULATED = {
    CUBE: (
        r"Mmad\w*|LoadData\w*|Load3D\w*|Fixpipe\w*|SetFixpipe\w*|SetFmatrix|InitConstValue\w*|TCubeTiling|[Mm]atmul\w*|"
        r"REGIST_MATMUL_OBJ|CubeFormat|BLOCK_CUBE|WaitEvent|NotifyEvent|Conv[23]D\w*|Gemm\w*|\S*matmul\S*\.h"
    ),
    "register-level programming": r"MicroAPI|Reg|RegTensor|MaskReg|__VEC_SCOPE__|__simd_\w+|\S*atvoss/\S+\.h",
    "the ATVOSS templates": r"(?:Elementwise|Broadcast|Reduce)Sch\w*",
    "SIMT programming": r"Simt|__simt_\w+|LAUNCH_BOUND|asc_vf_call|threadIdx|\S*simt_api/\S+\.h",
    "groups of cube cores": r"CubeResGroupHandle|CreateCubeResGroup",
    "ascend950's own vector instructions": (
        r"Subs|Divs|Ands|Ors|Mull|Prelu|AbsSub|ExpSub|MulsCast|Truncate|(?:De)?Interleave"
    ),
    "communication between devices": r"Hccl\w*|\S*hccl\S*\.h",
}
_ERROR = re.compile(r"^(?P<file>.+?):(?P<line>\d+):\d+: (?:fatal )?error: (?P<text>.*)$", re.MULTILINE)
_MATMUL_SETTINGS = r"'(?:const |struct )*(?:AscendC::)?(MatmulConfig)'"
_QUALIFIED = (
    r"'(\w+)' is not a member of 'AscendC(?:::\w+)*'",
    r"'(\w+)' in namespace 'AscendC(?:::\w+)*' does not name",
    r"'AscendC::(\w+)' has not been declared",
    r"no \w+ named '(\w+)' in (?:namespace )?'AscendC",
    r"'(?:class|struct) AscendC::.*' has no member named '(\w+)'",
)
_UNQUALIFIED = (
    r"'(\w+)' (?:was not declared|has not been declared|does not name a|is not a namespace-name)",
    r"(?:undeclared identifier|unknown type name|no template named) '(\w+)'",
    r"(?:incomplete type|undefined template).*?[' ](?:AscendC|matmul|Ops::Base)(?:::\w+)*::(\w+)<",
    r"'(?:AscendC|matmul|Ops::Base)(?:::\w+)*::(\w+)<.*' has (?:initializer but )?incomplete type",
    r"^'?(\S+\.h)(?:: No such file|' file not found)",
)
_FOR_CPU_DEBUGGING = r"no member named '(ToFile|Print|GetBaseAddr)'"
_FINDINGS_SHOWN = 10


class MissingApi(CompileError):
    def __init__(self, message: str, findings: list[Finding]) -> None:
        super().__init__(message)
        self.findings = findings


def explain(message: str, root: Path, areas: Iterable[str] = _NOT_EMULATED.keys()) -> CompileError:
    """The error for a failed compile. The compiler's own words stay, because a name may only be misspelt."""
    findings: dict[str, Finding] = {}
    for error in _ERROR.finditer(message):
        if found := _missing(re.sub("[‘’]", "'", error["text"]), areas):
            name, reason = found
            file = os.path.normpath(root / error["file"])
            findings.setdefault(name, Finding(file, int(error["line"]), "error", "unsupported", reason))
    if not findings:
        return CompileError(message)
    shown = list(findings.values())[:_FINDINGS_SHOWN]
    return MissingApi("\n".join([message, *map(str, shown)]), shown)


def _missing(text: str, areas: Iterable[str]) -> tuple[str, str] | None:
    if "explicit specialization in non-namespace scope" in text:
        return text, "g++ lacks explicit specialisations inside a class, which the chip's compiler has. Set CXX=clang++"
    if lacking := re.search(r"opsrepo lacks: ([^\"]*)", text):
        return text, f"opsrepo does not emulate {lacking[1]}"
    if (member := re.search(_FOR_CPU_DEBUGGING, text)) and re.search(r"AscendC::(LocalTensor|TPipe)\b", text):
        return member[1], f"{member[1]} exists only in CPU debugging. Put it under #ifdef ASCENDC_CPU_DEBUG"
    for pattern in (_MATMUL_SETTINGS, *_QUALIFIED, *_UNQUALIFIED):
        if match := re.search(pattern, text):
            name = match[1]
            for area in areas:
                if re.fullmatch(_NOT_EMULATED[area], name):
                    return name, f"{name} is for {area}, which opsrepo does not emulate"
            if pattern in _QUALIFIED:
                return name, f"opsrepo has no AscendC::{name}"
    return None
