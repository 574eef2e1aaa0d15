"""The functions that say what an operator should compute."""

import functools
import importlib
import sys
import threading
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from opsrepo.api.arrays import Array, array_type
from opsrepo.api.built import Arrays
from opsrepo.model.definition import OperatorDefinition, Parameter
from opsrepo.model.errors import UsageError
from opsrepo.model.names import snake_case
from opsrepo.runtime.python_api.calls import OperatorCall
from opsrepo.verify.cases.calling import (
    COMPLEX32,
    Subject,
    arguments_of,
    attributes_of,
    both_sides,
    called,
    flattened,
    joined,
    numeric,
    one_or_list,
    rounded,
    seeded,
)
from opsrepo.verify.cases.case import Case
from opsrepo.verify.cases.compare import Tolerance
from opsrepo.verify.cases.golden_file import Judging, own_golden_file, read_golden
from opsrepo.verify.cases.user_code import Function, ReferenceFault, described, function_in, parameters_of, takes
from opsrepo.verify.formulas import matching

_running_users_code = threading.RLock()
"""Cases may be judged in several threads, and a reference need not expect that."""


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
    judging: Judging = field(default_factory=Judging)

    def takes(self, attribute: str) -> bool:
        return takes(self.function, attribute)

    def inputs_for(self, operator: Subject, call: OperatorCall, case: Case) -> Arrays:
        inputs = case.inputs()
        if self.input_function is None:
            return inputs
        ranges = ([(each.low, each.high) for each in members] for members in case.values)
        more = {"input_ranges": list(map(one_or_list, operator.definition.inputs, ranges))}
        with self._blamed("its input function raised"), seeded(case.seed):
            returned = called(self.input_function, operator, call, inputs, case.name, more)
            entries = returned if isinstance(returned, list | tuple) else [returned]
            arrays = [np.asarray(each) for each in flattened(entries) if each is not None]
            if len(arrays) != sum(map(len, inputs)):
                raise ValueError(f"it returned {len(arrays)} arrays for {sum(map(len, inputs))} inputs")
            return [
                [joined(arrays.pop(0), old.dtype).astype(old.dtype).reshape(old.shape) for old in each]
                for each in inputs
            ]

    def expected(
        self, operator: Subject, call: OperatorCall, inputs: Arrays, case_name: str = "", strict: bool = False
    ) -> list[list[Array]]:
        """In the outputs' dtypes, with whatever shapes it gave. With `strict`, dividing by zero is a fault."""
        # A reference may fill the same array in its next call, which another thread may make at once.
        with _running_users_code:
            return self._copied_results(operator, call, inputs, case_name, strict)

    def _copied_results(
        self, operator: Subject, call: OperatorCall, inputs: Arrays, case_name: str, strict: bool
    ) -> list[list[Array]]:
        with self._blamed("raised"), np.errstate(all="ignore", divide="raise" if strict else "ignore"):
            returned = self._evaluate(operator, call, inputs, case_name)
        wanted = [spec for members in call.outputs for spec in members]
        with self._blamed("returned an unusable result:"), np.errstate(all="ignore"):
            entries = list(flattened(returned if isinstance(returned, list | tuple) else [returned]))
            if len(wanted) == 1 and isinstance(returned, list) and all(map(np.isscalar, returned)):
                entries = [returned]
            if len(entries) > len(wanted) and len(entries) == len(call.outputs):
                entries = [entry for entry, members in zip(entries, call.outputs, strict=True) if members]
            arrays = [numeric(entry) for entry in entries if entry is not None]
            if len(arrays) == len(wanted):
                return [[rounded(arrays.pop(0), array_type(s.dtype)) for s in each] for each in call.outputs]
        raise self.fault(f"returned {len(arrays)} arrays, but {operator.definition.type} has {len(wanted)} here")

    def rearranged(self, operator: Subject, actual: Arrays, expected: Arrays) -> tuple[Arrays, Arrays]:
        """Both sides as the reference wants them compared, such as sorted."""
        if self.judging.pre_compare is None:
            return actual, expected
        given = both_sides(operator, actual, expected)
        with self._blamed("its pre_compare raised"):
            returned = self.judging.pre_compare(*given)
            arrays = [
                np.asarray(each) for each in flattened(given if returned is None else returned) if each is not None
            ]
            if len(arrays) != (count := 2 * sum(map(len, actual))):
                raise ValueError(f"it returned {len(arrays)} arrays for {count}")
            ours, theirs = (
                [[joined(arrays.pop(0), old.dtype) for old in each] for each in side] for side in (actual, expected)
            )
            return ours, [
                [rounded(array, like.dtype) for array, like in zip(*pair, strict=True)]
                for pair in zip(theirs, ours, strict=True)
            ]

    def objections(self, operator: Subject, actual: Arrays, expected: Arrays) -> list[str] | None:
        """What the reference's own `compare` finds wrong. None if it has no such function."""
        if self.judging.compare is None:
            return None
        with self._blamed("its compare raised"):
            returned = self.judging.compare(*both_sides(operator, actual, expected))
            verdicts = [returned] if isinstance(returned, Mapping) else list(returned)
            if not verdicts:
                raise ValueError("it returned no verdict")
            reasons = (each.get("error_info") or "no reason is given" for each in verdicts if not each["pass"])
            return [f"the reference's compare function fails the result: {reason}" for reason in reasons]

    def tolerance(self, dtype: str) -> Tolerance | None:
        share = self.judging.quantised.get(dtype)
        return None if share is None else Tolerance(atol=1, outliers=share)

    def fault(self, problem: str) -> ReferenceFault:
        return ReferenceFault(f"the reference {self.name} {problem}")

    def _evaluate(self, operator: Subject, call: OperatorCall, inputs: Arrays, case_name: str) -> Any:
        return called(self.function, operator, call, inputs, case_name)

    @contextmanager
    def _blamed(self, verb: str) -> Iterator[None]:
        try:
            with _running_users_code, warnings.catch_warnings():
                warnings.simplefilter("ignore")
                yield
        except (Exception, SystemExit) as error:
            file = getattr(getattr(self.function, "__code__", None), "co_filename", "")
            raise self.fault(f"{verb} {described(error, file)}") from None


class LibraryReference(Reference):
    """A function such as numpy.sinh. It computes 16-bit floats in float32, and gets only the attributes it names."""

    def takes(self, attribute: str) -> bool:
        return attribute in self._named

    @functools.cached_property
    def _named(self) -> set[str]:
        return set() if isinstance(self.function, np.ufunc) else set(parameters_of(self.function))

    def _evaluate(self, operator: Subject, call: OperatorCall, inputs: Arrays, case_name: str) -> Any:
        def convert(parameter: Parameter, array: Array) -> Any:
            array = array.astype(np.float32 if array.dtype.kind in "fV" and array.itemsize < 4 else array.dtype)
            array = array.astype(np.complex64) if array.dtype.name == COMPLEX32 else array
            array = array.reshape(()) if parameter.passed_as == "scalar" else array
            return sys.modules["torch"].from_numpy(array) if self.name.startswith("torch") else array

        definition = operator.definition
        arguments = [each for each in arguments_of(definition, inputs, convert) if each is not None]
        if isinstance(self.function, np.ufunc) and self.function.nin != len(arguments):
            # It would take the surplus input for its output.
            raise TypeError(f"it takes {self.function.nin} inputs, but {definition.type} has {len(arguments)}")
        return self.function(*arguments, **{n: v for n, v in attributes_of(definition, call).items() if self.takes(n)})


class FormulaReference(Reference):
    """One of the formulas that ship with opsrepo."""

    def takes(self, attribute: str) -> bool:
        return matching.keyword(attribute) in parameters_of(self.function)

    def _evaluate(self, operator: Subject, call: OperatorCall, inputs: Arrays, case_name: str) -> Any:
        arguments = arguments_of(operator.definition, inputs, lambda _, array: matching.widened(array))
        return matching.evaluate(self.function, arguments, attributes_of(operator.definition, call), call)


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
        golden = own_golden_file(source.folder)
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
        raise ReferenceFault(f"the reference {text} cannot be imported: {described(error, '')}") from None
    return LibraryReference(text, function_in(module, function, place))


def split_reference(text: str) -> tuple[str, str]:
    """The module or file, and the function, which a file need not name."""
    place, _, function = (text, "", "") if text.lower().endswith(".py") else text.rpartition(":")
    return place, function


def _from_file(operator: Subject, path: Path, function: str) -> Reference:
    source, op_type = operator.source, operator.definition.type
    golden = read_golden(path, (source.name, snake_case(op_type), op_type), function)
    shown = path.relative_to(source.root) if path.is_relative_to(source.root) else path
    return Reference(f"{shown}:{golden.name}", golden.function, golden.input_function, path, golden.judging)
