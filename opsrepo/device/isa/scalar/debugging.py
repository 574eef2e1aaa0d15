"""printf, DumpTensor and assertions."""

import re
from collections.abc import Iterator
from typing import Any

import numpy as np

from opsrepo.device.call import Call
from opsrepo.device.core import Core
from opsrepo.device.declarations import INTERNAL, instruction
from opsrepo.device.findings import Fault
from opsrepo.device.pipes import Pipe
from opsrepo.device.plan import Step

_CONVERSION = re.compile(r"%([-+ #0]*\d{0,3}(?:\.\d{0,3})?)(hh|h|ll|l|z|j|t|L)?([a-zA-Z%])")


def format_c(template: str, values: list[Any]) -> str:
    """As C's printf, except that each value is printed by its real type, so a wrong conversion harms nothing."""
    remaining: Iterator[Any] = iter(values)

    def convert(match: re.Match[str]) -> str:
        flags, length, conversion = match.groups()
        value = "%" if conversion == "%" else next(remaining, match[0])
        if isinstance(value, str) or conversion not in "diuxXopcfFeEgG":
            return f"%{flags}s" % (value,)
        if conversion in "fFeEgG":
            return f"%{flags}{conversion}" % float(value)
        if not isinstance(value, int):
            return f"%{flags}g" % float(value)
        if conversion == "c":
            return f"%{flags}c" % (value & 0xFF)
        if conversion not in "di" and value < 0:
            value %= 2**64 if length in ("l", "ll", "z") or value < -(2**31) else 2**32
        return f"%{'#' * (conversion == 'p')}{flags}{conversion.replace('p', 'x')}" % value

    return _CONVERSION.sub(convert, template)


def _printing(text: str) -> Step:
    def run(core: Core) -> None:
        core.context.output.write(text)
        core.context.output.flush()

    return run


@instruction(
    "template <class... Values> void Print(const char* format, const Values&... values)",
    pipe=Pipe.S,
    namespace=INTERNAL,
)
def print_formatted(call: Call) -> Step:
    call.volatile()
    return _printing(format_c(call.format, call.values))


@instruction(
    """template <class... Values>
    void AssertionFailed(bool stops, const char* condition, const char* format, const Values&... values)""",
    pipe=Pipe.S,
    namespace=INTERNAL,
)
def assertion_failed(call: Call) -> None:
    message, details = f"assertion failed: {call.condition}", format_c(call.format, call.values).strip().splitlines()
    if call.stops:
        raise Fault("kernel-fault", message, *details)
    call.complain("kernel-fault", message, *details)


@instruction("void Trap()", pipe=Pipe.S)
def trap(call: Call) -> None:
    raise Fault("kernel-fault", "the kernel called Trap")


@instruction(
    *(
        f"template <typename T> void DumpTensor(const {kind}<T>& tensor, uint32_t desc, uint32_t dumpSize{shape})"
        for kind in ("LocalTensor", "GlobalTensor")
        for shape in ("", ", const ShapeInfo& shapeInfo")
    ),
    *(
        f"""template <typename T>
        void DumpAccChkPoint(const {kind}<T>& tensor, uint32_t desc, uint32_t countOff, uint32_t dumpSize)"""
        for kind in ("LocalTensor", "GlobalTensor")
    ),
    pipe=Pipe.S,
)
def dump_tensor(call: Call) -> Step:
    tensor, label = call.tensor.skip(call.get("countOff", 0) * call.T.itemsize), call.desc
    elements = call.read(tensor, call.dumpSize)
    # Looking at data is no use of it, and must not change what the checkers say.
    call.plan.accesses.clear()
    shape = call.shapeInfo.shape[: call.shapeInfo.shapeDim] if call.has("shapeInfo") else [call.dumpSize]

    def run(core: Core) -> None:
        values = elements.load()
        values = values.reshape(shape) if np.prod(shape) == len(values) else values
        head = (
            f"DumpTensor: desc={label}, block={core.place.number}, dtype={values.dtype}, position={elements.space.name}"
        )
        body = np.array2string(values, separator=", ", threshold=2**31, max_line_width=120, formatter={"all": str})
        _printing(f"{head}\n{body}\n")(core)

    return run
