"""Loads a user's Python file, and blames it for what it raises."""

import functools
import inspect
import sys
import traceback
import types
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from opsrepo.files import read_text
from opsrepo.model.errors import UsageError, did_you_mean

Function = Callable[..., Any]
_STAND_INS = str(Path(__file__).with_name("stand_ins"))


class ReferenceFault(UsageError):
    """The reference cannot be loaded, raised, or returned something unusable. It says nothing about the operator."""


def load_module(path: Path) -> types.ModuleType:
    """Leaves no __pycache__ in the user's repository."""
    module = types.ModuleType(f"opsrepo_reference_{path.stem}")
    module.__file__ = str(path)
    text, wrote_bytecode = read_text(path), sys.dont_write_bytecode
    sys.modules[module.__name__], sys.dont_write_bytecode = module, True
    if _STAND_INS not in sys.path:
        # It stays, since a function may import when it is called.
        sys.path.append(_STAND_INS)
    sys.path.insert(0, str(path.parent))
    try:
        exec(compile(text, path, "exec", dont_inherit=True), vars(module))
    except (Exception, SystemExit) as error:
        advice = " Install it, or pass another --reference." if isinstance(error, ModuleNotFoundError) else ""
        raise ReferenceFault(f"the reference {path} cannot be loaded: {described(error, str(path))}.{advice}") from None
    finally:
        sys.path.remove(str(path.parent))
        sys.dont_write_bytecode = wrote_bytecode
    return module


def member(module: object, name: str) -> Any:
    """By a name with dots. None if there is none."""
    return functools.reduce(lambda holder, word: getattr(holder, word, None), name.split("."), module)


def function_in(module: object, name: str, where: object) -> Function:
    found: Function = member(module, name)
    if not callable(found):
        raise ReferenceFault(f"the reference {where} has no function '{name}'.{did_you_mean(name, dir(module))}")
    return found


@functools.lru_cache(16)
def parameters_of(function: Function) -> Mapping[str, inspect.Parameter]:
    try:
        return inspect.signature(function).parameters
    except (TypeError, ValueError):
        return {}


def takes(function: Function, name: str) -> bool:
    parameters = parameters_of(function)
    return name in parameters or any(each.kind == each.VAR_KEYWORD for each in parameters.values())


def described(error: BaseException, file: str) -> str:
    lines = [frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == file]
    return f"{type(error).__name__}: {error}" + (f" (at {file}:{lines[-1]})" if lines else "")
