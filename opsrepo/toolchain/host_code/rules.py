"""Judges what a kernel's entries reach, by the vendor's page on syntax limits and by what shipped kernels do."""

import functools
import os
import re
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

from opsrepo.model.finding import Finding, Severity
from opsrepo.model.kernel import HOST_CODE, Place
from opsrepo.model.soc import Soc
from opsrepo.toolchain.host_code.assembly import Assembly, Reference, Symbol
from opsrepo.toolchain.host_code.outline import Outline
from opsrepo.toolchain.host_code.suspicion import DOUBLE_LITERAL

_EXCEPTIONS = "the device has no exceptions", "return a status, or stop the kernel with ascendc_assert"
_RUN_TIME = {
    r"__cxa_(?:allocate_exception|throw|rethrow)": _EXCEPTIONS,
    r"_Z(?:n[wa]m(?!Pv)|d[la]Pv(?!S_)).*|(?:m|c|re|aligned_)alloc|posix_memalign|free": (
        "the device has no heap, so no new, delete, malloc or free",
        "use an array of fixed size, or a TBuf",
    ),
    r"_ZT[VT].*": ("the device has no virtual functions or virtual bases", "choose with a template parameter"),
    r"_ZTI.*|__dynamic_cast": ("the device has no typeid or dynamic_cast", "compare types with std::is_same"),
}
"""By the symbol that the compiler refers to: the message, and the way out."""
_COMPILERS_OWN = re.compile(
    r"_(?!Z)(?:Unwind|GLOBAL|_(?:cyg|cxa|stack|clang|gcov|llvm|dso|tls|assert|atomic|aarch64|\w+[dt][if]\d?$)).*"
)
_TOOLKITS_OWN = re.compile(r"opsrepo|_Z[A-Z]*(?:7opsrepo|7AscendC)")
_ALSO_ON_DEVICE = re.compile(
    r"std::(?:numeric_limits|integral_constant|initializer_list)::.*|operator (?:new|delete).*|printf"
    r"|std::(?:move|forward|addressof|begin|end|size|min|max)|(?:std::)?abs"
)
_BUILT_IN = re.compile(r"(?:std::)?sqrt|sqrtf|mem(?:cpy|move|set)")
"""The device has sqrt(), and compilers copy with memcpy. So these count only where the line names the library's."""
_FOR_THREADS = re.compile(
    r"(?:std::)?(?:(?:a?(?:sin|cos|tan)h?|atan2|exp(?:2|10|m1)?|log(?:2|10|1p|b)?|ilogb|pow|sqrt|cbrt|hypot|erfc?|[lt]gamma"
    r"|[jy][01n]|l{0,2}(?:rint|round)|trunc|floor|ceil|nearbyint|fabs|fma[x]?|fmin|fdim|fmod|remainder|remquo|modf"
    r"|copysign|nextafter|scalbl?n|frexp|ldexp|sincos|(?:sin|cos|tan)pi|rsqrt)f|is(?:nan|inf|finite)|signbit|ll?abs|clock)"
)
"""The SIMT API has these names too. Where a source includes the C library's header, the library's are chosen."""
LAMBDA = re.compile(r"(?:Ul.*E\d*_|\$_\d+)(?:cl|cv|4_FUN|8__invoke)")
_BFLOAT16 = re.compile(r"_ZNK?7opsrepo7Float16ILi7EE|_ZN7AscendC\d+To(?:Float|Bfloat16)")


class Judge:
    def __init__(
        self,
        assembly: Assembly,
        entries: Sequence[str],
        outline: Outline,
        soc: Soc,
        root: Path,
        demangle: Callable[[Sequence[str]], list[str]],
        is_program: bool = False,
    ) -> None:
        self._is_program = is_program
        self._outline, self._soc, self._root = outline, soc, root
        self._lines = outline.lines()
        self._marked = outline.names_with("no_instrument_function")
        self._real = functools.cache(lambda file: os.path.realpath(root / file))
        self._own_files = {file for file, _ in self._lines}
        self._reached = _reached(assembly, entries)
        self._own = {name: each for name, each in self._reached.items() if each and self._is_own(each.place)}
        named = sorted({*self._own, *(used.symbol for each in self._own.values() for used in each.references)})
        self._names = dict(zip(named, map(plain_name, demangle(named)), strict=True))

    def findings(self) -> list[Finding]:
        """One for each line. Where a line has several, the first is the most telling."""
        by_place: dict[tuple[str, int], Finding] = {}
        for each in (*self._keywords(), *self._unmarked(), *self._library(), *self._scalars(), *self._recursion()):
            by_place.setdefault((each.file, each.line), each)
        return list(by_place.values())

    def calls_from_host(self, host: Mapping[str, Symbol], device: Collection[str]) -> Iterator[Finding]:
        """`device` are among the entries. A host function that they reach has its finding already."""
        fix = "mark it __host__ __aicore__ if both sides need it, or launch it with <<<>>> if it is a kernel"
        for caller, function in host.items():
            for used in function.references:
                if used.is_call and used.symbol in device and used.place and caller not in self._reached:
                    message = f"{self._names[used.symbol]} is a device function, which the host cannot call"
                    yield self._finding(used.place, message, fix)

    def _uses(self) -> Iterator[tuple[str, Place]]:
        """What the operator's own lines refer to."""
        for function in self._own.values():
            for used in function.references:
                if used.place and self._is_own(used.place):
                    yield used.symbol, used.place

    def _keywords(self) -> Iterator[Finding]:
        # A try block around code that cannot throw leaves nothing in the assembly.
        for each in self._outline.definitions:
            found = re.compile(r"\btry\b").search(self._outline.code, each.start, each.end)
            if found and each.is_marked:
                yield self._finding(self._outline.place(found.start()), *_EXCEPTIONS)
        for pattern, words in _RUN_TIME.items():
            yield from (self._finding(place, *words) for name, place in self._uses() if re.fullmatch(pattern, name))

    def _unmarked(self) -> Iterator[Finding]:
        for name, function in self._own.items():
            if function.place and function.is_unmarked and not self._needs_no_mark(name, function.place):
                message = f"{self._names[name]} is a host function, which the device cannot call"
                fix = f"mark it __aicore__, at {self._shown(function.place)}, or compute the value in tiling"
                calls = [
                    used.place
                    for caller, each in self._own.items()
                    for used in each.references
                    if used.symbol == name and caller != name and used.place and each is not function
                ]
                yield from (self._finding(place, message, fix) for place in calls or [function.place])

    def _needs_no_mark(self, symbol: str, place: Place) -> bool:
        """Lambdas, and the members that the compiler writes."""
        *scopes, name = self._names[symbol].split("::")
        if not (scopes[-1:] == [name.lstrip("~")] or name == "operator=" or re.search(r"CI[12]", symbol)):
            return LAMBDA.search(symbol) is not None
        outline, place = self._outline, Place(self._real(place.file), place.line)
        written = (each for each in outline.definitions if each.name == name and each.body < each.end)
        return not any(
            outline.place(outline.code.find(name[:8], each.start)) <= place <= outline.place(each.end - 1)
            for each in written
            if not each.is_marked
        )

    def _library(self) -> Iterator[Finding]:
        uses = [(self._names[symbol], place) for symbol, place in self._uses() if self._is_library(symbol)]
        # A container's line also calls its allocator, which the user did not write.
        for name, place in sorted(uses, key=lambda use: not self._spells(use[1], use[0].split("::")[:2][-1])):
            if _ALSO_ON_DEVICE.fullmatch(name) or "::~" in name or self._is_constant_member(name):
                continue
            if (
                self._soc.has_simt
                and _FOR_THREADS.fullmatch(name)
                and not self._spells(place, f"std::{last_name(name)}")
            ):
                continue
            # Kernels in shipped programs of the ASC language call it so.
            if self._is_program and name in ("std::sqrt", "sqrt", "sqrtf"):
                continue
            if not _BUILT_IN.fullmatch(name) or self._spells(place, "std::sqrt" if name.endswith("sqrt") else name):
                message = f"{name} is in the host's library, which the device does not have"
                yield self._finding(place, message, "use an Ascend C API or a plain array, or compute it in tiling")

    def _is_constant_member(self, name: str) -> bool:
        """One with no definition outside its class is an undefined symbol, but only without optimisation."""
        member = re.escape(name.rpartition("::")[2])
        return bool(re.search(rf"\b(static\s+const|const\s+static)\b[^;(]*\b{member}\s*[={{]", self._outline.code))

    def _is_library(self, name: str) -> bool:
        if (symbol := self._reached[name]) is None:
            return not (_COMPILERS_OWN.fullmatch(name) or _TOOLKITS_OWN.match(name) or self._is_elsewhere(name))
        return symbol.place is not None and self._outline.owner(str(self._root / symbol.place.file)) == "system"

    def _is_elsewhere(self, symbol: str) -> bool:
        """Whether it is declared for the device, and so left to another source."""
        name = last_name(self._names[symbol])
        is_variable = re.search(rf"\bextern\b[^;(){{}}]*\b{re.escape(name)}\s*[;,\[]", self._outline.code)
        return not self._names[symbol].startswith("std::") and (name in self._marked or is_variable is not None)

    def _scalars(self) -> Iterator[Finding]:
        if "bfloat16_t" in self._soc.lacking_scalars:
            words = f"{self._soc} has no bfloat16_t", "use half or float, or leave this out with #if __CCE_AICORE__"
            yield from (self._finding(place, *words) for name, place in self._uses() if _BFLOAT16.match(name))
        if "double" in self._soc.lacking_scalars:
            message = f"{self._soc} can copy a double, but cannot compute with one or convert it"
            fix = "use float and literals such as 0.5f, or compute the value in tiling"
            for place, operation in (each for function in self._own.values() for each in function.doubles):
                if self._is_own(place) and self._is_users_double(self._line(place), operation):
                    yield self._finding(place, message, fix)

    @staticmethod
    def _is_users_double(line: str, operation: str) -> bool:
        if re.search(r"\bdouble\b", line):
            return True
        # With <cmath> these take a double here, where the device has its own for a float.
        if re.search(r"\b(?:sqrt|abs|printf)\s*\(", line):
            return False
        # A choice between literals, as in `flag ? 1.0 : 0.0`, is converted while compiling.
        return operation == "computes" or (operation == "narrows" and not re.search(DOUBLE_LITERAL, line))

    def _recursion(self) -> Iterator[Finding]:
        calls: dict[str, dict[str, Reference]] = {
            name: {used.symbol: used for used in each.references if used.is_call} for name, each in self._own.items()
        }
        try:
            TopologicalSorter(calls).prepare()
        except CycleError as cycle:
            callee, caller = cycle.args[1][:2]
            if place := calls[caller][callee].place:
                message = f"{self._names[callee]} is recursive, which works on the device only if it is optimised away"
                yield self._finding(place, message, "write a loop", "warning")

    def _is_own(self, place: Place | None) -> bool:
        return place is not None and self._real(place.file) in self._own_files

    def _line(self, place: Place) -> str:
        return self._lines.get(Place(self._real(place.file), place.line), "")

    def _spells(self, place: Place, name: str) -> bool:
        return re.search(rf"\b{re.escape(name)}\b", self._line(place)) is not None

    def _shown(self, place: Place) -> Place:
        return Place(self._real(place.file).removeprefix(f"{self._real('.')}/"), place.line)

    def _finding(self, place: Place, message: str, fix: str, severity: Severity = "error") -> Finding:
        return Finding(*self._shown(place), severity, HOST_CODE, message, (f"fix: {fix}",))


def _reached(assembly: Assembly, entries: Sequence[str]) -> dict[str, Symbol | None]:
    pending = [*entries]
    reached: dict[str, Symbol | None] = {}
    for name in pending:
        if name not in reached:
            reached[name] = symbol = assembly.symbol(name)
            pending += [used.symbol for used in symbol.references] if symbol else []
    return reached


def last_name(plain: str) -> str:
    """As `Outline.names_with` spells it."""
    return "operator" if re.search(r"\boperator\b", plain) else plain.rpartition("::")[2]


def plain_name(demangled: str) -> str:
    """Without template arguments, parameters and the library's inline namespaces."""
    scope, operator, rest = re.sub(r"\[abi:\w+\]|__cxx11::|__1::", "", demangled).partition("::operator")
    while (shorter := re.sub(r"<[^<>]*>|\([^()]*\)(?=::)", "", scope)) != scope:
        scope = shorter
    return scope.strip(":") + operator + re.sub(r"(?<=.)<\w.*", "", rest).rstrip()
