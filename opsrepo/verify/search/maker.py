"""Turns a dtype column and a shape into a case that the operator can take."""

import contextlib
import itertools
import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from opsrepo.api.arrays import array_type, numpy_type
from opsrepo.api.built import BuiltOperator
from opsrepo.model.formats import PLAIN_FORMATS
from opsrepo.model.tensor import TensorSpec
from opsrepo.runtime import fractals
from opsrepo.runtime.python_api.calls import Answer, OperatorCall
from opsrepo.shapes.named import NamedShapes, Point, Shape
from opsrepo.shapes.writing import value_text
from opsrepo.verify.cases.case import Case
from opsrepo.verify.cases.reference import Reference
from opsrepo.verify.cases.user_code import ReferenceFault
from opsrepo.verify.cases.values import Values, limits, special_values
from opsrepo.verify.search import roles, spelling
from opsrepo.verify.search.choice import Choice
from opsrepo.verify.search.products import Product, factor_values, find_product
from opsrepo.verify.search.request import Range, Request
from opsrepo.verify.search.roles import FromShape, Role

Shapes = Mapping[str, tuple[Shape, ...]]

_FLOAT_RANGES = ((-4, 4), (0.1, 4), (-0.9, 0.9), (0.1, 0.9), (1.1, 4))
_SIGNED_RANGE = (-100, 100)
_WHOLE_RANGES = (_SIGNED_RANGE, (1, 100), (1, 4), None)
"""Tried in turn until the reference gives only finite values. None stands for valid indices."""
_WIDEST_FLOAT = 1024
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
_MAX_CONSULTED_BYTES = 1 << 26
_MAX_VALUE_BYTES = 1 << 20


@dataclass(frozen=True)
class Habits:
    """What was learned about calling one column."""

    roles: tuple[Role, ...]
    attributes: tuple[Any, ...]
    shape: Point
    """One that it accepts, if any was found."""
    is_accepted: bool = False
    """By its host code, and by the reference."""
    suits_reference: bool = True
    """Whether values were found for which the reference is finite."""
    invented: str = ""
    """What had to be made up."""
    float_range: Range = _FLOAT_RANGES[0]
    whole_range: Range | None = _SIGNED_RANGE
    divides: bool = False
    product: Product | None = None


@dataclass
class CaseMaker:
    operator: BuiltOperator
    reference: Reference | None = None
    seed: int = 0
    request: Request = field(default_factory=Request)
    _habits: dict[tuple[int, NamedShapes | None], Habits] = field(default_factory=dict, init=False)

    def unusable(self, column: int) -> str | None:
        """Why no case can be made for a column."""
        for parameter in self.operator.definition.parameters:
            if numpy_type(parameter.dtypes[column]) is None:
                return f"NumPy cannot hold {parameter.dtypes[column]}"
            if parameter.formats[column] not in PLAIN_FORMATS and not fractals.is_nz(parameter.formats[column]):
                return f"shapes in the format {parameter.formats[column]} are not generated"
        return None

    def habits(self, column: int, named: NamedShapes | None = None, tries: int | None = None) -> Habits:
        """For what `named` leaves open. `tries` limits the search, for a guess that is likely to be refused."""
        if (column, named) not in self._habits:
            habits = self._learn(column, named, tries or _MAX_CANDIDATES)
            if tries and not habits.is_accepted:
                return habits
            self._habits[column, named] = habits
        return self._habits[column, named]

    def usual(self, column: int, named: NamedShapes | None = None) -> Choice:
        return Choice(column, self.habits(column, named).shape, reason="a shape that it accepts", named=named)

    def searched(self, named: NamedShapes | None) -> NamedShapes | None:
        """With the names fixed that the user's fixed shapes decide."""
        fixed = {
            name: members
            for name, members in self.request.shapes.items()
            if any(math.prod(each) > 1 for each in members)
        }
        extents = named.match(fixed) if named and not named.is_plain else None
        return named.pinned(extents) if named and extents else named

    def trial_points(self, named: NamedShapes | None) -> list[Point]:
        if named and not named.is_plain:
            return named.trial_points()
        last = self.request.shape if named is None or named.hint is None else named.hint
        return list(dict.fromkeys([*_TRIAL_SHAPES, *([] if last is None else [last])]))

    def case(self, choice: Choice) -> Case:
        return self._case(choice, self.habits(choice.column, choice.named), self.request.shapes)

    def probe(
        self, choices: Sequence[Choice], infer: bool = True, checked: bool = False, tile: bool = True
    ) -> list[Answer]:
        return self._probe([self.case(choice) for choice in choices], infer, checked, tile)

    def _probe(
        self, cases: Sequence[Case], infer: bool = True, checked: bool = False, tile: bool = True
    ) -> list[Answer]:
        by_value = self.operator.value_inputs
        calls = {at: case.host_call(by_value) for at, case in enumerate(cases) if self.fits_host_code(case)}
        infer = infer and not any(case.outputs_known for case in cases)
        answered = self.operator.probe([*calls.values()], infer=infer, tile=tile, checked=checked) if calls else []
        self.operator.device.take_printed()
        answers = dict(zip(calls, answered, strict=True))
        too_large = "an input whose elements host code reads is too large to make"
        return [answers.get(at) or Answer(case.call, refusal=too_large) for at, case in enumerate(cases)]

    def fits_host_code(self, case: Case) -> bool:
        specs = (spec for at in self.operator.value_inputs for spec in case.call.inputs[at])
        return all(spec.nbytes <= _MAX_VALUE_BYTES for spec in specs)

    def _case(self, choice: Choice, habits: Habits, fixed: Shapes) -> Case:
        definition, column, main = self.operator.definition, choice.column, choice.main_shape
        shapes = self._shapes(choice, fixed)
        inputs, values = [], []
        for index, (parameter, role) in enumerate(zip(definition.inputs, habits.roles, strict=True)):
            count = roles.LIST_LENGTH if parameter.presence == "dynamic" and parameter.passed_as == "tensor" else 1
            members = shapes.get(parameter.name, (roles.shape_for(role, main),) * count)
            inputs.append([_spec(parameter.dtypes[column], shape, parameter.formats[column]) for shape in members])
            values.append(
                [self._stated_values(parameter.name, choice) or self._values(index, choice, habits)] * len(members)
            )
        by_name = {parameter.name: members for parameter, members in zip(definition.inputs, inputs, strict=True)}
        outputs = []
        for parameter in definition.outputs:
            members = shapes.get(
                parameter.name, (main,) * (roles.LIST_LENGTH if parameter.presence == "dynamic" else 1)
            )
            guessed = [_spec(parameter.dtypes[column], shape, parameter.formats[column]) for shape in members]
            outputs.append(by_name.get(parameter.name, guessed))
        stated = choice.named.attribute_values(choice.shape) if choice.named else {}
        given = {**stated, **self.request.attributes, **choice.attributes}
        attributes = [
            given.get(attribute.name, value.value(attribute, main) if isinstance(value, FromShape) else value)
            for attribute, value in zip(definition.attributes, habits.attributes, strict=True)
        ]
        is_declared = choice.named is not None and choice.named.origin == "declared"
        by_names = (
            shapes.keys() - {*fixed, *choice.shapes, *by_name} if is_declared and self.operator.infers_shapes else set()
        )
        declared = tuple(at for at, each in enumerate(definition.outputs) if each.name in by_names)
        return Case(
            self.name(choice),
            OperatorCall(column, inputs, outputs, attributes, choice.tiler_variant).with_plain_arrays(),
            values,
            self.seed,
            outputs_known=not declared and all(each.name in {*shapes, *by_name} for each in definition.outputs),
            declared_outputs=declared,
            speculative=choice.speculative or choice.data != "ordinary",
            may_be_illegal=_may_be_illegal(choice, habits),
            summed_terms=_terms(choice, habits),
        )

    def _shapes(self, choice: Choice, fixed: Shapes) -> Shapes:
        named, given = choice.named, {**fixed, **choice.shapes}
        stated = named.shapes(choice.shape) if named else {}
        if any(members and stated.get(name, members) != members for name, members in given.items()):
            stated = {each.name: stated[each.name] for each in self.operator.definition.inputs if each.name in stated}
        elements = {**(named.elements if named else {}), **self.request.elements}
        return {**{name: ((len(items),),) for name, items in elements.items()}, **stated, **given}

    def name(self, choice: Choice) -> str:
        definition, named, main = self.operator.definition, choice.named, choice.main_shape
        shapes, attributes = dict(choice.shapes), dict(choice.attributes)
        if named:
            stated = named.shapes(choice.shape)
            names = (each.name for each in definition.inputs if each.name in stated and each.name not in named.elements)
            shapes = {**{name: stated[name] for name in names if {*stated[name]} != {main}}, **shapes}
            attributes = {**named.attribute_values(choice.shape), **attributes}
        words = [spelling.column_text(definition, choice.column) if choice.reason else "", str(list(main))]
        words += [f"{name}={spelling.members_text(members)}" for name, members in shapes.items()]
        words += [f"{name}={value_text(value)}" for name, value in attributes.items()]
        words += [f"{choice.data} values"] * (choice.data != "ordinary")
        return " ".join([*words, *[f"tiler variant {choice.tiler_variant}"] * bool(choice.tiler_variant)]).strip()

    def _stated_values(self, name: str, choice: Choice) -> Values | None:
        request, named = self.request, choice.named
        if name in request.elements:
            return Values(exact=request.elements[name])
        if name in request.ranges:
            return Values(*request.ranges[name])
        if named and name in named.elements:
            return Values(exact=named.numbers(named.elements[name], choice.shape))
        if named and name in named.ranges:
            ends = named.numbers(named.ranges[name], choice.shape)
            return Values(ends[0], ends[-1])
        return None

    def _values(self, index: int, choice: Choice, habits: Habits) -> Values:
        parameter, role = self.operator.definition.inputs[index], habits.roles[index]
        dtype = parameter.dtypes[choice.column]
        if (elements := roles.elements_for(role, choice.main_shape, dtype, self.seed)) is not None:
            return Values(exact=elements)
        if "" in self.request.ranges:
            return Values(*self.request.ranges[""])
        kind = array_type(dtype)
        if kind.kind not in "iu":
            ordinary, unrestricted = Values(*habits.float_range), habits.float_range in _FLOAT_RANGES[:2]
            wide = (
                Values(habits.float_range[0], _WIDEST_FLOAT, "wide") if unrestricted and kind.kind != "b" else ordinary
            )
        elif index and (self.reference is None or habits.whole_range is None):
            # It may be an index or a divisor, and nothing says which values are legal.
            return Values(1, 1) if self.reference is None else Values(0, max(min(choice.main_shape, default=1) - 1, 0))
        else:
            low, high = habits.whole_range or _SIGNED_RANGE
            ordinary = Values(low, high, nonzero=True)
            if habits.whole_range != _SIGNED_RANGE:
                return ordinary
            least, most = limits(kind)
            wide = Values(least // 2, most // 2, nonzero=True)
        if habits.product and parameter.name in habits.product.factors:
            return self._factor_values(ordinary, kind, choice, habits)
        if role != "full" or choice.data != "special":
            return wide if role == "full" and choice.data == "wide" else ordinary
        planted = tuple(
            v for v in special_values(kind) if not (habits.divides and index and kind.kind in "iu" and v <= 0)
        )
        # The first two inputs meet in every pair of special values.
        repeat = len(special_values(kind)) ** (habits.roles[:index].count("full") % 2)
        rounds = len(special_values(kind)) if repeat == 1 and habits.roles.count("full") > 1 else 1
        return replace(ordinary, planted=planted, repeat=repeat, rounds=rounds)

    def _factor_values(self, ordinary: Values, kind: np.dtype[Any], choice: Choice, habits: Habits) -> Values:
        is_whole, results = kind.kind in "iu", self.operator.definition.outputs
        if is_whole and not any(each.dtypes[choice.column].name == "float16" for each in results):
            return replace(ordinary, planted=special_values(kind) * (choice.data == "special"))
        planted = special_values(kind) if choice.data == "special" and not is_whole else ()
        return factor_values(ordinary, _terms(choice, habits), is_whole, planted)

    def _product(self, usual: Choice, habits: Habits) -> Product | None:
        def outputs_at(point: Point) -> list[Shape] | None:
            case = self._case(replace(usual, shape=point), habits, {})
            (answer,) = self._probe([case], tile=False)
            if case.outputs_known or (answer.inferred and not answer.unset):
                return [spec.shape for members in answer.call.outputs for spec in members]
            if self.reference and answer.call.nbytes <= _MAX_CONSULTED_BYTES:
                with contextlib.suppress(ReferenceFault):
                    return [array.shape for array in self._expected(case, answer)]
            return None

        # An index shares dimensions with data, too.
        inputs, column = self.operator.definition.inputs, usual.column
        numbers = [
            p.name for p in inputs if array_type(p.dtypes[column]).kind in "fV" or p.dtypes[column].name == "int8"
        ]
        return find_product(usual.named, numbers, usual.shape, outputs_at) if usual.named else None

    def _learn(self, column: int, named: NamedShapes | None, tries: int) -> Habits:
        definition, request = self.operator.definition, self.request
        settled = {*request.attributes, *(named.attributes if named else ())}
        every_role = roles.candidate_roles(definition, column, self.operator.value_inputs, self._settled_roles(named))
        every_attribute = itertools.islice(roles.candidate_attributes(definition, settled), tries)
        candidates = sorted(
            itertools.product(enumerate(itertools.islice(every_role, tries)), enumerate(every_attribute)),
            key=lambda pair: pair[0][0] + pair[1][0],
        )[:tries]
        points, fallback = self.trial_points(named), None
        # The values of one call are chosen as those of a search are, so that a replay has the same.
        for fixed in ({}, request.shapes) if request.fixes_every_input(definition) else (request.shapes,):
            for (_, parts), (_, attributes) in candidates:
                tried = [Habits(parts, attributes, point) for point in points]
                cases = [self._case(Choice(column, each.shape, named=named), each, fixed) for each in tried]
                for habits, answer in zip(tried, self._probe(cases), strict=True):
                    if answer.tiling is not None:
                        fallback = fallback or replace(habits, suits_reference=False)
                        if suited := self._suited(Choice(column, habits.shape, named=named), habits, answer, fixed):
                            product = self._product(Choice(column, habits.shape, named=named), suited)
                            invented = self._invented(column, named, suited)
                            return replace(suited, is_accepted=True, invented=invented, product=product)
        fallback = fallback or Habits(candidates[0][0][1], candidates[0][1][1], points[0])
        return replace(fallback, invented=self._invented(column, named, fallback))

    def _settled_roles(self, named: NamedShapes | None) -> dict[int, Role]:
        settled: dict[int, Role] = {}
        for index, parameter in enumerate(self.operator.definition.inputs):
            members = named.tensors.get(parameter.name) if named else None
            if parameter.name in self.request.elements or (named and parameter.name in named.elements):
                settled[index] = "single"
            elif named and members is not None and index not in self.operator.value_inputs:
                settled[index] = "full" if members[:1] == (named.main,) else "row"
        return settled

    def _invented(self, column: int, named: NamedShapes | None, habits: Habits) -> str:
        definition, usual = self.operator.definition, Choice(column, habits.shape, named=named)
        stated = {*self.request.attributes, *(named.attributes if named else ())}
        pairs = zip(definition.attributes, habits.attributes, strict=True)
        names = [each.name for each, value in pairs if each.name not in stated and value != each.default]
        if "full" in habits.roles:
            inputs = zip(definition.inputs, habits.roles, strict=True)
            names += [
                each.name
                for each, role in inputs
                if role not in roles.RANDOM_ROLES and not self._stated_values(each.name, usual)
            ]
        return f"an invented {' and '.join(names)}" if names else ""

    def _suited(self, choice: Choice, habits: Habits, answer: Answer, fixed: Shapes) -> Habits | None:
        """With the ranges that the reference needs; None if the roles do not give outputs of the right shapes."""
        inferred = [answer.call.as_seen(spec).size for members in answer.call.outputs for spec in members]
        sized_by_values = "full" not in habits.roles and any(role in roles.SIZING_ROLES for role in habits.roles)
        sized_by_values |= "full" not in habits.roles and choice.named is None
        if sized_by_values and answer.inferred and inferred[:1] != [math.prod(choice.main_shape)]:
            return None
        if self.reference is None or answer.call.nbytes > _MAX_CONSULTED_BYTES:
            return habits
        are_known = (answer.inferred and not answer.unset) or sized_by_values
        usable = None
        for tried in self._with_each_range(choice.column, habits):
            try:
                expected = self._expected(self._case(choice, tried, fixed), answer)
            except ReferenceFault:
                continue
            if are_known and [array.size for array in expected] != inferred:
                return None
            usable = usable or replace(tried, suits_reference=False)
            if all(np.isfinite(array).all() for array in expected):
                usable = tried
                break
        return usable and replace(
            usable, divides=self._divides(self._case(replace(choice, data="special"), usable, fixed), answer)
        )

    def _with_each_range(self, column: int, habits: Habits) -> Iterator[Habits]:
        whole = [array_type(each.dtypes[column]).kind in "iu" for each in self.operator.definition.inputs]
        for whole_range in _WHOLE_RANGES[: None if any(whole) else 1]:
            for float_range in _FLOAT_RANGES[: 1 if all(whole) else None]:
                yield replace(habits, float_range=float_range, whole_range=whole_range)

    def _divides(self, case: Case, answer: Answer) -> bool:
        """An integer divided by zero has no right answer."""
        try:
            self._expected(case, answer, strict=True)
        except ReferenceFault:
            return True
        return False

    def _expected(self, case: Case, answer: Answer, strict: bool = False) -> list[Any]:
        assert self.reference is not None
        inputs = self.reference.inputs_for(self.operator, answer.call, case)
        return [
            a for each in self.reference.expected(self.operator, answer.call, inputs, case.name, strict) for a in each
        ]


def _terms(choice: Choice, habits: Habits) -> int:
    return habits.product.terms(choice.named, choice.shape) if habits.product and choice.named else 0


def _may_be_illegal(choice: Choice, habits: Habits) -> bool:
    if choice.named is None or choice.named.is_plain:
        # With one axis, a list of extents cannot be told from a count.
        return "extents" in habits.roles and len(choice.shape) != len(habits.shape)
    return 0 in choice.shape or not (choice.named.origin == "declared" or choice.shape == habits.shape)


def _spec(dtype: Any, shape: Shape, layout: str) -> TensorSpec:
    """A format that names its axes needs that many."""
    missing = 0 if layout == "ND" or fractals.is_nz(layout) else len(layout) - len(shape)
    return TensorSpec(dtype, (1,) * missing + shape, layout)
