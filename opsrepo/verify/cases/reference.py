"""The functions that say what an operator should compute."""

import functools
import importlib
import inspect
import sys
import traceback
import types
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol

import numpy as np

from opsrepo.api.arrays import Array, array_type
from opsrepo.api.built import Arrays
from opsrepo.files import read_text
from opsrepo.model.definition import OperatorDefinition, Parameter
from opsrepo.model.errors import UsageError, did_you_mean
from opsrepo.model.names import snake_case
from opsrepo.model.soc import Soc
from opsrepo.project.operator import Operator
from opsrepo.runtime.direct_call import OperatorCall
from opsrepo.verify.formulas import matching

GOLDEN_FILE = Path("tests/assets/golden.py")
_INPUT_FILE = GOLDEN_FILE.with_name("input.py")
Function = Callable[..., Any]


class Subject(Protocol):
    """The operator that a reference is for."""

    @property
    def definition(self) -> OperatorDefinition: ...

    @property
    def soc(self) -> Soc: ...

    @property
    def source(self) -> Operator: ...


class ReferenceFault(UsageError):
    """The reference cannot be loaded, raised, or returned something unusable. It says nothing about the operator."""


class ShapeDispute(ReferenceFault):
    """The operator's shape inference gives an output another shape than `other` does."""

    def __init__(self, message: str, other: str = "the reference") -> None:
        super().__init__(message)
        self.other = other


@dataclass(frozen=True)
class Reference:
    """Takes the inputs in the definition's order, then attributes and facts about the case by keyword."""

    name: str
    function: Function
    input_function: Function | None = None
    """Gets the generated inputs, and returns those to use."""
    file: Path | None = None

    def takes(self, attribute: str) -> bool:
        return _takes(self.function, attribute)

    def adjusted(self, operator: Subject, call: OperatorCall, inputs: Arrays, case_name: str) -> Arrays:
        if self.input_function is None:
            return inputs
        with self._blamed("its input function raised"):
            returned = _call(self.input_function, operator, call, inputs, case_name)
            entries = returned if isinstance(returned, list | tuple) else [returned]
            arrays = [np.asarray(each) for each in _flattened(entries) if each is not None]
            if len(arrays) != sum(map(len, inputs)):
                raise ValueError(f"it returned {len(arrays)} arrays for {sum(map(len, inputs))} inputs")
            return [[arrays.pop(0).astype(old.dtype).reshape(old.shape) for old in members] for members in inputs]

    def expected(
        self, operator: Subject, call: OperatorCall, inputs: Arrays, case_name: str = "", strict: bool = False
    ) -> list[list[Array]]:
        """In the outputs' dtypes, with whatever shapes it gave. With `strict`, dividing by zero is a fault."""
        with self._blamed("raised"), np.errstate(all="ignore", divide="raise" if strict else "ignore"):
            returned = self._evaluate(operator, call, inputs, case_name)
        wanted = [spec for members in call.outputs for spec in members]
        with self._blamed("returned an unusable result:"), np.errstate(all="ignore"):
            entries = list(_flattened(returned if isinstance(returned, list | tuple) else [returned]))
            if len(wanted) == 1 and isinstance(returned, list) and all(map(np.isscalar, returned)):
                entries = [returned]
            if len(entries) > len(wanted) and len(entries) == len(call.outputs):
                entries = [entry for entry, members in zip(entries, call.outputs, strict=True) if members]
            arrays = [_numeric(entry) for entry in entries if entry is not None]
            if len(arrays) == len(wanted):
                return [[_cast(arrays.pop(0), array_type(s.dtype)) for s in each] for each in call.outputs]
        raise self.fault(f"returned {len(arrays)} arrays, but {operator.definition.type} has {len(wanted)} here")

    def fault(self, problem: str) -> ReferenceFault:
        return ReferenceFault(f"the reference {self.name} {problem}")

    def _evaluate(self, operator: Subject, call: OperatorCall, inputs: Arrays, case_name: str) -> Any:
        return _call(self.function, operator, call, inputs, case_name)

    @contextmanager
    def _blamed(self, verb: str) -> Iterator[None]:
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")
                yield
        except (Exception, SystemExit) as error:
            file = getattr(getattr(self.function, "__code__", None), "co_filename", "")
            raise self.fault(f"{verb} {_described(error, file)}") from None


class LibraryReference(Reference):
    """A function such as numpy.sinh. It computes 16-bit floats in float32, and gets only the attributes it names."""

    def takes(self, attribute: str) -> bool:
        return attribute in self._named

    @functools.cached_property
    def _named(self) -> set[str]:
        return set() if isinstance(self.function, np.ufunc) else set(_parameters(self.function))

    def _evaluate(self, operator: Subject, call: OperatorCall, inputs: Arrays, case_name: str) -> Any:
        def convert(parameter: Parameter, array: Array) -> Any:
            array = array.astype(np.float32 if array.dtype.kind in "fV" and array.itemsize < 4 else array.dtype)
            array = array.reshape(()) if parameter.passed_as == "scalar" else array
            return sys.modules["torch"].from_numpy(array) if self.name.startswith("torch") else array

        definition = operator.definition
        arguments = [each for each in _arguments(definition, inputs, convert) if each is not None]
        if isinstance(self.function, np.ufunc) and self.function.nin != len(arguments):
            # It would take the surplus input for its output.
            raise TypeError(f"it takes {self.function.nin} inputs, but {definition.type} has {len(arguments)}")
        return self.function(*arguments, **{n: v for n, v in _attributes(definition, call).items() if self.takes(n)})


class FormulaReference(Reference):
    """One of the formulas that ship with opsrepo."""

    def takes(self, attribute: str) -> bool:
        return matching.keyword(attribute) in _parameters(self.function)

    def _evaluate(self, operator: Subject, call: OperatorCall, inputs: Arrays, case_name: str) -> Any:
        arguments = _arguments(operator.definition, inputs, lambda _, array: matching.widened(array))
        return matching.evaluate(self.function, arguments, _attributes(operator.definition, call), call)


def matching_formula(definition: OperatorDefinition) -> Reference | None:
    name = matching.name_for(definition.type)
    form = matching.form_for(name, definition) if name else None
    return FormulaReference(f"library:{name}", form) if form else None


def find_reference(operator: Subject, text: str | None = None, folder: Path | None = None) -> Reference | None:
    """`text` is MODULE:FUNCTION, FILE.py[:FUNCTION], library:NAME or "none". Without it, the operator's golden.py.

    A relative file is looked for in `folder` (by default the current one), then in the repository and the operator.
    """
    source = operator.source
    if text is None:
        golden = _own_golden(source)
        return _from_file(operator, golden, "") if golden else None
    if text.lower() == "none":
        return None
    place, function = split_reference(text)
    if place.lower().endswith(".py"):
        paths = [(base / Path(place).expanduser()).resolve() for base in (folder or Path(), source.root, source.folder)]
        return _from_file(operator, next(filter(Path.exists, paths), paths[0]), function)
    if place == "library":
        return FormulaReference(text, matching.required_form(function, operator.definition))
    if not place or not all(word.isidentifier() for word in f"{place}.{function}".split(".")):
        raise UsageError(f"'{text}' is no reference. Write MODULE:FUNCTION, such as numpy:sinh, or FILE.py:FUNCTION.")
    try:
        module = importlib.import_module("numpy" if place == "np" else place)
    except Exception as error:
        raise ReferenceFault(f"the reference {text} cannot be imported: {_described(error, '')}") from None
    return LibraryReference(text, function_in(module, function, place))


def _own_golden(source: Operator) -> Path | None:
    """An operator with a reference for each level, such as the kernel and aclnn, names each file after its level."""
    usual = source.folder / GOLDEN_FILE
    files = [usual] if usual.is_file() else list(usual.parent.glob("*kernel_golden.py"))
    return files[0] if len(files) == 1 else None


def split_reference(text: str) -> tuple[str, str]:
    """The module or file, and the function, which a file need not name."""
    place, _, function = (text, "", "") if text.lower().endswith(".py") else text.rpartition(":")
    return place, function


def load_module(path: Path) -> types.ModuleType:
    """Runs a user's Python file, leaving no __pycache__ in their repository."""
    module = types.ModuleType(f"opsrepo_reference_{path.stem}")
    module.__file__ = str(path)
    text, wrote_bytecode = read_text(path), sys.dont_write_bytecode
    sys.modules[module.__name__], sys.dont_write_bytecode = module, True
    sys.path.insert(0, str(path.parent))
    try:
        exec(compile(text, path, "exec", dont_inherit=True), vars(module))
    except (Exception, SystemExit) as error:
        advice = " Install it, or pass another --reference." if isinstance(error, ModuleNotFoundError) else ""
        raise ReferenceFault(
            f"the reference {path} cannot be loaded: {_described(error, str(path))}.{advice}"
        ) from None
    finally:
        sys.path.remove(str(path.parent))
        sys.dont_write_bytecode = wrote_bytecode
    return module


def function_in(module: object, name: str, where: object) -> Function:
    found = functools.reduce(lambda holder, word: getattr(holder, word, None), name.split("."), module)
    if not callable(found):
        raise ReferenceFault(f"the reference {where} has no function '{name}'.{did_you_mean(name, dir(module))}")
    return found


def _from_file(operator: Subject, path: Path, function: str) -> Reference:
    module = load_module(path)
    names = operator.source.name, snake_case(operator.definition.type), operator.definition.type
    if not function:
        spec = _listed(getattr(module, "__spec__", None), names)
        usual = (name for name in (*names, f"{names[0]}_golden", "golden", "reference") if hasattr(module, name))
        function = _declared(module, "__golden__", names) or (spec and f"{spec}.golden") or next(usual, "")
    if not function:
        declaration = f'__golden__ = {{"kernel": {{"{names[0]}": "FUNCTION"}}}}'
        raise ReferenceFault(f"the reference {path} names no function for {names[0]}. Add {declaration} to it.")
    beside = path.with_name(_INPUT_FILE.name)
    maker = load_module(beside) if path.name == GOLDEN_FILE.name and beside.is_file() else module
    input_function = _declared(maker, "__input__", names)
    shown = path.relative_to(operator.source.root) if path.is_relative_to(operator.source.root) else path
    return Reference(
        f"{shown}:{function}",
        function_in(module, function, path),
        function_in(maker, input_function, path) if input_function else None,
        path,
    )


def _declared(module: object, table: str, names: Sequence[str]) -> str:
    declared = getattr(module, table, None)
    kernels = declared.get("kernel") if isinstance(declared, Mapping) else None
    only = tuple(kernels) if isinstance(kernels, Mapping) and len(kernels) == 1 else ()
    return _listed(kernels, (*names, *only))


def _listed(table: object, names: Sequence[str]) -> str:
    return next((str(table[name]) for name in names if isinstance(table, Mapping) and name in table), "")


def _call(function: Function, operator: Subject, call: OperatorCall, inputs: Arrays, case_name: str) -> Any:
    definition = operator.definition
    arguments = _arguments(definition, inputs, lambda _, array: array.copy())
    attributes = _attributes(definition, call)
    places = [each for each in _parameters(function).values() if each.kind <= each.POSITIONAL_OR_KEYWORD]
    while arguments and arguments[-1] is None and len(arguments) > len(places):
        arguments.pop()
    # A function may name an attribute's parameter as it likes, if it keeps the definition's order.
    for place, name in zip(places[len(arguments) :], list(attributes), strict=False):
        if place.name in attributes or place.default is not place.empty:
            break
        arguments.append(attributes.pop(name))
    keywords = {**_facts(operator, call, case_name), **attributes}
    taken = {place.name for place in places[: len(arguments)]}
    return function(*arguments, **{n: v for n, v in keywords.items() if n not in taken and _takes(function, n)})


def _arguments(definition: OperatorDefinition, inputs: Arrays, convert: Callable[[Parameter, Array], Any]) -> list[Any]:
    return [
        _one_or_list(parameter, [convert(parameter, array) for array in members])
        for parameter, members in zip(definition.inputs, inputs, strict=True)
    ]


def _one_or_list(parameter: Parameter, members: list[Any]) -> Any:
    return members if parameter.presence == "dynamic" else members[0] if members else None


def _attributes(definition: OperatorDefinition, call: OperatorCall) -> dict[str, Any]:
    values = (*call.attributes, *[None] * len(definition.attributes))
    return {a.name: a.default if v is None else v for a, v in zip(definition.attributes, values, strict=False)}


def _facts(operator: Subject, call: OperatorCall, case_name: str) -> dict[str, Any]:
    """The keywords that golden functions of ops-math may read."""
    definition, soc = operator.definition, operator.soc
    facts: dict[str, Any] = {"testcase_name": case_name, "full_soc_version": soc.chip}
    facts["short_soc_version"] = soc.short_name
    for side, parameters, specs in (
        ("input", definition.inputs, call.inputs),
        ("output", definition.outputs, call.outputs),
    ):
        for fact, member in (
            ("dtypes", "dtype"),
            ("ori_shapes", "shape"),
            ("formats", "format"),
            ("ori_formats", "format"),
        ):
            told = (
                [s.shape if member == "shape" else str(getattr(call.as_seen(s), member)) for s in each]
                for each in specs
            )
            facts[f"{side}_{fact}"] = list(map(_one_or_list, parameters, told))
    return facts


@functools.lru_cache(16)
def _parameters(function: Function) -> Mapping[str, inspect.Parameter]:
    try:
        return inspect.signature(function).parameters
    except (TypeError, ValueError):
        return {}


def _takes(function: Function, name: str) -> bool:
    parameters = _parameters(function)
    return name in parameters or any(each.kind == each.VAR_KEYWORD for each in parameters.values())


def _flattened(entries: Sequence[Any]) -> Iterator[Any]:
    for entry in entries:
        is_tensor_list = isinstance(entry, list | tuple) and entry and all(hasattr(each, "shape") for each in entry)
        yield from entry if is_tensor_list else [entry]


def _numeric(entry: Any) -> Array:
    array = np.asarray(entry.float() if str(getattr(entry, "dtype", "")) == "torch.bfloat16" else entry)
    if array.dtype.kind in "OSU":
        raise TypeError(f"a {type(entry).__name__} holds no numbers")
    return array


def _cast(array: Array, dtype: np.dtype[Any]) -> Array:
    if array.dtype.kind == "c" and dtype.kind not in "cb" and np.any(np.abs(array.imag) > 0):
        raise TypeError(f"{dtype} cannot hold its imaginary parts")
    return array.astype(dtype, copy=False)


def _described(error: BaseException, file: str) -> str:
    lines = [frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == file]
    return f"{type(error).__name__}: {error}" + (f" (at {file}:{lines[-1]})" if lines else "")
