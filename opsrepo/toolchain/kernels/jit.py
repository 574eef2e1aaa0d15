"""Compiles the kernel of a --jit package when it is first launched."""

import shutil
import tempfile
from pathlib import Path

from opsrepo.codegen.render import TEMPLATES
from opsrepo.fingerprints import digest_of, file_digest, fingerprint
from opsrepo.model.definition import OperatorDefinition
from opsrepo.model.shared_types import FIRST_TILINGS_MACRO
from opsrepo.model.soc import Soc
from opsrepo.model.tiling import TilingStruct
from opsrepo.model.version import VERSION
from opsrepo.package.locations import cache_dir
from opsrepo.package.manifest import KernelSources
from opsrepo.toolchain import part_folder
from opsrepo.toolchain.compiler import Compiler
from opsrepo.toolchain.kernels.library import build_kernel
from opsrepo.toolchain.kernels.sdk import kernel_part
from opsrepo.toolchain.parts import PACKAGE


def jit_kernel(sources: KernelSources, definition: OperatorDefinition, column: int, soc: Soc) -> Path:
    """The column's library, with its description beside it. The cache keeps it, keyed by all that went into it."""
    flags = sources.flags if sources.whole_api_tilings else (*sources.flags, f"-D{FIRST_TILINGS_MACRO}")
    compiler, column = Compiler(flags=flags), definition.binary_column(column)
    library = cache_dir() / "jit" / _key(compiler, sources, definition, column, soc) / f"{definition.type}_{column}.o"
    part_folder.hold(library.parent)
    with part_folder.building(library.parent):
        if part_folder.is_whole(library.parent):
            return library
        shutil.rmtree(library.parent, ignore_errors=True)
        library.parent.mkdir()
        root = sources.root.resolve()
        include_dirs = [root / folder for folder in sources.include_dirs]
        neighbours = {name: root / folder for name, folder in sources.neighbours.items()}
        structs = {name: TilingStruct.from_json(each) for name, each in sources.tiling_structs.items()}
        with tempfile.TemporaryDirectory(dir=library.parent) as work:
            places = (library, Path(work), root, include_dirs)
            build_kernel(compiler, root / sources.entry, definition, column, soc, *places, structs.copy, neighbours)
        part_folder.seal(library.parent)
    return library


def _key(compiler: Compiler, sources: KernelSources, definition: OperatorDefinition, column: int, soc: Soc) -> str:
    generator = fingerprint((PACKAGE / "toolchain", TEMPLATES.parent))
    settings = [VERSION, generator, kernel_part(soc).folder(compiler).name, soc.name, definition.to_json(), column]
    files = [(name, file_digest(sources.root / name)) for name in sources.files]
    return digest_of(settings, sources.to_json(None), files)[:32]
