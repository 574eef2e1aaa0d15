"""Makes the modules of torch_npu, and gives PyTorch its npu device. The toolkit's torch_npu.py calls this."""

import atexit
import os
import sys
from collections import Counter
from collections.abc import Mapping, Sequence
from importlib.machinery import ModuleSpec
from pathlib import Path
from types import ModuleType
from typing import Any, NoReturn

from opsrepo.api.pytorch import require_torch
from opsrepo.api.pytorch.npu import launch_counts, link
from opsrepo.model.errors import OpsrepoError, did_you_mean
from opsrepo.model.version import VERSION
from opsrepo.toolchain.compiler import Compiler
from opsrepo.toolchain.toolkits.torch_backend import LIBRARY, PACKAGE_NAME, torch_backend

CALLS_VARIABLE = "OPSREPO_LIST_CALLS"


def install(toolkit: str) -> None:
    try:
        _install(Path(toolkit))
    except OpsrepoError as error:
        raise ImportError(f"the emulated torch_npu cannot be used: {error}", name=PACKAGE_NAME) from None


def _install(toolkit: Path) -> None:
    require_torch()
    import torch

    from opsrepo.api.pytorch import internals
    from opsrepo.api.pytorch.npu import fallback, formats, graphs, own_operators, testing, torch_module
    from opsrepo.api.pytorch.npu.host_views import DEVICE

    if (taken := internals.backend_name()) != "privateuseone":
        raise OpsrepoError(f"PyTorch has room for one added device, and '{taken}' has taken it.")
    part, compiler = torch_backend(internals.installation()), Compiler()
    if not part.is_built(compiler):
        print(f"opsrepo: building torch_npu for PyTorch {torch.__version__}. This is done once.", file=sys.stderr)
    built = part.ensure(compiler)
    folder = built / PACKAGE_NAME
    link.load(toolkit, built / LIBRARY)
    modules: dict[str, Mapping[str, Any]] = {
        "": {
            "__file__": str(folder / "__init__.py"),
            "__version__": f"{torch.__version__.partition('+')[0]}+emulated.opsrepo.{VERSION}",
            "npu_format_cast": formats.npu_format_cast,
            "get_npu_format": formats.get_npu_format,
            **_own_names(own_operators),
        },
        ".npu": {**_own_names(torch_module), **_own_names(graphs), "config": torch_module.config},
        ".emulation": {"calls": calls},
        ".testing": {},
        ".testing.testcase": {"TestCase": testing.TestCase, "run_tests": testing.run_tests},
        ".utils": {},
        ".utils.cpp_extension": {"NpuExtension": _extension_maker(folder, toolkit)},
    }
    for below, names in modules.items():
        _add_module(PACKAGE_NAME + below, names)
    torch.utils.rename_privateuse1_backend(DEVICE)
    internals.register_device_module(DEVICE, sys.modules[f"{PACKAGE_NAME}.npu"])
    torch.utils.generate_methods_for_privateuse1_backend(for_storage=True)
    fallback.register()
    if os.environ.get(CALLS_VARIABLE):
        atexit.register(lambda: print(calls_text(), file=sys.stderr))


def _own_names(module: ModuleType) -> dict[str, Any]:
    return {name: value for name, value in vars(module).items() if getattr(value, "__module__", "") == module.__name__}


def _add_module(name: str, names: Mapping[str, Any]) -> None:
    def missing(attribute: str) -> NoReturn:
        hint = did_you_mean(attribute, names)
        raise AttributeError(
            f"opsrepo does not emulate {name}.{attribute}.{hint} docs/reference/pytorch.md lists what it has."
        )

    module, (parent, _, last) = ModuleType(name), name.rpartition(".")
    spec = ModuleSpec(name, None, origin=names.get("__file__"), is_package=True)
    vars(module).update(names, __getattr__=missing, __path__=[], __spec__=spec)
    sys.modules[name] = module
    if parent:
        setattr(sys.modules[parent], last, module)


def _extension_maker(folder: Path, toolkit: Path) -> Any:
    def NpuExtension(name: str, sources: Sequence[str], *arguments: Any, **options: Any) -> Any:
        from torch.utils.cpp_extension import CppExtension

        added = {
            "include_dirs": [str(folder / "include"), str(toolkit / "include")],
            "library_dirs": [str(folder / "lib"), str(toolkit / "lib64")],
            "libraries": ["torch_npu", "ascendcl"],
        }
        options |= {key: [*options.get(key, ()), *values] for key, values in added.items()}
        return CppExtension(name, sources, *arguments, **options)

    return NpuExtension


def calls() -> Counter[tuple[str, str]]:
    """How often each has run so far, by "kernel", "built-in" or "fallback", and its name."""
    launched = link.call("launches") if link.has_started() else ()
    return launch_counts + Counter({(kind, name): count for kind, name, count in launched})


def calls_text() -> str:
    rows = (f"{count:9,}  {kind:<8}  {name}" for (kind, name), count in sorted(calls().items(), key=_kernels_first))
    return "\n".join(["opsrepo: calls on the npu device. A fallback ran on the CPU, and a built-in in NumPy.", *rows])


def _kernels_first(row: tuple[tuple[str, str], int]) -> tuple[bool, tuple[str, str]]:
    return row[0][0] != "kernel", row[0]
