"""Reads the C++ signatures in which instructions are declared."""

import enum
import functools
import re
from dataclasses import dataclass


class Passing(enum.Enum):
    VALUE = enum.auto()
    """A number, enumerator, tensor, declared struct or text."""
    BYTE = enum.auto()
    """A uint8_t. The device also learns what the caller meant, in case it did not fit."""
    TYPE = enum.auto()
    ARRAY = enum.auto()
    """`uint32_t shape[rank]`, with any expression as its length; `mask[]` has two elements."""
    LOCAL_POINTER = enum.auto()
    GLOBAL_POINTER = enum.auto()
    VARIABLE = enum.auto()
    """A number taken by non-const reference, which the instruction may assign."""
    LIVE = enum.auto()
    """A number marked `[[live]]`. It arrives as a view that holds each call's value, so one plan serves them all."""
    DERIVED = enum.auto()
    """Marked `[[derived]]`: no parameter in C++. Its default, an expression of the other parameters, is sent."""
    PACK = enum.auto()


@dataclass(frozen=True)
class Parameter:
    type: str
    name: str
    passing: Passing
    extent: str = ""
    default: str = ""

    @property
    def brackets(self) -> str:
        return f"[{self.extent}]" if self.passing is Passing.ARRAY else ""


@dataclass(frozen=True)
class Signature:
    template: str
    template_parameters: tuple[Parameter, ...]
    """Those that have a name, and so are sent."""
    result: str
    name: str
    parameters: tuple[Parameter, ...]
    spelling: str = ""
    """Its name in C++, if that is not the instruction's."""

    @property
    def descriptor(self) -> str:
        """What a compiled kernel calls this form, such as `Add<T>(dst,src0,src1,count)`.

        Packages hold these, so the name of a released instruction or parameter must not change.
        """
        template, parameters = (",".join(p.name for p in side) for side in (self.template_parameters, self.parameters))
        return f"{self.name}<{template}>({parameters})"


@functools.cache
def parse_descriptor(descriptor: str) -> tuple[str, tuple[str, ...], tuple[str, ...]]:
    """The instruction's name, its template parameters' names, and its parameters' names."""
    name, template, parameters = re.split(r"<|>\(", descriptor.removesuffix(")"))
    return name, tuple(_split(template)), tuple(_split(parameters))


def name_in(signature: str) -> str:
    """The function's name, at a fraction of the cost of parsing."""
    return _split_template(signature)[1].partition("(")[0].split()[-1]


def parse_signature(text: str) -> Signature:
    template, rest = _split_template(" ".join(text.split()))
    match = re.fullmatch(r"(.+?) (\w+)\((.*)\)", rest)
    if match is None:
        raise ValueError(f"not a C++ signature: {text}")
    sent = [_template_parameter(piece) for piece in _split(template[template.find("<") + 1 : -1])]
    parameters = tuple(parse_parameter(piece) for piece in _split(match[3]))
    return Signature(template, tuple(filter(None, sent)), match[1], match[2], parameters)


_PARAMETER = re.compile(r"(?P<type>[^=]*?[\s&*.])(?P<name>\w+)\s*(?:\[(?P<extent>[^]]*)\])?\s*(?:=\s*(?P<default>.+))?")
_NUMBER_REFERENCE = re.compile(r"(u?int\d+_t|float|half|bool|[A-Z]\d?) ?&")


def parse_parameter(text: str) -> Parameter:
    match = _PARAMETER.fullmatch(text.strip())
    if match is None:
        raise ValueError(f"not a named C++ parameter: {text}")
    type_ = match["type"].strip()
    if type_.startswith("[[live]]"):
        type_, passing = type_.removeprefix("[[live]]").strip(), Passing.LIVE
    elif type_.startswith("[[derived]]"):
        passing = Passing.DERIVED
    elif match["extent"] is not None:
        passing = Passing.ARRAY
    elif type_.endswith("..."):
        passing = Passing.PACK
    elif re.search("__(ubuf|cbuf|ca|cb|cc|fbuf)__", type_):
        passing = Passing.LOCAL_POINTER
    elif "__gm__" in type_ or "GM_ADDR" in type_:
        passing = Passing.GLOBAL_POINTER
    elif type_.removeprefix("const ") == "uint8_t":
        passing = Passing.BYTE
    elif _NUMBER_REFERENCE.fullmatch(type_):
        passing = Passing.VARIABLE
    else:
        passing = Passing.VALUE
    return Parameter(type_, match["name"], passing, match["extent"] or "2", match["default"] or "")


def _template_parameter(text: str) -> Parameter | None:
    head = text.partition("=")[0].strip()
    if "..." in head or "enable_if" in text or not re.search(r"[\s&]\w+$", head):
        return None
    parameter = parse_parameter(text)
    return Parameter(parameter.type, parameter.name, Passing.TYPE if parameter.type in _TYPENAME else Passing.VALUE)


_TYPENAME = ("typename", "class")


def _split_template(signature: str) -> tuple[str, str]:
    if not signature.lstrip().startswith("template"):
        return "", signature
    depth = 0
    for bracket in re.finditer("[<>]", signature):
        depth += 1 if bracket[0] == "<" else -1
        if depth == 0:
            return signature[: bracket.end()].strip(), signature[bracket.end() :].strip()
    raise ValueError(f"unbalanced template header: {signature}")


def _split(text: str) -> list[str]:
    """At the commas that are in no bracket."""
    pieces, depth, start = [], 0, 0
    for mark in re.finditer(r"[][<>(){},]", text):
        depth += (mark[0] in "[<({") - (mark[0] in "]>)}")
        if mark[0] == "," and depth == 0:
            pieces.append(text[start : mark.start()])
            start = mark.end()
    return [piece.strip() for piece in (*pieces, text[start:]) if piece.strip()]
