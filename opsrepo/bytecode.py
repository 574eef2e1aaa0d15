"""Keeps opsrepo's own bytecode in the cache, where Python may not write it beside the sources.

Container images often set PYTHONDONTWRITEBYTECODE. Every command would then spend most of its start compiling opsrepo.
`sys.pycache_prefix` does not serve: it also hides the bytecode that Python and NumPy were installed with.
"""

import contextlib
import marshal
import os
import sys
import zlib
from importlib.machinery import FileFinder, SourceFileLoader
from importlib.util import cache_from_source, source_hash
from types import CodeType

_PACKAGE = os.path.dirname(__file__)


def cache_folder() -> str:
    if chosen := os.environ.get("OPSREPO_CACHE"):
        return os.path.abspath(os.path.expanduser(chosen))
    import platformdirs

    return platformdirs.user_cache_dir("opsrepo")


def keep_in_cache() -> None:
    """For the modules that are imported from now on. It does nothing where Python has bytecode of its own."""
    if _finder in sys.path_hooks or not os.path.isdir(_PACKAGE) or os.path.exists(cache_from_source(__file__)):
        return
    _Loader.folder = f"{cache_folder()}/bytecode/{sys.implementation.cache_tag}-{sys.flags.optimize}"
    sys.path_hooks.insert(0, _finder)
    for folder in list(filter(_is_ours, sys.path_importer_cache)):
        del sys.path_importer_cache[folder]


def _is_ours(folder: str) -> bool:
    return f"{folder}/".startswith(f"{_PACKAGE}/")


def _finder(folder: str) -> FileFinder:
    if not _is_ours(folder):
        raise ImportError(folder)
    return FileFinder(folder, (_Loader, [".py"]))


class _Loader(SourceFileLoader):
    folder = ""

    def get_code(self, fullname: str) -> CodeType:
        source = self.get_data(self.path)
        kept = f"{self.folder}/{fullname}-{zlib.crc32(os.fsencode(self.path)):08x}"
        origin = source_hash(os.fsencode(self.path) + source)
        with contextlib.suppress(OSError), open(kept, "rb") as file:
            header, data = file.read(16), file.read()
            if header == origin + source_hash(data):
                code: CodeType = marshal.loads(data)
                return code
        code = compile(source, self.path, "exec", dont_inherit=True)
        data = marshal.dumps(code)
        # A file that two processes wrote at once, or that was cut short, fails the comparison above.
        with contextlib.suppress(OSError):
            # Only a build makes the cache itself.
            os.stat(os.path.dirname(os.path.dirname(self.folder)))
            os.makedirs(self.folder, exist_ok=True)
            with open(kept, "wb") as output:
                output.write(origin + source_hash(data) + data)
        return code
