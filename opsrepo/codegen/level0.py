"""Defines the l0op functions that a library calls and lacks, by passing their arguments to the built-in layer.

A symbol's name holds its parameter types, so no header is needed, and each release's built-in layer serves the
packages of every earlier one.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from opsrepo.codegen.render import render

_POINTER = "const void*"
_PARAMETERS = {
    r"aclOpExecutor\*": ("Executor", _POINTER),
    r"aclTensor( const)?\*": ("Tensor", _POINTER),
    r"aclTensorList( const)?\*": ("TensorList", _POINTER),
    r"aclScalar( const)?\*": ("Scalar", _POINTER),
    r"aclIntArray( const)?\*": ("IntArray", _POINTER),
    r"gert::Shape( const)?&": ("Shape", _POINTER),
    r"op::FVector<long, \w+>( const)?&": ("Strides", _POINTER),
    r"char const\*": ("Text", _POINTER),
    r"std::(__cxx11::)?basic_string<char, .*>( const)?&?": ("String", _POINTER),
    r"ge::DataType": ("DataType", "int"),
    r"ge::Format|int": ("Integer", "int"),
    r"ge::Format const&": ("IntegerAt", _POINTER),
    r"(unsigned )?long": ("Integer", "long"),
    r"bool": ("Flag", "bool"),
    r"float": ("Real", "float"),
    r"double": ("Real", "double"),
}
"""By a pattern for the type as c++filt spells it: the method of opsrepo::opdev::Level0, and a type passed alike."""

_RESULTS = {"SplitV": "list"} | dict.fromkeys(("KthValue", "ReduceVar", "Sort", "Topk"), "pair")
"""A symbol's name does not hold the result's type. That of any other function is a tensor, or is returned like one."""


@dataclass(frozen=True)
class _Function:
    symbol: str
    signature: str
    name: str
    parameters: list[tuple[str, str]]

    @property
    def result(self) -> str:
        return _RESULTS.get(self.name, "tensor")


def level0_source(signatures: Mapping[str, str]) -> str:
    """`signatures` holds the readable form of each symbol."""
    return render("level0.cpp.j2", functions=[_function(*pair) for pair in signatures.items()])


def _function(symbol: str, signature: str) -> _Function:
    if parts := re.fullmatch(r"l0op::(\w+)\((.*)\)", signature):
        parameters = [_parameter(spelling) for spelling in _split(parts[2])]
        if None not in parameters:
            return _Function(symbol, signature, parts[1], [each for each in parameters if each])
    # No built-in function has this name, so a call is refused before any argument is read.
    return _Function(symbol, signature, signature, [])


def _split(parameters: str) -> list[str]:
    """At the commas outside angle brackets."""
    pieces: list[str] = []
    for piece in parameters.split(", "):
        if pieces and pieces[-1].count("<") > pieces[-1].count(">"):
            pieces[-1] += f", {piece}"
        else:
            pieces.append(piece)
    return pieces


def _parameter(spelling: str) -> tuple[str, str] | None:
    return next((passed for pattern, passed in _PARAMETERS.items() if re.fullmatch(pattern, spelling)), None)
