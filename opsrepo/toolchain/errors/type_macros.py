"""What to do about DTYPE_X, ORIG_DTYPE_X or FORMAT_X where nothing defines it."""

import re
from collections.abc import Collection, Iterable

_MACRO = re.compile(r"(DTYPE|ORIG_DTYPE|FORMAT)_(\w+)")
_FORMAT_VALUE = re.compile(r"FORMAT_(ND|FRACTAL_\w+|[NCDHW01]{3,})")
_EXAMPLES = {"DTYPE": "float", "ORIG_DTYPE": "DT_FLOAT", "FORMAT": "FORMAT_ND"}


def type_macro_advice(undeclared: Iterable[str], defined: Collection[str] | None) -> str | None:
    """`defined` holds the macros of an operator's kernel. A program has none."""
    found = [
        each
        for name in dict.fromkeys(undeclared)
        if (each := _MACRO.fullmatch(name)) and not _FORMAT_VALUE.fullmatch(name)
    ]
    if not found:
        return None
    if defined is None:
        flags = " ".join(f"-D{each[0]}={_EXAMPLES[each[1]]}" for each in found)
        return f"Only an operator's build defines {found[0][0]}. Here, add {flags}, or the values that you need."
    macro, kind, tensor = found[0].group(0, 1, 2)
    tensors = [name.removeprefix("ORIG_DTYPE_") for name in defined if name.startswith("ORIG_DTYPE_")]
    if tensor in tensors:
        return (
            f"{macro} is not defined, as kernels have no C++ type for this dtype. Test ORIG_DTYPE_{tensor} in an #if."
        )
    known = ", ".join(f"{kind}_{name}" for name in tensors)
    return f"The operator's definition has no input or output '{tensor.lower()}'. Those that it has give {known}."
