"""The parameters of a hand-written aclnn function, as its header declares them."""

import re
from dataclasses import dataclass, replace
from itertools import takewhile
from typing import Literal

from opsrepo.files import read_text
from opsrepo.model.errors import UsageError
from opsrepo.model.names import folded
from opsrepo.project.operator import Operator
from opsrepo.toolchain.cpp_text import code_only

_DECLARATION = re.compile(r"\b(aclnn\w+)GetWorkspaceSize\s*\(([^;{]*)\)\s*;")
_PARAMETER = re.compile(r"(const\s+)?(\w+)(\s+const)?[\s*]+(?:const\s+)?(\w+)")
_NAMES_OUTPUT = re.compile(r"^out$|Out(Optional)?$|Ref$")
_OBJECTS = ("aclTensor", "aclTensorList", "aclScalar", "aclScalarList", "aclIntArray", "aclFloatArray", "aclBoolArray")
_PLAIN = {
    **{f"{sign}int{bits}_t": f"c_{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)},
    **{name: f"c_{name}" for name in ("int", "bool", "float", "double")},
    "char": "c_char_p",
}


@dataclass(frozen=True)
class AclnnParameter:
    name: str
    kind: str
    """One of ACL's object types, aclDataType, or the name of a type in ctypes."""
    role: Literal["input", "in place", "output"] = "input"

    @property
    def holds_tensors(self) -> bool:
        return self.kind.startswith("aclTensor")


@dataclass(frozen=True)
class AclnnSignature:
    name: str
    parameters: tuple[AclnnParameter, ...]

    def having(self, *roles: str) -> list[AclnnParameter]:
        return [each for each in self.parameters if each.role in roles]


def find_signature(operator: Operator, name: str | None) -> AclnnSignature:
    """With no name: its only function, or the one that is named after it."""
    found = {
        match[1]: (header, match[2])
        for header in operator.api_headers
        for match in _DECLARATION.finditer(code_only(read_text(header)))
    }
    if not found:
        raise UsageError(f"{operator.folder}: has no hand-written aclnn function. Leave out aclnn=.")
    usual = [each for each in found if len(found) == 1 or folded(each) == folded(f"aclnn{operator.name}")]
    chosen = name or next(iter(usual), "")
    if chosen not in found:
        raise UsageError(f"{operator.folder}: declares {', '.join(found)}. Pass one of those names as aclnn=.")
    header, text = found[chosen]
    # The workspace's size and the executor come last.
    declared = [_parameter(each.strip(), f"{header}: {chosen}") for each in text.split(",")[:-2]]
    parameters = [each for each, _ in declared]
    if all(each.role == "input" for each in parameters):
        # No name says which are outputs. Many inputs lack const too, but they come first.
        for place in takewhile(
            lambda at: parameters[at].holds_tensors and not declared[at][1], range(len(declared) - 1, 0, -1)
        ):
            parameters[place] = replace(parameters[place], role="output")
    return AclnnSignature(chosen, tuple(parameters))


def _parameter(declaration: str, where: str) -> tuple[AclnnParameter, bool]:
    """And whether it is const."""
    match = _PARAMETER.fullmatch(declaration)
    kinds = (*_OBJECTS, "char") if "*" in declaration else ("aclDataType", *_PLAIN.keys() - {"char"})
    if not match or match[2] not in kinds:
        raise UsageError(f"{where} takes '{declaration}', which Python cannot pass. Leave out aclnn=.")
    parameter = AclnnParameter(match[4], _PLAIN.get(match[2], match[2]))
    if parameter.holds_tensors and _NAMES_OUTPUT.search(parameter.name):
        parameter = replace(parameter, role="in place" if parameter.name.endswith("Ref") else "output")
    return parameter, bool(match[1] or match[3])
