"""What a file of aclnn code defines, calls and launches, read from its text before anything is compiled."""

import re
from dataclasses import dataclass

from opsrepo.toolchain.cpp_text import code_only

LEVEL0 = "l0op::"

_INCLUDE = re.compile(r'^[ \t]*#[ \t]*include[ \t]*["<]([^">\n]+)', re.MULTILINE)
_DIRECTIVE = re.compile(r"^[ \t]*#(?:\\\r?\n|.)*", re.MULTILINE)
_NAMESPACE = re.compile(r"\bnamespace\b\s*([\w:]*)\s*$|\bextern\s*$")
_NAME = re.compile(r"(?<![\w.>:])(?:::)?((?:l0op::)?[A-Za-z]\w*)\s*\(")
_MACRO_NAME = re.compile(r"[A-Z0-9]*_[A-Z0-9_]*|decltype|visibility")
_QUALIFIED = re.compile(r"\bl0op::\w+")
_ACLNN_CALL = re.compile(r"\b(acl\w+GetWorkspaceSize|aclnn[GS]et[A-Z]\w*)\s*\(")
_OP_TYPE = re.compile(r"\bOP_TYPE_REGISTER\s*\(\s*(\w+)")


@dataclass(frozen=True)
class ApiText:
    """The name of a level-0 function begins with LEVEL0."""

    includes: tuple[str, ...]
    defined: frozenset[str]
    exported: frozenset[str]
    """Those of `defined` that another file can call."""
    declared: frozenset[str]
    called: frozenset[str]
    """Level-0 functions, first phases, and the aclnn functions that get or set something."""
    called_plainly: frozenset[str]
    """Called with no namespace, and written here as level-0 functions. Each is one only if it is declared so."""
    op_types: frozenset[str]
    infers_shapes: bool


def read_api_text(text: str) -> ApiText:
    with_macros = code_only(text)
    code = _DIRECTIVE.sub("", with_macros)
    defined, exported, declared, bodies = set[str](), set[str](), set[str](), []
    namespaces: list[str] = []
    start = depth = 0
    for mark in re.finditer(r"[{};]", code):
        piece, start = code[start : mark.start()], mark.end()
        if depth:
            bodies.append(piece)
            depth += {"{": 1, "}": -1, ";": 0}[mark[0]]
        elif mark[0] == "}":
            del namespaces[-1:]
        elif mark[0] == "{" and (opened := _NAMESPACE.search(piece)):
            namespaces.append("extern" if opened[1] is None else opened[1])
        else:
            depth = int(mark[0] == "{")
            names = (name for name in _NAME.findall(piece) if not _MACRO_NAME.fullmatch(name))
            if name := next(names, None):
                name = LEVEL0 + name.removeprefix(LEVEL0) if "l0op" in namespaces else name
                (defined if depth else declared).add(name)
                if depth and "" not in namespaces and not re.search(r"\b(static|inline|template)\b", piece):
                    exported.add(name)
    in_bodies = ";".join([*bodies, *_DIRECTIVE.findall(with_macros)])
    return ApiText(
        tuple(_INCLUDE.findall(text)),
        frozenset(defined),
        frozenset(exported),
        frozenset(declared),
        frozenset({*_QUALIFIED.findall(in_bodies), *_ACLNN_CALL.findall(in_bodies)}),
        frozenset(LEVEL0 + name for name in _NAME.findall(in_bodies)),
        frozenset(_OP_TYPE.findall(code)),
        bool(re.search(r"\bINFER_SHAPE\b", with_macros)),
    )
