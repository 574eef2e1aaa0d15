"""Matches the arguments of a Python call with an operator's definition."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from opsrepo.api.arrays import Array, Nz, Spec, as_array, is_tensor, is_torch_tensor, known_dtype, numpy_type
from opsrepo.model.attributes import attribute_value
from opsrepo.model.definition import OperatorDefinition, Parameter
from opsrepo.model.dtype import DType
from opsrepo.model.errors import UsageError, did_you_mean
from opsrepo.model.tensor import TensorSpec
from opsrepo.runtime import fractals

_LISTED_COLUMNS = 24
_FIRST_CHOICES = {"b": ("bool",), "i": ("int64", "int32", "float32"), "f": ("float32",), "c": ("complex64",)}
"""For plain Python numbers, by their NumPy kind, when no array decides the dtype."""


@dataclass(frozen=True)
class Given:
    """One tensor of a call."""

    shape: tuple[int, ...]
    dtype: DType | None
    """None for plain Python numbers, and for a Spec that has none."""
    array: Array | None = None
    wants_nz: bool = False
    tensor: Any = None
    """The PyTorch tensor that an output's array is a view of."""

    def __str__(self) -> str:
        if self.dtype is None and self.array is not None:
            return np.array2string(self.array.squeeze(), threshold=4)
        return str(self.dtype or "any dtype") + "/FRACTAL_NZ" * self.wants_nz

    def fits(self, dtype: DType) -> bool:
        if self.dtype is not None or self.array is None:
            return self.dtype in (None, dtype)
        target = numpy_type(dtype)
        if target is None:
            return False
        if self.array.dtype.kind == "c":
            return target.kind == "c"
        with np.errstate(all="ignore"):
            converted = self.array.astype(target)
            if target.kind in "iub":
                return bool(np.all(converted == self.array))
            return bool(np.all(np.isfinite(converted) == np.isfinite(self.array)))

    def suits(self, parameter: Parameter, column: int) -> bool:
        return self.fits(parameter.dtypes[column]) and (not self.wants_nz or fractals.is_nz(parameter.formats[column]))

    def is_laid_out(self, parameter: Parameter, column: int) -> bool:
        """Whether it is given in fractals already."""
        in_fractals = len(self.shape) >= 4 and self.shape[-2] == 16 and not self.wants_nz
        return in_fractals and fractals.is_nz(parameter.formats[column])

    def spec(self, parameter: Parameter, column: int) -> TensorSpec:
        return TensorSpec(parameter.dtypes[column], self.shape, parameter.formats[column])


def signature(definition: OperatorDefinition) -> str:
    """AddCustom(x1, x2, *, alpha=1.0) -> y"""

    def tensor(parameter: Parameter) -> str:
        name = parameter.name
        return {"required": name, "optional": f"{name}=None", "dynamic": f"[{name}, ...]"}[parameter.presence]

    attributes = [a.name if a.required else f"{a.name}={a.default!r}" for a in definition.attributes]
    words = [*map(tensor, definition.inputs), *(["*", *attributes] if attributes else [])]
    return f"{definition.type}({', '.join(words)}) -> {', '.join(output.name for output in definition.outputs)}"


def bind(
    definition: OperatorDefinition, positional: Sequence[Any], keywords: Mapping[str, Any]
) -> tuple[list[Any], list[Any]]:
    """The value for each input, and for each attribute."""

    def wrong(problem: str) -> UsageError:
        return UsageError(f"{problem} It is called as {signature(definition)}.")

    names = [parameter.name for parameter in definition.inputs]
    if len(positional) > len(names):
        raise wrong(f"{definition.type} takes {len(names)} input{'s' * (len(names) != 1)}, but got {len(positional)}.")
    values = dict(zip(names, positional, strict=False))
    known = [*names, *(attribute.name for attribute in definition.attributes)]
    for name, value in keywords.items():
        if name not in known:
            raise wrong(f"{definition.type} has no input or attribute '{name}'.{did_you_mean(name, known)}")
        if name in values:
            raise wrong(f"'{name}' is given twice.")
        values[name] = value
    needed = [p.name for p in definition.inputs if p.presence != "optional"]
    needed += [a.name for a in definition.attributes if a.required and a.default is None]
    if missing := [name for name in needed if values.get(name) is None]:
        raise wrong(f"{definition.type} needs {', '.join(map(repr, missing))}.")
    attributes = [attribute_value(definition, each, values.get(each.name)) for each in definition.attributes]
    return [values.get(name) for name in names], attributes


def given_input(parameter: Parameter, value: Any) -> list[Given]:
    if value is None:
        return []
    if parameter.presence == "dynamic" and parameter.passed_as == "tensor":
        if not isinstance(value, list | tuple) or not value:
            raise UsageError(f"'{parameter.name}' is a list of tensors. Pass a list that holds at least one.")
        return [_given(member, f"{parameter.name}[{index}]") for index, member in enumerate(value)]
    given = _given(value, parameter.name)
    if parameter.passed_as == "scalar" and np.prod(given.shape) != 1:
        raise UsageError(f"'{parameter.name}' is a scalar, but got shape {list(given.shape)}.")
    # As in an aclnn call, a scalar has one dimension, and To() converts it whatever its own dtype.
    is_number = given.dtype is None and given.array is not None and not given.shape
    shape = (1,) if parameter.passed_as == "scalar" or is_number else given.shape
    array = None if given.array is None else given.array.reshape(shape)
    return [Given(shape, None if parameter.converted_to and array is not None else given.dtype, array, given.wants_nz)]


def _given(value: Any, name: str) -> Given:
    if isinstance(value, Nz):
        return replace(_given(value.matrices, name), wants_nz=True)
    if isinstance(value, Spec):
        return Given(value.shape, value.dtype)
    if is_tensor(value):
        array = as_array(value, name)
        return Given(array.shape, known_dtype(array.dtype), array)
    try:
        array = np.asarray(value)
    except ValueError:
        array = np.asarray(None)
    if array.dtype.kind not in "biufc":
        raise UsageError(f"'{name}' must be an array, a DLPack tensor or numbers, but is a {type(value).__name__}.")
    return Given(array.shape, None, array)


def given_outputs(definition: OperatorDefinition, out: Any) -> list[list[Given]]:
    """`out` has one entry for each output, or is the only output's entry."""
    count = len(definition.outputs)
    entries = [out] if count == 1 else out
    if not isinstance(entries, list | tuple) or len(entries) != count:
        raise UsageError(f"out= needs one entry for each of the {count} outputs of {signature(definition)}.")
    outputs = []
    for parameter, entry in zip(definition.outputs, entries, strict=True):
        if entry is None and parameter.presence != "optional":
            raise UsageError(f"out= has None for '{parameter.name}', which is not optional.")
        members = entry if parameter.presence == "dynamic" and isinstance(entry, list) else [entry]
        outputs.append([_given_output(member, parameter.name) for member in members if member is not None])
    return outputs


def _given_output(entry: Any, name: str) -> Given:
    if isinstance(entry, Nz):
        return replace(_given_output(entry.matrices, name), wants_nz=True)
    if isinstance(entry, tuple) and len(entry) == 1 and (is_tensor(entry[0]) or isinstance(entry[0], Spec)):
        (entry,) = entry
    if not is_tensor(entry) or isinstance(entry, np.integer):
        spec = entry if isinstance(entry, Spec) else Spec(entry)
        return Given(spec.shape, spec.dtype)
    given = _given(entry, name)
    if given.array is not None and not given.array.flags.writeable:
        raise UsageError(f"the array given for the output '{name}' is read-only.")
    if not is_torch_tensor(entry):
        return given
    if entry.requires_grad or entry.is_conj() or entry.is_neg():
        raise UsageError(
            f"the tensor given for the output '{name}' needs a gradient, or is a lazy conjugate. Pass a plain one."
        )
    return replace(given, tensor=entry)


def fitting_columns(definition: OperatorDefinition, given: Sequence[Sequence[Given]]) -> list[int]:
    """`given` is the inputs, then any outputs. The columns that plain numbers suit best come first."""
    tensors = [(p, each) for p, members in zip(definition.parameters, given, strict=False) for each in members]
    columns = [c for c in range(definition.column_count) if all(each.suits(p, c) for p, each in tensors)]
    if not columns:
        offered = ", ".join(f"{parameter.name}={each}" for parameter, each in tensors)
        raise UsageError(f"{definition.type} does not take {offered}. It takes:{column_listing(definition)}")

    plain = [(p, each.array.dtype.kind) for p, each in tensors if each.dtype is None and each.array is not None]
    any_float = any(kind == "f" for _, kind in plain)

    def distance(column: int) -> tuple[int, int]:
        choices = (("float32",) if any_float else _FIRST_CHOICES.get(kind, ()) for _, kind in plain)
        names = (parameter.dtypes[column].name for parameter, _ in plain)
        unusual = sum(first.index(name) if name in first else 9 for name, first in zip(names, choices, strict=True))
        return unusual, sum(parameter.formats[column] != "ND" for parameter in definition.parameters)

    best = min(map(distance, columns))
    return [column for column in columns if distance(column) == best]


def column_listing(definition: OperatorDefinition) -> str:
    accepted = list(dict.fromkeys(map(definition.describe_column, range(definition.column_count))))
    if len(accepted) > _LISTED_COLUMNS:
        accepted[_LISTED_COLUMNS:] = [f"and {len(accepted) - _LISTED_COLUMNS} more"]
    return "".join(f"\n    {column}" for column in accepted)
