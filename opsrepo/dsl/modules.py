"""The modules that operators import, as tables of names. They exist only after `install`."""

import contextlib
import sys
from collections.abc import Callable, Sequence
from importlib.abc import MetaPathFinder
from importlib.machinery import ModuleSpec
from types import ModuleType, SimpleNamespace
from typing import Any, NoReturn

from opsrepo.dsl import casts, debugging, elementwise, para_check, platform, program, reshaping, selection, shape_util
from opsrepo.dsl.operands import promoting
from opsrepo.dsl.tensor import Const, Tensor, const, placeholder
from opsrepo.model.errors import did_you_mean

Names = dict[str, Any]


def _registering(*arguments: object, **options: object) -> Callable[[Any], Any]:
    """Registration serves the fusion of operators. Here each node runs alone, found through its .ini file."""
    return lambda function: function


def _scope(*arguments: object, **options: object) -> contextlib.nullcontext[None]:
    """The target is already known, so a `with` that names it has nothing to do."""
    return contextlib.nullcontext()


def _check_same_shapes(inputs: Sequence[Any], support_broadcast: bool = False) -> None:
    if support_broadcast:
        shape_util.unify_broadcast_shapes([each["shape"] for each in inputs])
    for other in () if support_broadcast else inputs[1:]:
        shape_util.compare_tensor_dict_key(inputs[0], other, "shape")


_DSL: Names = {
    **elementwise.OPERATIONS,
    **casts.OPERATIONS,
    **selection.OPERATIONS,
    **reshaping.OPERATIONS,
    "auto_schedule": program.auto_schedule,
    "build": program.build,
    "classify": shape_util.classify,
    "compute": _scope,
}
_TVM_CORE: Names = {"placeholder": placeholder, "create_schedule": program.auto_schedule, "Tensor": Tensor}
_TVM: dict[str, Names] = {
    "": {**_TVM_CORE, "const": const, "build": debugging.build_function, "cpu": lambda dev_id=0: debugging.CPU},
    ".te": _TVM_CORE,
    ".tensor": {"Tensor": Tensor},
    ".expr": {"ConstExpr": Const},
    ".nd": {"array": debugging.HostArray, "NDArray": debugging.HostArray, "empty": debugging.empty},
    ".target": {"cce": _scope, "Target": _scope},
    ".testing": {"assert_allclose": debugging.assert_arrays_close},
}
_TESTING: Names = {
    **{
        name: getattr(debugging, name)
        for name in ("debug", "is_debug_mode", "get_ctx", "print_tensor", "assert_allclose", "build", "run")
    },
    "_Testing": SimpleNamespace(build=debugging.build),
}
_PARA_CHECK: Names = {**para_check.NAMES, "check_elewise_shape_range": _check_same_shapes}
_UTILITIES: Names = {**_PARA_CHECK, **shape_util.NAMES}
_FUSION: Names = {"fusion_manager": SimpleNamespace(register=_registering)}

MODULES: dict[str, Names] = {
    "tbe": {},
    "tbe.dsl": _DSL,
    "tbe.common": {},
    "tbe.common.platform": platform.NAMES,
    "tbe.common.platform.platform_info": platform.NAMES,
    "tbe.common.register": dict.fromkeys(("register_op_compute", "register_operator"), _registering),
    "tbe.common.testing": _TESTING,
    "tbe.common.testing.testing": _TESTING,
    "tbe.common.utils": {**_UTILITIES, "OpPatternMode": shape_util.OpPatternMode},
    "tbe.common.utils.para_check": _PARA_CHECK,
    "tbe.common.utils.shape_util": shape_util.NAMES,
    **{f"{top}.tvm{below}": names for top in ("tbe", "te") for below, names in _TVM.items()},
    # The spellings of releases before 5.0.
    "te": {},
    "te.lang": {},
    "te.lang.cce": {
        **_DSL,
        **{name: promoting(each) for name, each in (elementwise.OPERATIONS | selection.OPERATIONS).items()},
        "cce_build_code": program.build,
    },
    "te.lang.cce.util": {"shape_to_list": shape_util.shape_to_list},
    "te.platform": platform.NAMES,
    "te.platform.cce_conf": platform.NAMES,
    "te.platform.fusion_manager": {**_FUSION, "register": _registering},
    "te.utils": {},
    "te.utils.op_utils": _UTILITIES,
    "te.utils.para_check": _PARA_CHECK,
    "te.utils.shape_util": shape_util.NAMES,
    "topi": {},
    "topi.generic": {"auto_schedule": program.auto_schedule},
    "topi.cce": {},
    "topi.cce.util": _UTILITIES,
}
TOP_LEVEL = tuple(name for name in MODULES if "." not in name)


def _members(module: str) -> list[str]:
    return [name.rpartition(".")[2] for name in MODULES if name.rpartition(".")[0] == module]


def _lacking(module: str, name: str) -> str:
    hint = did_you_mean(name, [*MODULES[module], *_members(module)])
    return f"opsrepo does not emulate {module}.{name}.{hint} docs/guides/tbe-dsl.md lists what it has."


def _module(name: str) -> ModuleType:
    def missing(attribute: str) -> NoReturn:
        raise AttributeError(_lacking(name, attribute))

    module = ModuleType(name)
    vars(module).update(
        MODULES[name], __getattr__=missing, __path__=[], __spec__=ModuleSpec(name, None, is_package=True)
    )
    vars(module).update({member: _module(f"{name}.{member}") for member in _members(name)})
    sys.modules[name] = module
    return module


class _Refuser(MetaPathFinder):
    """Python would report a failed `from tbe import tik` in its own words, which suggest a broken installation."""

    def find_spec(self, fullname: str, path: object = None, target: object = None) -> None:
        module, _, name = fullname.rpartition(".")
        if module in MODULES:
            raise ImportError(_lacking(module, name))


def install() -> None:
    if not any(isinstance(finder, _Refuser) for finder in sys.meta_path):
        sys.meta_path.insert(0, _Refuser())
    for name in TOP_LEVEL:
        _module(name)
