"""A standalone project's library-only build: PREFIX/op_api/, whose libraries carry their operators."""

from collections.abc import Mapping
from pathlib import Path

from opsrepo.build.operators.aclnn import API_LIBRARY, AclnnBuild
from opsrepo.build.packaging.contents import PackageTree
from opsrepo.build.packaging.standalone import PROTOTYPES, all_prototypes
from opsrepo.build.packaging.static_library import embedding_objects
from opsrepo.codegen.render import render
from opsrepo.files import write_file
from opsrepo.package.installer import trees
from opsrepo.package.vendors import refusals_as_errors
from opsrepo.toolchain.compiler import Compiler
from opsrepo.toolchain.host_side.opdev import link_api_library


def write_project_library(
    compiler: Compiler, vendor: str, operators: Mapping[AclnnBuild, PackageTree], work_dir: Path, folder: Path
) -> list[Path]:
    """Returns the files that it wrote under `folder`."""
    with refusals_as_errors():
        trees.refuse_real_toolkit(folder)
    objects = embedding_objects(compiler, operators, work_dir)
    shared, static = work_dir / API_LIBRARY, work_dir / f"lib{vendor}.a"
    link_api_library(compiler, objects, shared)
    compiler.archive(objects, static)
    files: dict[str, str | bytes] = {
        **{f"include/{header.name}": header.read_bytes() for api in operators for header in api.public_headers()},
        f"include/{PROTOTYPES}": all_prototypes([api.build for api in operators]),
        **{f"lib/{library.name}": library.read_bytes() for library in (shared, static)},
        f"lib/cmake/{vendor}/{vendor}-config.cmake": f'include("${{CMAKE_CURRENT_LIST_DIR}}/{vendor}-targets.cmake")\n',
        f"lib/cmake/{vendor}/{vendor}-targets.cmake": render("library_targets.cmake.j2", vendor=vendor),
    }
    for name, content in files.items():
        write_file(folder / name, content, executable=name.endswith(".so"))
    return [folder / name for name in files]
