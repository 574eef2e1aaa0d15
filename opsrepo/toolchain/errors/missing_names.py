"""Says whether a name or a header that the compiler missed is the toolkit's, or the user's own slip."""

import re
from collections.abc import Iterable
from functools import cache

from opsrepo.toolchain.cpp_text import code_only
from opsrepo.toolchain.errors.missing_areas import (
    AREAS,
    HEADERS,
    NAMESPACES,
    OTHER_KERNEL_NAMES,
    RESERVED_NAMES,
    is_among,
)
from opsrepo.toolchain.parts import SDK

_VARIANT = re.compile(r"\d|[GS]et(?=[A-Z])|(?<=_)[gs]et_")
"""What tells the toolkit's own names apart by a single character."""


def why_name_lacks(name: str, scope: str = "", suggested: str = "", on_host: bool = False) -> str | None:
    """`scope` is the namespace that was searched, and `suggested` is the compiler's guess."""
    guess = suggested.rpartition("::")[2]
    if guess == name or (scope and not is_among(scope, NAMESPACES)):
        return None
    for area in AREAS:
        if (area.on_host or not on_host) and is_among(name, area.names):
            if area.only_on:
                return f"{name} is among {area.title}, which opsrepo has only for {area.only_on}"
            return _not_emulated(name, area.title)
    if not on_host and is_among(name, OTHER_KERNEL_NAMES):
        return f"opsrepo has no {scope or 'AscendC'}::{name}" if not name.isupper() else f"opsrepo has no {name}"
    if not (scope or is_among(name, RESERVED_NAMES)):
        return None
    # One that we have lacks only its #include, or was asked of the wrong class. A kernel sees all of AscendC at once.
    if name in our_names() and (on_host or scope != "AscendC"):
        return None
    if slip_of(name, [guess, *(each for each in our_names() if each[0] == name[0])]):
        return None
    prefix = "AscendC::" if scope.startswith("AscendC") else scope and f"{scope}::"
    return _in_family(name) or f"opsrepo has no {prefix}{name}"


def why_header_lacks(header: str, on_host: bool = False) -> str | None:
    # In an operator's example, aclnnop/ holds the repository's own operators too.
    if ".." in header or not (is_among(header, HEADERS) or (header.startswith("aclnnop/") and not on_host)):
        return None
    depth = header.count("/") + 1
    ours = {"/".join(path.parts[-depth:]) for path in SDK.rglob("*.h")}
    if header in ours:
        return _in_family(header) if header.startswith("register/") else None
    return None if slip_of(header, ours) else _in_family(header) or f"opsrepo has no header {header}"


def why_symbol_lacks(symbol: str) -> str | None:
    """For one that the linker missed. Operators define things of their own in the toolkit's namespaces."""
    if is_among(symbol, RESERVED_NAMES):
        return None if slip_of(symbol, our_names()) else _in_family(symbol) or f"opsrepo has no {symbol}"
    found = re.search(r"([\w:]+)::(\w+)$", _without_template_arguments(symbol).partition("(")[0])
    if found and is_among(found[1].partition("::")[0], NAMESPACES) and {*found[0].split("::")} <= our_names():
        return _in_family(found[2]) or f"opsrepo has no {found[0]}"
    return None


def slip_of(name: str, known: Iterable[str]) -> str | None:
    """The known name that this is, but for letter case and one character wrong, lost, added or swapped."""
    if name in (known := set(known)):
        return None
    near = (each for each in known if abs(len(each) - len(name)) <= 1 and _is_one_slip(name.lower(), each.lower()))
    return min((each for each in near if _VARIANT.sub("", each) != _VARIANT.sub("", name)), default=None)


@cache
def our_names() -> frozenset[str]:
    """Every word in our headers."""
    from opsrepo.codegen.instructions import instruction_headers

    texts = [path.read_text(encoding="utf-8") for path in SDK.rglob("*.h")]
    texts += instruction_headers(SDK / "kernel" / "include").values()
    return frozenset(re.findall(r"[A-Za-z_]\w*", code_only("\n".join(texts))))


def _is_one_slip(first: str, second: str) -> bool:
    same = next(at for at in range(len(first) + 1) if at == len(first) or first[at] != second[at : at + 1])
    a, b = first[same:], second[same:]
    return a[1:] == b[1:] or a[1:] == b or a == b[1:] or (a[:2] == b[1::-1] and a[2:] == b[2:])


def _without_template_arguments(symbol: str) -> str:
    shorter = re.sub(r"<[^<>]*>|\[abi:\w+\]", "", symbol)
    return symbol if shorter == symbol else _without_template_arguments(shorter)


def _in_family(name: str) -> str | None:
    return next((_not_emulated(name, area.title) for area in AREAS if is_among(name, area.families)), None)


def _not_emulated(name: str, area: str) -> str:
    return f"{name} is for {area}, which opsrepo does not emulate"
