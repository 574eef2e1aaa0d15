"""What a golden.py declares for one operator: in the tables `__golden__` and `__input__`, or in a class of ttk's."""

import importlib
import inspect
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from opsrepo.verify.cases.user_code import Function, ReferenceFault, described, function_in, load_module, member, takes

GOLDEN_FILE = Path("tests/assets/golden.py")
_INPUT_FILE = "input.py"


@dataclass(frozen=True)
class Judging:
    """A class's own ways of comparing. Its functions get the operator's outputs, and then the expected ones."""

    pre_compare: Function | None = None
    compare: Function | None = None
    quantised: Mapping[str, float] = field(default_factory=dict)
    """The dtypes that may be one off, with the share of elements that may be further."""


@dataclass(frozen=True)
class Golden:
    name: str
    function: Function
    input_function: Function | None
    judging: Judging


def own_golden_file(folder: Path) -> Path | None:
    """An operator with a reference for each level, such as the kernel and aclnn, names each file after its level."""
    usual = folder / GOLDEN_FILE
    files = [usual] if usual.is_file() else list(usual.parent.glob("*kernel_golden.py"))
    return files[0] if len(files) == 1 else None


def read_golden(path: Path, names: Sequence[str], function: str = "") -> Golden:
    """`names` are the operator's: its folder's first, and its type last."""
    module = load_module(path)
    class_name = _listed(getattr(module, "__spec__", None), names) or f"{names[-1]}TestSpec"
    spec = member(module, class_name)
    if not function:
        usual = (*names, f"{names[0]}_golden", "golden", "reference")
        present = (name for name in (f"{class_name}.golden", *usual) if member(module, name) is not None)
        function = _declared(module, "__golden__", names) or next(present, "")
    if not function:
        declaration = f'__golden__ = {{"kernel": {{"{names[0]}": "FUNCTION"}}}}'
        raise ReferenceFault(f"the reference {path} names no function for {names[0]}. Add {declaration} to it.")
    beside = path.with_name(_INPUT_FILE)
    maker = load_module(beside) if path.name == GOLDEN_FILE.name and beside.is_file() else module
    declared = _declared(maker, "__input__", names)
    input_function = function_in(maker, declared, path) if declared else member(spec, "customize_inputs")
    judging = Judging(member(spec, "pre_compare"), member(spec, "compare"), _quantised(member(spec, "tolerance")))
    return Golden(function, _callable(module, function, path), input_function, judging)


def _declared(module: object, table: str, names: Sequence[str]) -> str:
    declared = getattr(module, table, None)
    kernels = declared.get("kernel") if isinstance(declared, Mapping) else None
    only = tuple(kernels) if isinstance(kernels, Mapping) and len(kernels) == 1 else ()
    return _listed(kernels, (*names, *only))


def _listed(table: object, names: Sequence[str]) -> str:
    return next((str(table[name]) for name in names if isinstance(table, Mapping) and name in table), "")


def _quantised(table: object) -> dict[str, float]:
    entries = table.items() if isinstance(table, Mapping) else ()
    rules = ((dtype, rule) for dtype, rule in entries if isinstance(rule, Mapping))
    return {dtype: rule.get("ptol", 0) for dtype, rule in rules if rule.get("standard") == "quant"}


def _callable(module: object, name: str, path: Path) -> Function:
    """A function may also be given as text, such as "numpy.abs", or as a class whose objects are called."""
    found = member(module, name)
    if isinstance(found, str):
        package, _, rest = found.partition(".")
        try:
            return function_in(importlib.import_module(package), rest, package)
        except (ImportError, ValueError) as error:
            raise ReferenceFault(f"the reference {path} names '{found}': {described(error, '')}.") from None
    return _through_object(found) if inspect.isclass(found) else function_in(module, name, path)


def _through_object(kind: type) -> Function:
    def call(*inputs: Any, **keywords: Any) -> Any:
        made = kind(**{name: value for name, value in keywords.items() if takes(kind, name)})
        return made(*inputs, **{name: value for name, value in keywords.items() if takes(made.__call__, name)})

    return call
