"""Build, package and run Ascend C operators on an emulated device."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from opsrepo.api import FindingsError, Nz, Refused, Spec, open

__all__ = ["FindingsError", "Nz", "Refused", "Spec", "open"]


def __getattr__(name: str) -> Any:
    # The API brings NumPy and doit, which the command line and the device process must not pay for.
    if name in __all__:
        import importlib

        importlib.import_module("opsrepo.bytecode").keep_in_cache()
        from opsrepo.supported import require_supported_platform

        require_supported_platform()
        return getattr(importlib.import_module("opsrepo.api"), name)
    raise AttributeError(f"module 'opsrepo' has no attribute '{name}'")
