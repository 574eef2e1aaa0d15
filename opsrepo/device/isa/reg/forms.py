"""How a function of AscendC::Reg is declared. Its C++, and what a row of the tape means, follow from the signature.

| In the signature | Is |
|---|---|
| `MaskReg`, `UnalignReg`, or a register whose type is a template parameter | An operand |
| An operand named `dst...`, `carry` or `ureg`; a returned `MaskReg`, which is named `dst` | A result |
| A template parameter that is a value | A constant; an enumerator arrives as its name |
| `scalarValue` | A number that may differ between equal tapes |
"""

import functools
import importlib
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, NamedTuple

from opsrepo.device.declarations import ANY_DTYPE, DTypes, Enum, enumerated, instruction_set
from opsrepo.device.signatures import Passing, Signature, parse_signature

if TYPE_CHECKING:
    from opsrepo.device.isa.reg.work import Line, Work

Planner = Callable[["Line"], "Work"]

_FAMILIES = ("masks", "arithmetic", "logic", "casts", "rearranging", "reductions", "loads", "stores")
_OPERAND = re.compile(r"(MaskReg|UnalignReg\w*|[A-Z]\d?)&?")
_RESULT = re.compile(r"dst\w*|carry|ureg")
MODE = "MaskMergeMode mode = MaskMergeMode::ZEROING"
T = "typename T = DefaultType"
U = "typename U = DefaultType"
SINGLE = {"single": "1"}
"""What is `given` to a form that takes no RegTraitNumTwo."""


class Operand(NamedTuple):
    name: str
    type: str
    is_result: bool


class Constant(NamedTuple):
    name: str
    type: str
    expression: str


@dataclass(frozen=True)
class Form:
    """One overload. `at`, `number` and `then` are C++: its address, a count, and what it does to its arguments."""

    text: str
    at: str = ""
    number: str = ""
    then: str = ""
    given: Mapping[str, str] = field(default_factory=dict)
    """Further constants, as C++."""
    scalar: str = ""
    """The type of `scalarValue`, if it is not that of the first register."""
    types: str = ""
    """Such as "T:dstReg": the template parameters that must be DefaultType, or else the type of that operand."""

    @functools.cached_property
    def signature(self) -> Signature:
        return parse_signature(self.text)

    @functools.cached_property
    def operands(self) -> list[Operand]:
        found = [
            Operand(each.name, match[1], bool(_RESULT.fullmatch(each.name)))
            for each in self.signature.parameters
            if each.name != "scalarValue" and (match := _OPERAND.fullmatch(each.type))
        ]
        return found if self.signature.result == "void" else [Operand("dst", self.signature.result, True), *found]

    @functools.cached_property
    def constants(self) -> list[Constant]:
        values = [each for each in self.signature.template_parameters if each.passing is not Passing.TYPE]
        return [
            *(
                Constant(each.name, "MaskMergeMode", f"::opsrepo::reg::MergeMode({each.name})")
                if each.type == "auto"
                else Constant(each.name, each.type, each.name)
                for each in values
            ),
            *(Constant(name, "int", expression) for name, expression in self.given.items()),
        ]

    @property
    def scalar_type(self) -> str:
        if not any(each.name == "scalarValue" for each in self.signature.parameters):
            return ""
        return self.scalar or f"typename {self._vectors[0]}::ActualT"

    @property
    def named_types(self) -> list[tuple[str, str]]:
        by_name = {each.name: each.type for each in self.operands}
        if self.types:
            return [(named, by_name[name]) for named, _, name in (pair.partition(":") for pair in self.types.split())]
        return [("T", self._vectors[0])] if T in self.signature.template and self._vectors else []

    @property
    def _vectors(self) -> list[str]:
        return [each.type for each in self.operands if len(each.type) <= 2]

    @property
    def descriptor(self) -> str:
        """Packages hold these, so no name in one may change."""
        constants, operands = (",".join(each.name for each in side) for side in (self.constants, self.operands))
        return f"{self.signature.name}<{constants}>({operands})"


@dataclass(frozen=True)
class Operation:
    form: Form
    planner: Planner
    dtypes: DTypes
    """Its `of` names operands."""
    family: str


@dataclass
class Interface:
    enums: dict[str, dict[str, int]] = field(default_factory=dict)
    forms: list[Form] = field(default_factory=list)
    operations: dict[str, Operation] = field(default_factory=dict)
    """By descriptor."""

    @functools.cached_property
    def enumerators(self) -> dict[str, dict[int, str]]:
        """Where two names share a value, the first."""
        classic = {each.name: each.values for each in instruction_set().declarations if isinstance(each, Enum)}
        return {
            name: {value: enumerator for enumerator, value in reversed(values.items())}
            for name, values in {**classic, **self.enums}.items()
        }


_INTERFACE = Interface()


@functools.cache
def register_interface() -> Interface:
    instruction_set()
    for family in _FAMILIES:
        importlib.import_module(f"{__package__}.{family}")
    return _INTERFACE


def enum(name: str, enumerators: str) -> None:
    _INTERFACE.enums[name] = enumerated(enumerators)


def operation(
    *forms: str | Form, dtypes: str = "", of: str = "dstReg", older: str = "", is_public: bool = True
) -> Callable[[Planner], Planner]:
    """Declares overloads, which the decorated planner executes. `older` is another name for each.

    `dtypes` are those of the operand `of`, or pairs for such as "dstReg:srcReg". Without them any will do.
    """

    def declare(planner: Planner) -> Planner:
        allowed = DTypes(dtypes, of=of) if dtypes else ANY_DTYPE
        for form in (Form(each) if isinstance(each, str) else each for each in forms):
            name = form.signature.name
            for spelling in (name, *older.split()):
                spelt = replace(form, text=form.text.replace(f" {name}(", f" {spelling}("))
                known = _INTERFACE.operations.setdefault(
                    spelt.descriptor, Operation(spelt, planner, allowed, planner.__module__)
                )
                assert known.planner is planner, f"two planners declare {spelt.descriptor}"
                _INTERFACE.forms += [spelt] * is_public
        return planner

    return declare


enum("MaskMergeMode", "UNKNOWN MERGING ZEROING")
enum("HighLowPart", "LOWEST HIGHEST")
enum("RegLayout", "UNKNOWN=-1 ZERO ONE TWO THREE")
enum("PostLiteral", "POST_MODE_NORMAL POST_MODE_UPDATE")
enum("StoreMode", "NOSTORED STORED")
enum("RoundControl", "NO_ROUND ROUND")
enum("DataCopyMode", "DATA_BLOCK_COPY")
enum("MaskDist", "DIST_NORM DIST_US DIST_DS DIST_PACK=1")
