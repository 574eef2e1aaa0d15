"""Turns a dtype column and a shape into a case that the operator can take."""

import itertools
import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal

import numpy as np

from opsrepo.api.arrays import array_type, numpy_type
from opsrepo.api.built import BuiltOperator
from opsrepo.model.formats import PLAIN_FORMATS
from opsrepo.model.tensor import TensorSpec
from opsrepo.runtime.direct_call import Answer, OperatorCall
from opsrepo.verify.cases.case import Case
from opsrepo.verify.cases.reference import Reference, ReferenceFault
from opsrepo.verify.cases.values import Values, limits, special_values
from opsrepo.verify.search import roles, spelling
from opsrepo.verify.search.roles import FromShape, Role
from opsrepo.verify.search.spelling import Shape

Data = Literal["ordinary", "wide", "special"]
Range = tuple[float, float]

_FLOAT_RANGES = ((-4, 4), (0.1, 4), (-0.9, 0.9), (0.1, 0.9), (1.1, 4))
_SIGNED_RANGE = (-100, 100)
_WHOLE_RANGES = (_SIGNED_RANGE, (1, 100), (1, 4), None)
"""Tried in turn until the reference gives only finite values. None stands for valid indices."""
_WIDEST_FLOAT = 1024
_ROOMY_SHAPE = (8, 2048)
_TRIAL_SHAPES = (
    (64,),
    (8, 16),
    (16, 16),
    (2, 8, 16),
    (2, 4, 8, 16),
    (2048,),
    (8, 2048),
    (2, 2, 4, 8, 16),
    (1,),
    (2, 2),
)
_MAX_CANDIDATES = 60


@dataclass(frozen=True)
class Choice:
    """All that varies between the cases of one run."""

    column: int
    shape: Shape
    """Of the main tensors: the inputs that hold the data, or the output if there are none."""
    shapes: Mapping[str, tuple[Shape, ...]] = field(default_factory=dict)
    """Of the tensors that differ, by name."""
    attributes: Mapping[str, Any] = field(default_factory=dict)
    data: Data = "ordinary"
    reason: str = field(default="", compare=False)
    speculative: bool = field(default=False, compare=False)

    @property
    def size(self) -> int:
        return math.prod(self.shape)


@dataclass(frozen=True)
class Habits:
    """What was learned about calling one column."""

    roles: tuple[Role, ...]
    attributes: tuple[Any, ...]
    shape: Shape
    """One that it accepts, if any was found."""
    float_range: Range = _FLOAT_RANGES[0]
    whole_range: Range | None = _SIGNED_RANGE
    divides: bool = False


@dataclass
class CaseMaker:
    operator: BuiltOperator
    reference: Reference | None = None
    seed: int = 0
    shapes: Mapping[str, tuple[Shape, ...]] = field(default_factory=dict)
    """The user's, for every case. So are `attributes` and `ranges`."""
    attributes: Mapping[str, Any] = field(default_factory=dict)
    ranges: Mapping[str, Range] = field(default_factory=dict)
    known_shape: Shape | None = None
    """To learn from if the operator accepts none of the usual shapes."""
    _habits: dict[int, Habits] = field(default_factory=dict, init=False)

    def unusable(self, column: int) -> str | None:
        """Why no case can be made for a column."""
        for parameter in self.operator.definition.parameters:
            if numpy_type(parameter.dtypes[column]) is None:
                return f"NumPy cannot hold {parameter.dtypes[column]}"
            if parameter.formats[column] not in PLAIN_FORMATS:
                return f"shapes in the format {parameter.formats[column]} are not generated"
        return None

    def habits(self, column: int) -> Habits:
        if column not in self._habits:
            self._habits[column] = self._learn(column)
        return self._habits[column]

    def roomy_shape(self, column: int) -> tuple[int, ...]:
        """That of the tutorials, whose tilings accept sizes that their kernels cannot split; else any accepted."""
        return _ROOMY_SHAPE if self.probe([Choice(column, _ROOMY_SHAPE)])[0].tiling else self.habits(column).shape

    def case(self, choice: Choice) -> Case:
        return self._case(choice, self.habits(choice.column))

    def probe(self, choices: Sequence[Choice], infer: bool = True, checked: bool = False) -> list[Answer]:
        return self._probe([self.case(choice) for choice in choices], infer, checked)

    def _probe(self, cases: Sequence[Case], infer: bool = True, checked: bool = False) -> list[Answer]:
        calls = [case.host_call(self.operator.value_inputs) for case in cases]
        answers = self.operator.probe(calls, infer=infer and not any(c.outputs_known for c in cases), checked=checked)
        self.operator.device.take_printed()
        return answers

    def _case(self, choice: Choice, habits: Habits) -> Case:
        definition, column = self.operator.definition, choice.column
        shapes = {**self.shapes, **choice.shapes}
        inputs, values = [], []
        for index, (parameter, role) in enumerate(zip(definition.inputs, habits.roles, strict=True)):
            count = roles.LIST_LENGTH if parameter.presence == "dynamic" and parameter.passed_as == "tensor" else 1
            members = shapes.get(parameter.name, (roles.shape_for(role, choice.shape),) * count)
            inputs.append([_spec(parameter.dtypes[column], shape, parameter.formats[column]) for shape in members])
            values.append([self._values(index, choice, habits)] * len(members))
        by_name = {parameter.name: members for parameter, members in zip(definition.inputs, inputs, strict=True)}
        outputs = []
        for parameter in definition.outputs:
            members = shapes.get(
                parameter.name, (choice.shape,) * (roles.LIST_LENGTH if parameter.presence == "dynamic" else 1)
            )
            guessed = [_spec(parameter.dtypes[column], shape, parameter.formats[column]) for shape in members]
            outputs.append(by_name.get(parameter.name, guessed))
        given = {**self.attributes, **choice.attributes}
        attributes = [
            given.get(attribute.name, value.value(attribute, choice.shape) if isinstance(value, FromShape) else value)
            for attribute, value in zip(definition.attributes, habits.attributes, strict=True)
        ]
        known = all(parameter.name in shapes or parameter.name in by_name for parameter in definition.outputs)
        speculative = choice.speculative or choice.data != "ordinary"
        return Case(
            self.name(choice), OperatorCall(column, inputs, outputs, attributes), values, self.seed, known, speculative
        )

    def name(self, choice: Choice) -> str:
        words = [
            spelling.column_text(self.operator.definition, choice.column) if choice.reason else "",
            str(list(choice.shape)),
        ]
        words += [f"{name}={spelling.members_text(members)}" for name, members in choice.shapes.items()]
        words += [f"{name}={spelling.attribute_text(value)}" for name, value in choice.attributes.items()]
        return " ".join([*words, *([f"{choice.data} values"] if choice.data != "ordinary" else [])]).strip()

    def _values(self, index: int, choice: Choice, habits: Habits) -> Values:
        parameter, role = self.operator.definition.inputs[index], habits.roles[index]
        dtype = parameter.dtypes[choice.column]
        if parameter.name in self.ranges:
            return Values(*self.ranges[parameter.name])
        if (elements := roles.elements_for(role, choice.shape, dtype, self.seed)) is not None:
            return Values(exact=elements)
        if "" in self.ranges:
            return Values(*self.ranges[""])
        kind = array_type(dtype)
        if kind.kind not in "iu":
            ordinary, unrestricted = Values(*habits.float_range), habits.float_range in _FLOAT_RANGES[:2]
            wide = (
                Values(habits.float_range[0], _WIDEST_FLOAT, "wide") if unrestricted and kind.kind != "b" else ordinary
            )
        elif index and (self.reference is None or habits.whole_range is None):
            # It may be an index or a divisor, and nothing says which values are legal.
            return Values(1, 1) if self.reference is None else Values(0, max(min(choice.shape, default=1) - 1, 0))
        else:
            low, high = habits.whole_range or _SIGNED_RANGE
            ordinary = Values(low, high, nonzero=True)
            if habits.whole_range != _SIGNED_RANGE:
                return ordinary
            least, most = limits(kind)
            wide = Values(least // 2, most // 2, nonzero=True)
        if role != "full" or choice.data != "special":
            return wide if role == "full" and choice.data == "wide" else ordinary
        planted = tuple(
            v for v in special_values(kind) if not (habits.divides and index and kind.kind in "iu" and v <= 0)
        )
        # The first two inputs meet in every pair of special values.
        repeat = len(special_values(kind)) ** (habits.roles[:index].count("full") % 2)
        rounds = len(special_values(kind)) if repeat == 1 and habits.roles.count("full") > 1 else 1
        return replace(ordinary, planted=planted, repeat=repeat, rounds=rounds)

    def _learn(self, column: int) -> Habits:
        definition = self.operator.definition
        shapes = (*_TRIAL_SHAPES, *([] if self.known_shape is None else [self.known_shape]))
        every_role = itertools.islice(
            roles.candidate_roles(definition, column, self.operator.value_inputs), _MAX_CANDIDATES
        )
        every_attribute = list(itertools.islice(roles.candidate_attributes(definition), _MAX_CANDIDATES))
        candidates = sorted(
            itertools.product(enumerate(every_role), enumerate(every_attribute)),
            key=lambda pair: pair[0][0] + pair[1][0],
        )[:_MAX_CANDIDATES]
        fallback = None
        for (_, parts), (_, attributes) in candidates:
            tried = [Habits(parts, attributes, shape) for shape in shapes]
            answers = self._probe([self._case(Choice(column, each.shape), each) for each in tried])
            for habits, answer in zip(tried, answers, strict=True):
                if answer.tiling is not None:
                    fallback = fallback or habits
                    if suited := self._suited(column, habits, answer):
                        return suited
        return fallback or Habits(candidates[0][0][1], candidates[0][1][1], shapes[0])

    def _suited(self, column: int, habits: Habits, answer: Answer) -> Habits | None:
        """With the ranges that the reference needs; None if the roles do not give outputs of the right shapes."""
        inferred = [spec.size for members in answer.call.outputs for spec in members]
        sized_by_values = "full" not in habits.roles
        if sized_by_values and answer.inferred and inferred[:1] != [math.prod(habits.shape)]:
            return None
        if self.reference is None:
            return habits
        usable = None
        for tried in self._with_each_range(column, habits):
            try:
                expected = self._expected(Choice(column, habits.shape), tried, answer)
            except ReferenceFault:
                continue
            sizes = [array.size for array in expected]
            if sizes != inferred and (answer.inferred or sized_by_values):
                return None
            usable = usable or tried
            if all(np.isfinite(array).all() for array in expected):
                usable = tried
                break
        return usable and replace(usable, divides=self._divides(column, usable, answer))

    def _with_each_range(self, column: int, habits: Habits) -> Iterator[Habits]:
        whole = [array_type(each.dtypes[column]).kind in "iu" for each in self.operator.definition.inputs]
        for whole_range in _WHOLE_RANGES[: None if any(whole) else 1]:
            for float_range in _FLOAT_RANGES[: 1 if all(whole) else None]:
                yield replace(habits, float_range=float_range, whole_range=whole_range)

    def _divides(self, column: int, habits: Habits, answer: Answer) -> bool:
        """An integer divided by zero has no right answer."""
        try:
            self._expected(Choice(column, habits.shape, data="special"), habits, answer, strict=True)
        except ReferenceFault:
            return True
        return False

    def _expected(self, choice: Choice, habits: Habits, answer: Answer, strict: bool = False) -> list[Any]:
        assert self.reference is not None
        case = self._case(choice, habits)
        inputs = self.reference.adjusted(self.operator, answer.call, case.inputs(), case.name)
        return [
            a for each in self.reference.expected(self.operator, answer.call, inputs, case.name, strict) for a in each
        ]


def _spec(dtype: Any, shape: Shape, layout: str) -> TensorSpec:
    """A format that names its axes needs that many."""
    missing = 0 if layout == "ND" else len(layout) - len(shape)
    return TensorSpec(dtype, (1,) * missing + shape, layout)


def case_for(operator: BuiltOperator, shapes: Sequence[str] = (), dtype: str | None = None, seed: int = 0) -> Case:
    """One case from the texts of --shape and --dtype. Without them: the first column, and a shape that it accepts."""
    main, named = spelling.parse_shapes(operator.definition, shapes)
    maker = CaseMaker(operator, seed=seed, shapes=named, known_shape=main)
    column = spelling.select_columns(operator.definition, dtype)[0]
    shape = main if main is not None else maker.habits(column).shape if named else maker.roomy_shape(column)
    return maker.case(Choice(column, shape, reason="asked for"))
