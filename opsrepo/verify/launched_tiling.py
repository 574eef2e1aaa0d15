"""The tiling struct of a standalone project's kernel that is launched directly, outside its project's build."""

from pathlib import Path

from opsrepo.codegen.kernel_structs import structs_with_default
from opsrepo.files import write_file
from opsrepo.model.soc import Soc
from opsrepo.project.repository import Repository, is_standalone
from opsrepo.toolchain.compiler import Compiler
from opsrepo.toolchain.host_side.library import compile_host_source, describe_tiling_structs


def tiling_header(compiler: Compiler, kernel: Path, soc: Soc, folder: Path) -> Path | None:
    """Written to `folder`. None if `kernel` is no project's, or if its host registers no struct."""
    root = next((each.parent for each in kernel.parents if each.name == "op_kernel"), None)
    if root is None or not is_standalone(root):
        return None
    project = Repository.open(root)
    operators = project.operators()
    owners = [each for each in operators if each.kernel_source(each.name, soc) == kernel.resolve()] or operators
    if len(owners) != 1:
        return None
    folder.mkdir(exist_ok=True)
    sources = [*owners[0].defining_files, *owners[0].tiling_sources(soc)]
    objects = {source: folder / f"{index}.o" for index, source in enumerate(sources)}
    for source, output in objects.items():
        compile_host_source(compiler, source, output, project.root, project.include_dirs)
    registered = describe_tiling_structs(compiler, list(objects.values()), folder, project.root)
    if not registered:
        return None
    header = folder / "tiling_structs.h"
    write_file(header, f'#include "kernel_operator.h"\n{structs_with_default(registered, owners[0].name)}')
    return header
