"""The toolkit's built parts. Each is built once per compiler and SDK content, and kept in the cache."""

import contextlib
import os
import shutil
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from opsrepo.fingerprints import digest_of, fingerprint
from opsrepo.package.locations import cache_dir
from opsrepo.toolchain import part_folder
from opsrepo.toolchain.compiler import Argument, Compiler

PACKAGE = Path(__file__).resolve().parent.parent
SDK = PACKAGE / "sdk"
BASE_INCLUDE = SDK / "base" / "include"

_ORIGIN = "origin"
"""In a part: the installation that built it, and where."""

_BUILDERS = (Path(__file__), Path(__file__).with_name("compiler.py"))
"""They add flags of their own to every part."""
_found_whole: set[Path] = set()
"""Each build looks at its parts once, and not again for every source."""


@dataclass(frozen=True)
class Part:
    name: str
    inputs: tuple[Path, ...]
    """Files and folders whose content decides the result. The module that holds `build` is one of them."""
    build: Callable[[Compiler, Path], None]
    """Fills the given empty folder."""
    generated: Callable[[], str] = str
    """A hash of what else decides the result."""

    def folder(self, compiler: Compiler) -> Path:
        """Where the part is, or will be. The name is its fingerprint."""
        key = digest_of(compiler.identity, fingerprint((*_BUILDERS, *self.inputs)), self.generated())
        return cache_dir() / "toolkit" / f"{self.name}-{key[:16]}"

    def short_names(self, compiler: Compiler, own_name: str = "opsrepo") -> dict[Path, str]:
        """What objects call opsrepo's folder and the part's, so that findings can tell our lines from the user's.

        Installations share the cache, and a precompiled header keeps the paths of the one that built it.
        """
        folder = self.folder(compiler)
        names = {PACKAGE: "opsrepo", folder: own_name}
        with contextlib.suppress(OSError, ValueError):
            package, built_in = os.fsdecode((folder / _ORIGIN).read_bytes()).split("\0")
            names |= {Path(package): "opsrepo", Path(built_in): own_name}
        return names

    def prefix_maps(self, compiler: Compiler, own_name: str = "opsrepo") -> list[str]:
        return [f"-ffile-prefix-map={path}={name}" for path, name in self.short_names(compiler, own_name).items()]

    def is_built(self, compiler: Compiler) -> bool:
        """False for a damaged one too. From now on, pruning the cache leaves the part alone."""
        folder = self.folder(compiler)
        part_folder.hold(folder)
        is_whole = part_folder.is_whole(folder)
        (_found_whole.add if is_whole else _found_whole.discard)(folder)
        return is_whole

    def ensure(self, compiler: Compiler) -> Path:
        """Builds the part unless it is there, and returns its folder."""
        folder = self.folder(compiler)
        if folder in _found_whole and (folder / part_folder.INVENTORY).exists():
            return folder
        if not self.is_built(compiler):
            with part_folder.building(folder):
                if not self.is_built(compiler):
                    # Built in place, because a precompiled header remembers its path.
                    shutil.rmtree(folder, ignore_errors=True)
                    folder.mkdir(exist_ok=True)
                    (folder / _ORIGIN).write_bytes(os.fsencode(f"{PACKAGE}\0{folder}"))
                    self.build(compiler, folder)
                    part_folder.seal(folder)
        return folder


def own_files(inputs: Iterable[Path]) -> list[Path]:
    """Those of a compilation's inputs that are the user's, and not the toolkit's."""
    toolkit = (f"{PACKAGE}/", f"{cache_dir() / 'toolkit'}/")
    return [path for path in inputs if not str(path).startswith(toolkit)]


def compile_sdk_sources(
    compiler: Compiler, sources: Iterable[Path | Sequence[Path]], folder: Path, flags: Iterable[Argument]
) -> list[Path]:
    """Compiles some of the SDK's own sources into `folder`, in parallel, and returns the objects. See `as_one`."""
    all_flags = ["-c", "-Wall", "-Wextra", f"-I{BASE_INCLUDE}", f"-ffile-prefix-map={PACKAGE}=opsrepo", *flags]
    units = dict(map(as_one, sources))
    objects = {source: folder / "objects" / f"{source.stem}.o" for source in units}
    compiler.each(lambda source: compiler.compile(source, objects[source], [*all_flags, *units[source]]), objects)
    return list(objects.values())


def as_one(sources: Path | Sequence[Path]) -> tuple[Path, list[str]]:
    """A source and flags that compile several as one. Most of a small source's time goes to its headers."""
    *earlier, last = [sources] if isinstance(sources, Path) else sources
    return last, [word for source in earlier for word in ("-include", str(source))]
