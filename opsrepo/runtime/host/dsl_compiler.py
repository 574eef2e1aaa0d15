"""Compiles a TBE DSL operator for one call, by running its Python function. This stands where tiling would."""

import ctypes
import functools
import inspect
import threading
import traceback
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NoReturn

from opsrepo.dsl import modules
from opsrepo.dsl.kernel_file import KernelFile, KernelModules
from opsrepo.dsl.operands import converted
from opsrepo.dsl.program import Program
from opsrepo.dsl.target import Target, compiling_for
from opsrepo.dsl.tensor import Tensor
from opsrepo.model.definition import OperatorDefinition, Parameter
from opsrepo.model.finding import Finding
from opsrepo.model.kernel import KernelInfo, Place
from opsrepo.model.soc import Soc
from opsrepo.model.tensor import Specs, TensorSpec
from opsrepo.toolchain.host_side.faults import TIME_LIMIT_SECONDS, HostError

_BYTES = ({"bool", "int8"}, {"bool", "uint8"})
"""Operators describe a bool tensor as any of these."""


@dataclass(frozen=True)
class Compiled:
    placeholders: Sequence[Tensor]
    """One for each input tensor."""
    results: Sequence[Tensor]
    warnings: Sequence[Finding]


class DslCompiler:
    """Raises HostError: with a finding for a fault in the operator, and without one where it refuses the call."""

    def __init__(self, definition: OperatorDefinition, library: Path, info: KernelInfo, soc: Soc, root: Path) -> None:
        self._definition, self._soc = definition, soc
        self._kernel = KernelFile.read(library)
        self._modules = KernelModules(self._kernel, root)
        self._entry = Place(str(root / info.source), info.line)
        modules.install()

    def compile(self, inputs: Specs, outputs: Specs, attributes: Sequence[Any]) -> Compiled:
        definition = self._definition
        named = list(zip(definition.parameters, [*inputs, *outputs], strict=True))
        values = [*attributes, *[None] * len(definition.attributes)]
        arguments = [
            *(_described(parameter, specs) for parameter, specs in named),
            *(
                each.default if value is None else value
                for each, value in zip(definition.attributes, values, strict=False)
            ),
            self._kernel.function,
        ]
        program = self._run(arguments)
        tensors = [(parameter.name, spec) for parameter, specs in named for spec in specs]
        count = sum(map(len, inputs))
        if len(program.tensors) != len(tensors):
            names = ", ".join(name for name, _ in tensors)
            _fail(program.place, f"the tensor_list has {len(program.tensors)} tensors, but the call has ({names})")
        fitted = [
            _fitted(tensor, name, spec, at < count, program.place)
            for at, (tensor, (name, spec)) in enumerate(zip(program.tensors, tensors, strict=True))
        ]
        if not {step for step in program.steps if step.function is None} <= set(fitted[:count]):
            _fail(program.place, "the tensor_list has a placeholder in the place of an output, so nothing writes that")
        return Compiled(fitted[:count], fitted[count:], program.warnings())

    def _run(self, arguments: Sequence[Any]) -> Program:
        built: list[Program] = []
        name = self._kernel.function
        try:
            with _time_limit(), compiling_for(Target(self._soc, built=built)), self._modules.function() as function:
                self._require_signature(function, arguments)
                function(*arguments)
        except HostError:
            raise
        except (Exception, SystemExit) as error:
            raise self._failure(error) from None
        if len(built) != 1:
            _fail(self._entry, f"{name} calls tbe.dsl.build {len(built)} times, but must call it once")
        return built[0]

    def _require_signature(self, function: Any, arguments: Sequence[Any]) -> None:
        try:
            inspect.signature(function).bind(*arguments)
        except TypeError as error:
            names = [*(p.name for p in self._definition.parameters), *(a.name for a in self._definition.attributes)]
            message = f"{self._kernel.function} is called with ({', '.join(names)}, kernel_name), as its .ini file says"
            _fail(self._entry, f"{message}: {error}")

    def _failure(self, error: BaseException) -> HostError:
        """Operators refuse arguments with RuntimeError, and at times with ValueError or an assertion."""
        frames = traceback.extract_tb(error.__traceback__)
        own = [frame for frame in frames if frame.filename.startswith(f"{self._modules.folder}/")]
        place = Place(own[-1].filename, own[-1].lineno or 1) if own else self._entry
        if isinstance(error, NotImplementedError) or str(error).startswith("opsrepo does not emulate"):
            return HostError.of(Finding(*place, "error", "unsupported", str(error)))
        if isinstance(error, RuntimeError | ValueError | AssertionError) and not isinstance(error, RecursionError):
            return HostError(f"{self._kernel.function} raised {type(error).__name__}:\n    {place}: {error}")
        what = f"did not return within {TIME_LIMIT_SECONDS:g} s" if isinstance(error, _Late) else f"raised {error!r}"
        return HostError.of(Finding(*place, "error", "host-fault", f"{self._kernel.function} {what}"))


class _Late(SystemExit):
    """An operator's `except Exception` does not catch it."""


@contextmanager
def _time_limit() -> Iterator[None]:
    interrupt = functools.partial(ctypes.pythonapi.PyThreadState_SetAsyncExc, ctypes.c_ulong(threading.get_ident()))
    timer = threading.Timer(TIME_LIMIT_SECONDS, interrupt, [ctypes.py_object(_Late)])
    timer.start()
    try:
        yield
    finally:
        timer.cancel()


def _described(parameter: Parameter, specs: Sequence[TensorSpec]) -> Any:
    def description(spec: TensorSpec) -> dict[str, Any]:
        shape = spec.storage_shape or spec.shape or (1,)
        return {
            "shape": shape,
            "ori_shape": spec.shape or (1,),
            "format": spec.format,
            "ori_format": "NCHW" if spec.storage_shape and spec.format == "NC1HWC0" else spec.format,
            "dtype": spec.dtype.name,
            "range": [(extent, extent) for extent in shape],
            "param_name": parameter.name,
        }

    described = list(map(description, specs))
    return described if parameter.presence == "dynamic" else next(iter(described), None)


def _fitted(tensor: Tensor, name: str, spec: TensorSpec, is_input: bool, place: Place) -> Tensor:
    """Only the sizes must agree: operators flatten and merge axes as they please."""
    if is_input and tensor.function:
        _fail(place, f"the tensor_list has the result {tensor} in the place of the input '{name}'")
    if tensor.stands_for == spec.dtype.name:
        tensor = converted(tensor, spec.dtype.name)
    if tensor.size != spec.size or (tensor.dtype != spec.dtype.name and {tensor.dtype, spec.dtype.name} not in _BYTES):
        _fail(place, f"the tensor_list has {tensor} in the place of '{name}', which is {spec}")
    return tensor


def _fail(place: Place, message: str) -> NoReturn:
    raise HostError.of(Finding(*place, "error", "host-fault", message))
