"""The instruction set as data. The C++ headers, the dtype errors and the support table all derive from it.

Each module of `opsrepo.device.isa` declares one family by calling `instruction`, `enum`, `struct` and `verbatim`.
docs/internals/device.md explains how.
"""

import functools
import importlib
import pkgutil
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import ClassVar

from opsrepo.device.call import Call
from opsrepo.device.pipes import Pipe
from opsrepo.device.plan import Step
from opsrepo.device.signatures import Parameter, Signature, name_in, parse_descriptor, parse_parameter, parse_signature
from opsrepo.model.soc import Soc

Planner = Callable[[Call], Step | None]
"""Looks at a call's arguments once, and returns what to do each time that the same call is made."""

INTERNAL = "opsrepo::isa"
"""The namespace of instructions that only our own headers call."""


class DTypes:
    """The dtypes that an instruction takes, by NumPy's names, with exceptions by SoC.

    `DTypes("float16 float32", ascend950="float16 float32 int64")` constrains the template parameter T, and
    `DTypes("float32:float16", of="T:U")` a pair. "*" is any dtype; "" means that the SoC lacks the instruction.
    A SoC that is not named takes the exception of its `isa`.
    """

    def __init__(self, default: str, *, of: str = "T", **by_soc: str) -> None:
        self.of = of.split(":")
        self._default = default.split()
        self._by_soc = {soc: names.split() for soc, names in by_soc.items()}

    def on(self, soc: Soc) -> list[str]:
        names = self._by_soc.get(soc.name, self._by_soc.get(soc.isa, self._default))
        if not soc.lacking_dtypes:
            return [*names]
        return [name for name in names if not any(each in soc.lacking_dtypes for each in name.split(":"))]

    def only_on(self, isa: str) -> "DTypes":
        return DTypes("", of=":".join(self.of), **{isa: " ".join(self._by_soc.get(isa, self._default))})


ANY_DTYPE = DTypes("*")


def on_ascend950(names: str = "*", of: str = "T") -> DTypes:
    return DTypes("", of=of, ascend950=names)


@dataclass(frozen=True)
class Instruction:
    kind: ClassVar[str] = "instruction"
    name: str
    family: str
    forms: tuple[str, ...]
    pipe: Pipe
    dtypes: DTypes
    namespace: str
    planner: Planner
    bookkeeping: bool = False

    @property
    def is_for_cube_cores(self) -> bool:
        return self.family.startswith(("cube.", "c_api.cube"))

    @functools.cached_property
    def signatures(self) -> list[Signature]:
        return [parse_signature(form) for form in self.forms]


@dataclass(frozen=True)
class Enum:
    name: str
    values: dict[str, int]
    namespace: str
    scoped: bool
    base: str
    family: str = field(default_factory=lambda: _calling_family())

    @property
    def descriptor(self) -> str:
        return ",".join(f"{name}={value}" for name, value in self.values.items())


@dataclass(frozen=True)
class Struct:
    kind: ClassVar[str] = "struct"
    name: str
    field_text: str
    constructor_text: Sequence[str] | None
    template: str
    members: str
    namespace: str
    family: str = field(default_factory=lambda: _calling_family())

    @functools.cached_property
    def fields(self) -> list[Parameter]:
        return [parse_parameter(text) for text in re.sub(r"\|\w+", "", self.field_text).split(";") if text.strip()]

    @property
    def aliases(self) -> dict[str, str]:
        return dict(re.findall(r"(\w+)\|(\w+)", self.field_text))

    @property
    def constructors(self) -> list[list[Parameter]]:
        if self.constructor_text is None:
            return [] if any(field.brackets for field in self.fields) else [self.fields]
        by_name = {field.name: field for field in self.fields}
        return [[by_name[name] for name in names.split()] for names in self.constructor_text]

    @property
    def descriptor(self) -> str:
        return f"{self.name}<>({','.join(field.name for field in self.fields)})"


@dataclass(frozen=True)
class Verbatim:
    kind: ClassVar[str] = "verbatim"
    text: str
    namespace: str
    family: str = field(default_factory=lambda: _calling_family())


@dataclass
class InstructionSet:
    declarations: list[Instruction | Enum | Struct | Verbatim] = field(default_factory=list)
    by_name: dict[str, list[Instruction]] = field(default_factory=dict)
    raw_forms: list[Signature] = field(default_factory=list)
    _found: dict[str, Instruction] = field(default_factory=dict)

    def instructions(self) -> list[Instruction]:
        return [item for item in self.declarations if isinstance(item, Instruction)]

    def find(self, descriptor: str) -> Instruction | None:
        """The instruction with this name and these parameter names."""
        if descriptor not in self._found:
            name, _, parameters = parse_descriptor(descriptor)
            if name.startswith("asc_"):
                c_api_instructions()
            matches = [
                candidate
                for candidate in self.by_name.get(name, ())
                if any(tuple(p.name for p in signature.parameters) == parameters for signature in candidate.signatures)
            ]
            if len(matches) > 1:
                families = " and ".join(match.family for match in matches)
                raise ValueError(f"{descriptor} is declared in {families}: their parameter names must differ")
            if not matches:
                return None
            self._found[descriptor] = matches[0]
        return self._found[descriptor]


_SET = InstructionSet()


@functools.cache
def instruction_set() -> InstructionSet:
    """The C API joins it when a kernel first calls that."""
    _import_families(c_api=False)
    return _SET


@functools.cache
def c_api_instructions() -> list[Instruction]:
    declarations = instruction_set()
    _import_families(c_api=True)
    return list(filter(in_c_api, declarations.instructions()))


def in_c_api(declaration: object) -> bool:
    return isinstance(declaration, Instruction) and declaration.family.startswith("c_api.")


def is_for_ascend950(declaration: Instruction | Enum | Struct | Verbatim) -> bool:
    """Kernels for the other SoCs do not see what isa/ascend950 and isa/reg declare."""
    return declaration.family.startswith(("ascend950.", "reg."))


def _import_families(c_api: bool) -> None:
    package = importlib.import_module("opsrepo.device.isa")
    modules = pkgutil.walk_packages(package.__path__, f"{package.__name__}.")
    for module in sorted(modules, key=lambda module: ".ascend950." in module.name):
        # Of Matmul's modules and the registers', one declares and imports what it needs.
        if (".c_api." in module.name) == c_api and not re.search(r"\.(matmul|reg)\.(?!calls$)", module.name):
            importlib.import_module(module.name)


def instruction(
    *forms: str,
    pipe: Pipe,
    dtypes: DTypes = ANY_DTYPE,
    namespace: str = "AscendC",
    family: str | None = None,
    bookkeeping: bool = False,
) -> Callable[[Planner], Planner]:
    """Declares the C++ overloads in `forms`, which the decorated planner executes. Forms may differ in name.

    `bookkeeping` is for queues and flags: the step touches no data, and depends only on the core's earlier calls.
    """

    def declare(planner: Planner) -> Planner:
        names = [name_in(form) for form in forms]
        for name in dict.fromkeys(names):
            own = tuple(form for form, form_name in zip(forms, names, strict=True) if form_name == name)
            declared = Instruction(
                name, family or _calling_family(), own, pipe, dtypes, namespace, planner, bookkeeping
            )
            _SET.declarations.append(declared)
            _SET.by_name.setdefault(name, []).append(declared)
        return planner

    return declare


internal_bookkeeping = functools.partial(instruction, pipe=Pipe.S, namespace=INTERNAL, bookkeeping=True)
"""Declares what our own headers call for queues, pools and event ids."""


def declared(name: str) -> Instruction:
    """The first basic instruction of that name, for a family that builds on another, which it must import."""
    return _basic(name)[0]


def _basic(name: str) -> list[Instruction]:
    basic = [each for each in _SET.by_name[name] if not each.family.startswith(("highlevel.", "ascend950."))]
    # A scalar namesake, such as Cast's, comes last whichever family was imported first.
    return sorted(basic, key=lambda each: each.family.startswith("scalar."))


def raw_form(name: str, original: str, matching: str = "") -> None:
    """Declares `name`, which issues a basic instruction with raw pointers for its tensors.

    It has those overloads of `original` in which the pattern `matching` is found.
    """
    for form in (" ".join(form.split()) for each in _basic(original) for form in each.forms):
        if re.search(matching, form):
            for kind, memory in (("Local", "__ubuf__"), ("Global", "__gm__")):
                form = re.sub(rf"const {kind}Tensor<(\w+)>&", rf"{memory} \1*", form)
            _SET.raw_forms.append(replace(parse_signature(form), spelling=name))


def _calling_family() -> str:
    """The module that is being imported, whichever helper it declares through."""
    import inspect

    frame = inspect.currentframe()
    while frame is not None and frame.f_code.co_name != "<module>":
        frame = frame.f_back
    return str(frame.f_globals["__name__"]).removeprefix("opsrepo.device.isa.") if frame else ""


def enum(
    name: str, enumerators: str, *, namespace: str = "AscendC", scoped: bool = True, base: str = "uint8_t"
) -> Enum:
    """Declares `enum class name {A, B=4, C}` from "A B=4 C". Planners receive an enumerator as its name."""
    declared = Enum(name, enumerated(enumerators), namespace, scoped, base)
    _SET.declarations.append(declared)
    return declared


def enumerated(enumerators: str) -> dict[str, int]:
    values: dict[str, int] = {}
    value = -1
    for word in enumerators.split():
        enumerator, _, given = word.partition("=")
        value = value + 1 if not given else values[given] if given in values else int(given, 0)
        values[enumerator] = value
    return values


def struct(
    name: str,
    fields: str,
    *,
    constructors: Sequence[str] | None = None,
    template: str = "",
    members: str = "",
    namespace: str = "AscendC",
) -> None:
    """Declares a parameter struct from "uint16_t a = 1; bool b". Planners read its fields as attributes.

    Each constructor is the names of the fields that it takes. The default is one that takes them all; with none, or
    with an array among the fields, the struct is an aggregate. `members` is any further C++. A field spelled
    `old|new` has both names in C++.
    """
    _SET.declarations.append(Struct(name, fields, constructors, template, members, namespace))


def verbatim(text: str, *, namespace: str = "AscendC") -> None:
    """C++ that later declarations need, such as a constant that is a default argument."""
    _SET.declarations.append(Verbatim(text, namespace))
