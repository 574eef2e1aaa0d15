"""Spares plain kernels a second compilation. It reports nothing: in any doubt, the compiler is asked."""

import re
from collections import defaultdict
from graphlib import CycleError, TopologicalSorter

from opsrepo.model.soc import Soc
from opsrepo.toolchain.host_code.outline import Definition, Outline

DOUBLE_LITERAL = (
    r"(?=[\d.])(?<![\w.])(?:(?:\d[\d']*\.[\d']*|\.\d+)(?:[eE][-+]?\d+)?|(?:\d+[eE]|0[xX][\w.]+[pP])[-+]?\d+)"
    r"[lL]?(?![\w.])"
)

_KEYWORDS = {"new", "delete", "throw", "try", "typeid", "dynamic_cast", "virtual"}
_PLAIN_BUILTINS = ("expect", "inf", "nan", "huge_val", "memcpy", "offsetof", "trap", "clz", "ctz", "popcount")
_LOCAL_DECLARATION = r"\bextern\b|\b(?:struct|class)\b[^;(){}]*\{|\bunion\b[^;(){}]*\{[^}]*[({]"
_CONVERTED_AT_ONCE = (
    r"(?:\((?:float|half|T)\) *-?|\bconstexpr\b[^=(]*=[^;]*|\w\s*=\s*-?(?=@;)"
    r"|(?:_cast<\w+>|\(\w+\)|\b(?:float|half|T)(?: \w+)?)\(-?(?=@\)))@"
)
"""A cast or an initialiser, where @ stands for the literal."""


def may_hold_host_code(outline: Outline, soc: Soc) -> bool:
    if outline.has_library or not all(each.is_marked or _is_uncalled(outline, each) for each in outline.definitions):
        return True
    words = set(re.findall(r"\w+", outline.code))
    builtins = (word.removeprefix("__builtin_") for word in words if word.startswith("__builtin_"))
    bodies = [(each.name, outline.code[each.body : each.end]) for each in outline.definitions]
    return (
        not words.isdisjoint({*_KEYWORDS, *soc.lacking_scalars})
        or not all(name.startswith(_PLAIN_BUILTINS) for name in builtins)
        or any(_declares_locally(body) for _, body in bodies)
        or ("double" in soc.lacking_scalars and _has_double_literal(outline.code))
        or _may_recurse(bodies)
    )


def _is_uncalled(outline: Outline, function: Definition) -> bool:
    """Such as one that launches the kernel. Other kinds of function can be called without their name."""
    head = outline.code[function.start : function.body].partition("(")[0].split()
    return head[-2:] == ["void", function.name] and outline.code.count(function.name) == 1


def _declares_locally(body: str) -> bool:
    mentioned = any(word in body for word in ("extern", "struct", "class", "union"))
    return mentioned and re.search(_LOCAL_DECLARATION, body) is not None


def _has_double_literal(code: str) -> bool:
    for literal in re.finditer(DOUBLE_LITERAL, code):
        before = code[code.rfind(";", 0, literal.start()) + 1 : literal.start()]
        if "auto" in before or not re.search(_CONVERTED_AT_ONCE, f"{before}@{code[literal.end()]}"):
            return True
    return False


def _may_recurse(bodies: list[tuple[str, str]]) -> bool:
    """By name. Calls on other objects are left out, as nearly every Init calls another."""
    calls: dict[str, set[str]] = defaultdict(set)
    for name, body in bodies:
        calls[name].update(re.findall(r"(?<![\w.>:])(\w+) ?\(", body.replace("this->", " ")))
    try:
        TopologicalSorter(calls).prepare()
    except CycleError:
        return True
    return False
