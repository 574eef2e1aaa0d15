"""Compiles a kernel again with one more flag, where the first failure is of a kind that must not stop it."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TypeVar

from opsrepo.toolchain.compiler import Compiled, CompileError

Made = TypeVar("Made", bound=Compiled)


@dataclass(frozen=True)
class _Leniency:
    symptom: str
    flag: str
    warning: str = ""
    hides_names: bool = False
    """Such a retry can fail for want of those names, so its errors would mislead."""


_NUMBER_WORDS = "TWO|THREE|FOUR|FIVE|SIX|SEVEN|EIGHT|NINE|TWELVE|SIXTEEN|THIRTY_TWO|FORTYEIGHT"
_LENIENCIES = (
    # Builds for the chip leave these macros' conditions out, so real kernels have some that are not C++.
    _Leniency(
        r"\b(ASCENDC_)?ASSERT\b",
        "-DOPSREPO_WITHOUT_ASSERT",
        "an ASSERT's condition does not compile, so this kernel's ASSERTs are left out.",
    ),
    _Leniency(
        r"error: (?=[^\n]*(ambigu|redefinition|redeclar|conflict))[^\n(]*\bTCubeTiling\b",
        "-DOPSREPO_OWN_CUBE_TILING",
        "this kernel has a TCubeTiling of its own, so the toolkit's is left out. CANN may refuse it.",
        hides_names=True,
    ),
    _Leniency(
        r"(?s)error: [^\n]*(ambigu|redefinition|redeclar|conflict).*opsrepo/(internal|generated)/",
        "-DOPSREPO_PUBLIC_NAMES_ONLY",
        "a name here is also one of the toolkit's undocumented ones, so those are left out. CANN may refuse it.",
        hides_names=True,
    ),
    _Leniency(
        rf"undeclared identifier '({_NUMBER_WORDS})'|['‘]({_NUMBER_WORDS})['’] was not declared",
        "-includeopsrepo/internal/number_words.h",
    ),
    _Leniency(
        r"(?:identifier|type name) 'complex64'|['‘]complex64['’] was not declared",
        "-Dcomplex64=int64_t",
        "this chip has no complex64, so those dtypes are compiled for int64_t. CANN does so only where the operator's "
        "_binary.json matches dtypes by their size.",
    ),
    # See OPSREPO_SETTINGS in sdk/kernel/include/opsrepo/record.h.
    _Leniency(r"internal compiler error: (Segmentation fault|in tsubst)", "-std=c++20"),
    # The chip's compiler, like C++20, finds a template by its arguments' namespace even in `Muls<float>(x, ...)`.
    _Leniency(
        r"(\w+)['’] was not declared in this scope; did you mean ['‘]AscendC::\1['’]\?\n[^\n]*\b\1\s*<",
        "-std=c++20",
        hides_names=True,
    ),
    # A host function in a shared header may throw. One that the kernel reaches is found as host code.
    _Leniency(r"exception handling disabled|with exceptions disabled", "-fexceptions"),
    # The chip's compiler is a clang, which lets a member take the name of a type. Any other error must still count.
    _Leniency(r"(?s)\A(?!.*error: (?![^\n]*changes meaning of)).*changes meaning of", "-fpermissive"),
)


def compile_leniently(compile_with: Callable[[Sequence[str]], Made], source: Path, added: Sequence[str] = ()) -> Made:
    """`compile_with` takes the flags to add."""
    try:
        return compile_with(added)
    except CompileError as error:
        for each in _LENIENCIES:
            if each.flag not in added and re.search(each.symptom, str(error)):
                try:
                    compiled = compile_leniently(compile_with, source, [*added, each.flag])
                except CompileError:
                    if each.hides_names:
                        raise error from None
                    raise
                said = f"{source}: warning: {each.warning}\n" if each.warning else ""
                return replace(compiled, warnings=f"{said}{compiled.warnings}".rstrip())
        raise
