"""Build, package and run Ascend C operators on an emulated device."""

import sys

TYPE_CHECKING = False  # Importing typing takes a while, in which Ctrl-C would still print a traceback.
if TYPE_CHECKING:
    from typing import Any

    from opsrepo.api import FindingsError, Nz, Refused, Spec, open

__all__ = ["FindingsError", "Nz", "Refused", "Spec", "open"]


class _OldPaths:
    """The last finder, so only an import that would otherwise fail reads the table of moved modules."""

    @staticmethod
    def find_spec(name: str, path: object = None, target: object = None) -> "Any":
        if not name.startswith("opsrepo."):
            return None
        from opsrepo.old_paths import find_spec

        return find_spec(name)


sys.meta_path.append(_OldPaths)


def __getattr__(name: str) -> "Any":
    # The API brings NumPy and doit, which the command line and the device process must not pay for.
    if name in __all__:
        import importlib

        importlib.import_module("opsrepo.bytecode").keep_in_cache()
        from opsrepo.supported import require_supported_platform

        require_supported_platform()
        return getattr(importlib.import_module("opsrepo.api"), name)
    raise AttributeError(f"module 'opsrepo' has no attribute '{name}'")
