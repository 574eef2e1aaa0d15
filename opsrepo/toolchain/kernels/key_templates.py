"""Turns a scanned ASCENDC_TPL_ARGS_DECL and ASCENDC_TPL_SEL into the kernel instances of one column."""

from collections.abc import Mapping
from dataclasses import replace
from typing import cast

from opsrepo.model.definition import OperatorDefinition
from opsrepo.model.dtype import DTYPE_BY_CODE
from opsrepo.model.errors import did_you_mean
from opsrepo.model.formats import FORMAT_CODES
from opsrepo.model.kernel import Instance, Place
from opsrepo.model.tiling_key import KERNEL_TYPES, KEY_BITS, Field, FieldKind, KeyLayout, Selection, Values
from opsrepo.toolchain.kernels.scan import Clause, Group, source_error

MAX_INSTANCES = 4096
_RANGE, _LIST, _MIX = range(3)
_FIRST_INPUT = 100_000_000
_FIRST_OUTPUT = 900_000_000
_GROUP_SETTINGS = ("group_kernel_type", "deterministic", "tiling_struct")


class KeyTemplate:
    def __init__(
        self, declaration: Group, numbers: Mapping[str, int], definition: OperatorDefinition, column: int
    ) -> None:
        self._numbers = numbers
        self._definition = definition
        self._column = column
        self._followed: dict[str, int] = {}
        """For a field tied to a tensor by ASCENDC_TPL_INPUT or ASCENDC_TPL_OUTPUT, its value in this column."""
        self.layout = KeyLayout(tuple(map(self._field, declaration.clauses)))
        names = [field.name for field in self.layout.fields]
        for index, clause in enumerate(declaration.clauses):
            if clause.name in names[:index]:
                raise source_error(clause.place, f"'{clause.name}' is declared twice. Rename one of the fields.")
        if self.layout.bits > KEY_BITS:
            raise source_error(
                declaration.place,
                f"these fields take {self.layout.bits} bits, and a tiling key has {KEY_BITS}. Narrow or remove some: "
                "a UINT field needs only enough bits to count its values.",
            )

    def instances(self, groups: list[Group]) -> list[Instance]:
        selections = [(group.place, self._selection(group)) for group in groups]
        count = sum(selection.count for _, selection in selections)
        if count > MAX_INSTANCES:
            raise source_error(
                max(selections, key=lambda pair: pair[1].count)[0],
                f"{count:,} kernel instances are selected, and opsrepo builds at most {MAX_INSTANCES:,} for one set "
                "of dtypes. Select only the combinations that tiling chooses, or pass such values in the tiling data.",
            )
        selected_at: dict[tuple[int, bool], Place] = {}
        instances: dict[int, Instance] = {}
        # A key may have a deterministic twin. The ordinary instance is the one that runs by default.
        for place, selection in sorted(selections, key=lambda pair: pair[1].deterministic):
            for arguments in selection if selection.count else ():
                key = self.layout.encode(arguments)
                if first := selected_at.get((key, selection.deterministic)):
                    raise source_error(
                        place,
                        f"key {key} ({self.layout.describe(key)}) is selected twice; the first time is at {first}. "
                        "Remove it from one of them.",
                    )
                selected_at[key, selection.deterministic] = place
                instances.setdefault(key, self._instance(place, key, arguments, selection))
        return [instances[key] for key in sorted(instances)]

    def _instance(self, place: Place, key: int, arguments: tuple[int, ...], selection: Selection) -> Instance:
        instance = Instance(key, (), selection.kernel_type, selection.tiling_struct)
        spelled = []
        for field, value in zip(self.layout.fields, arguments, strict=True):
            spelled.append(_kernel_dtype(place, value) if field.kind == "datatype" else _literal(value))
            if field.kind == "kernel_type":
                instance = replace(instance, kernel_type=_kernel_type(place, value))
        return replace(instance, template_arguments=tuple(spelled))

    def _field(self, clause: Clause) -> Field:
        bits, *numbers = (self._numbers[argument] for argument in clause.arguments)
        values = self._values(clause, numbers)
        if clause.kind != "uint" and (tied := [number for number in numbers if number >= _FIRST_INPUT]):
            self._followed[clause.name] = self._of_tensor(clause, tied[0])
            listed = [number for number in numbers if number < _FIRST_INPUT]
            values = Values.of(*listed) if listed else Values(((0, 2**bits - 1),))
        largest = values.count - 1 if clause.kind == "uint" else max(values)
        if largest.bit_length() > bits:
            raise source_error(
                clause.place,
                f"'{clause.name}' has {values.count:,} values, which need {largest.bit_length()} bits, and is "
                f"declared with {bits}. Widen it."
                if clause.kind == "uint"
                else f"'{clause.name}' cannot hold {largest}: a {clause.kind.upper()} field takes 0 to {2**bits - 1}. "
                "Renumber the value, or use ASCENDC_TPL_UINT_DECL.",
            )
        return Field(clause.name, cast(FieldKind, clause.kind), bits, values)

    def _values(self, clause: Clause, numbers: list[int]) -> Values:
        values = _uint_values(clause, numbers) if clause.kind == "uint" else Values.of(*numbers)
        if not values.count:
            raise source_error(clause.place, f"'{clause.name}' has no values. List at least one.")
        return values

    def _of_tensor(self, clause: Clause, number: int) -> int:
        side, tensors, index = "input", self._definition.inputs, number - _FIRST_INPUT
        if number >= _FIRST_OUTPUT:
            side, tensors, index = "output", self._definition.outputs, number - _FIRST_OUTPUT
        if index >= len(tensors):
            raise source_error(
                clause.place,
                f"'{clause.name}' follows {side} {index}, but {self._definition.type} has {len(tensors)} {side}(s). "
                "They are counted from 0.",
            )
        if clause.kind == "format":
            return FORMAT_CODES[tensors[index].formats[self._column]]
        return tensors[index].dtypes[self._column].code

    def _selection(self, group: Group) -> Selection:
        fields = {field.name: field for field in self.layout.fields}
        chosen: dict[str, Values] = {}
        settings = {clause.kind: clause for clause in group.clauses if clause.kind in _GROUP_SETTINGS}
        for clause in group.clauses:
            if clause.kind in _GROUP_SETTINGS:
                continue
            if clause.name not in fields:
                hint = did_you_mean(clause.name, fields) or f" The fields are {', '.join(fields)}."
                raise source_error(clause.place, f"ASCENDC_TPL_ARGS_DECL declares no field '{clause.name}'.{hint}")
            if clause.name in chosen:
                raise source_error(clause.place, f"'{clause.name}' is selected twice in one group. Merge the two.")
            chosen[clause.name] = self._selected_values(clause, fields[clause.name])
        if missing := [name for name in fields if name not in chosen]:
            raise source_error(
                group.place, f"this ASCENDC_TPL_ARGS_SEL selects nothing for {', '.join(missing)}. Name every field."
            )
        selection = Selection(tuple(chosen[name] for name in fields))
        if setting := settings.get("group_kernel_type"):
            selection = replace(selection, kernel_type=_kernel_type(setting.place, self._setting(setting)))
        if setting := settings.get("deterministic"):
            selection = replace(selection, deterministic=bool(self._setting(setting)))
        if setting := settings.get("tiling_struct"):
            selection = replace(selection, tiling_struct=", ".join(setting.arguments))
        return selection

    def _setting(self, clause: Clause) -> int:
        if len(clause.arguments) != 1:
            raise source_error(clause.place, "this setting takes one value. Write a group for each value.")
        return self._numbers[clause.arguments[0]]

    def _selected_values(self, clause: Clause, field: Field) -> Values:
        numbers = [self._numbers[argument] for argument in clause.arguments]
        if clause.kind != "uint":
            numbers = [self._of_tensor(clause, number) if number >= _FIRST_INPUT else number for number in numbers]
        values = self._values(clause, numbers)
        # A longer selection is refused as a whole, and may be too long to walk.
        for value in values if values.count <= MAX_INSTANCES else ():
            if field.values.index(value) is None:
                raise source_error(
                    clause.place,
                    f"{field.name}={value} is selected but not declared: ASCENDC_TPL_ARGS_DECL lists {field.values}. "
                    "Declare it there, or remove it here.",
                )
        if (followed := self._followed.get(field.name)) is not None:
            return Values.of() if values.index(followed) is None else Values.of(followed)
        return values


def _uint_values(clause: Clause, numbers: list[int]) -> Values:
    mode, *rest = numbers or [-1]
    if mode == _LIST:
        return Values.of(*rest)
    if mode not in (_RANGE, _MIX):
        raise source_error(
            clause.place,
            f"'{clause.name}' needs a mode first: ASCENDC_TPL_UI_LIST, ASCENDC_TPL_UI_RANGE or ASCENDC_TPL_UI_MIX.",
        )
    count, *rest = rest or [1]
    bounds, listed = rest[: 2 * count], rest[2 * count :]
    runs = tuple(zip(bounds[::2], bounds[1::2], strict=False))
    if len(runs) != count or (listed and mode == _RANGE) or any(low > high for low, high in runs):
        raise source_error(
            clause.place,
            f"the ranges of '{clause.name}' are malformed. Give their number, then the lowest and the highest value "
            "of each: ASCENDC_TPL_UI_RANGE, 2, 0, 2, 5, 7 means 0..2 and 5..7.",
        )
    return Values(runs + Values.of(*listed).runs)


def _literal(value: int) -> str:
    return f"{value}ULL" if value >= 2**31 else str(value)


def _kernel_dtype(place: Place, code: int) -> str:
    dtype = DTYPE_BY_CODE.get(code)
    if dtype is None or dtype.kernel_type is None:
        raise source_error(
            place,
            f"kernels have no type for dtype {dtype or code}. For numbers of your own, use ASCENDC_TPL_DTYPE_DECL.",
        )
    return dtype.kernel_type


def _kernel_type(place: Place, number: int) -> str:
    if number not in KERNEL_TYPES:
        raise source_error(place, f"{number} is not a kernel type. Use a constant such as ASCENDC_TPL_AIV_ONLY.")
    return KERNEL_TYPES[number]
