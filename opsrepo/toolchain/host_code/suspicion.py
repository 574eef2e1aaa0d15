"""Spares plain kernels a second compilation. It reports nothing: in any doubt, the compiler is asked."""

import re
from collections import defaultdict
from graphlib import CycleError, TopologicalSorter

from opsrepo.model.soc import Soc
from opsrepo.toolchain.cpp_text import rewrite_launches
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
_CALLED_UNNAMED = ("begin", "end", "get")
_NOT_THE_LIBRARYS = (
    r"\busing\s+namespace\s+[\w:]+|__attribute__\(\(\w+\)\)|\b(?:AscendC|opsrepo)(?:::\w+)+|(?<=>)::(?:value|type)\b"
    r"|\bstd::(?:is_same|is_integral|is_floating_point|conditional|enable_if)(?:_[tv])?\b"
)
_DECLARATIONS = (
    r"\b(?!(?:return|else|do|case)\b)\w+\s+([a-z_]\w*)(?=\s*[=;,(){\[:>])",
    r"[\w*]>\s+([a-z_]\w*)\s*[({]",
    r"[*&>,]\s*([a-z_]\w*)(?=\s*[=;,)\[])",
)
"""They also match some uses of a variable, but no call, template or type."""
_PLAIN_WORD = re.compile(
    r"alignas|auto|bool|break|case|char|class|const|constexpr|continue|decltype|default|do|else|enum|explicit|extern"
    r"|false|float|for|if|inline|int|long|namespace|nullptr|private|protected|public|return|short|signed|sizeof|static"
    r"|static_assert|struct|switch|template|this|true|typedef|typename|union|unsigned|using|void|volatile|while"
    r"|(?:static|reinterpret|const)_cast|__restrict(?:__)?|__builtin_\w+|half|\w+_t|block_idx|block_num|printf|asc_\w+"
)


def may_hold_host_code(outline: Outline, soc: Soc) -> bool:
    if outline.has_library or not all(each.is_marked or _is_uncalled(outline, each) for each in outline.definitions):
        return True
    bodies = [(each.name, outline.code[each.body : each.end]) for each in outline.definitions]
    return _has_doubtful_language(outline.code, bodies, soc)


def program_may_hold_host_code(outline: Outline, soc: Soc) -> bool:
    """A program includes the host's library and defines host functions, so only what device code names counts."""
    code, host_functions = _split(outline)
    words = set(re.findall(r"\w+", code))
    bodies = [(each.name, outline.code[each.body : each.end]) for each in outline.definitions if each.is_marked]
    host_code = " ".join(outline.code[each.start : each.end] for each in host_functions)
    host_words = set(
        re.findall(r"\w+", rewrite_launches(host_code, lambda each: f"{each.configuration} {each.arguments}"))
    )
    return (
        any(each.name.lstrip("~") in words or each.name in _CALLED_UNNAMED for each in host_functions)
        or not host_words.isdisjoint({"operator", "no_instrument_function", *(name for name, _ in bodies)})
        or _may_name_library(code)
        or _has_doubtful_language(code, bodies, soc)
    )


def _split(outline: Outline) -> tuple[str, list[Definition]]:
    """All but the host's functions, and those. Types and variables may be either side's."""
    pieces, functions, done = [], [], 0
    for each in outline.definitions:
        is_variable = each.body == each.end and "=" in outline.code[each.start : each.end].partition("(")[0]
        if not (each.is_marked or is_variable):
            pieces.append(outline.code[done : each.start])
            functions.append(each)
            done = each.end
    return "".join([*pieces, outline.code[done:]]), functions


def _may_name_library(code: str) -> bool:
    """The library's names begin in lower case. Each such name must be a known one, or declared in this code."""
    code = re.sub(_NOT_THE_LIBRARYS, " Known ", code)
    used = set(re.findall(r"(?<![\w.'])(?<!->)[a-z_]\w*", code))
    declared = {name for pattern in _DECLARATIONS for name in re.findall(pattern, code)}
    return "std" in used or not all(_PLAIN_WORD.fullmatch(name) for name in used - declared)


def _has_doubtful_language(code: str, bodies: list[tuple[str, str]], soc: Soc) -> bool:
    words = set(re.findall(r"\w+", code))
    builtins = (word.removeprefix("__builtin_") for word in words if word.startswith("__builtin_"))
    return (
        not words.isdisjoint({*_KEYWORDS, *soc.lacking_scalars})
        or not all(name.startswith(_PLAIN_BUILTINS) for name in builtins)
        or any(_declares_locally(body) for _, body in bodies)
        or ("double" in soc.lacking_scalars and _has_double_literal(code))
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
