"""printf, dumps of tensors, time stamps and assertions."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from opsrepo.device.call import Call
from opsrepo.device.core import Core
from opsrepo.device.declarations import INTERNAL, DTypes, instruction
from opsrepo.device.findings import Fault
from opsrepo.device.isa.scalar.system import Clock
from opsrepo.device.isa.vector.tiny_floats import decode
from opsrepo.device.memory.global_memory import POISON
from opsrepo.device.pipes import Pipe
from opsrepo.device.plan import Access, Step
from opsrepo.device.values import BLOCK, HIFLOAT8, Tensor, dtype_name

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


def _look_at(call: Call, tensor: Tensor, count: int) -> Access:
    elements = call.read(tensor, count)
    # Looking at data is no use of it, and must not change what the checkers say.
    call.plan.accesses.clear()
    return elements


@instruction(
    *(
        f"template <typename T> void asc_dump_{name}(__{memory}__ T* tensor, uint32_t desc, uint32_t dumpSize)"
        for name, memory in (("gm", "gm"), ("ubuf", "ubuf"), ("l1buf", "cbuf"), ("cbuf", "cc"))
    ),
    pipe=Pipe.S,
    namespace="",
)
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
    elements = _look_at(call, tensor, call.dumpSize)
    shape = call.shapeInfo.shape[: call.shapeInfo.shapeDim] if call.has("shapeInfo") else [call.dumpSize]

    def run(core: Core) -> None:
        values = elements.load()
        dtype = dtype_name(values.dtype)
        values = decode(values) if values.dtype == HIFLOAT8 else values
        values = values.reshape(shape) if np.prod(shape) == len(values) else values
        head = f"DumpTensor: desc={label}, block={core.place.number}, dtype={dtype}, position={elements.space.name}"
        body = np.array2string(values, separator=", ", threshold=2**31, max_line_width=120, formatter={"all": str})
        _printing(f"{head}\n{body}\n")(core)

    return run


@instruction(
    "template <typename T> void PrintTensor(const AscendC::LocalTensor<T>& tensor, uint32_t len)",
    pipe=Pipe.S,
    namespace=INTERNAL,
)
def print_tensor(call: Call) -> Step:
    """A line for each block, after the index of its first element."""
    elements, width = _look_at(call, call.tensor, min(call.len, call.tensor.size)), max(BLOCK // call.T.itemsize, 1)

    def run(core: Core) -> None:
        words = [format_c("%d", [int(each) if isinstance(each, bool) else each]) for each in elements.load().tolist()]
        lines = (f"{at:04}: {' '.join(words[at : at + width])}\n" for at in range(0, len(words), width))
        _printing("".join(lines))(core)

    return run


@instruction(
    "template <typename T> int32_t ToFile(const AscendC::LocalTensor<T>& tensor, const char* fileName)",
    pipe=Pipe.S,
    namespace=INTERNAL,
)
def write_tensor(call: Call) -> Step:
    data, path = _look_at(call, call.tensor.view(np.uint8), call.tensor.nbytes), Path(call.fileName)
    call.volatile()

    def run(core: Core) -> None:
        try:
            # A rerun with another filling of fresh memory must leave the first run's file.
            if core.context.poison == POISON:
                path.write_bytes(data.load().tobytes())
        except OSError:
            core.reply(-1)
        else:
            core.reply(0)

    return run


@instruction("void PrintTimeStamp(uint32_t descId)", pipe=Pipe.S, namespace=INTERNAL, dtypes=DTypes("*", ascend310p=""))
def print_time_stamp(call: Call) -> Step:
    """The time is GetSystemCycle's, which is 0 at the kernel's entry. There is no program counter to give."""
    label = call.descId

    def run(core: Core) -> None:
        _printing(f"descId is {label}, rsv is 0, timeStamp is {core.unit(Clock).read()}, pcPtr is 0, entry is 0.\n")(
            core
        )

    return run
