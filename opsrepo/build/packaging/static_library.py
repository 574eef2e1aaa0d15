"""The static package: an archive whose aclnn functions carry their operators with them."""

import posixpath
import shutil
from collections.abc import Mapping, Sequence
from pathlib import Path

from opsrepo.build.operators.aclnn import AclnnBuild, objects_of
from opsrepo.build.packaging.contents import PackageTree, add_api_headers
from opsrepo.codegen.render import render
from opsrepo.files import write_file
from opsrepo.package.embedded import embed, embedded_id
from opsrepo.package.layout import Identity
from opsrepo.package.writer import Contents, tar_bytes, version_info
from opsrepo.toolchain.compiler import Compiler
from opsrepo.toolchain.host_side.opdev import support_objects
from opsrepo.toolchain.toolkits.acl import ACL_INCLUDE

_REDIRECTED = {"OpsrepoPrepareOperator": "opsrepo_prepare", "OpsrepoBeginExecutorV1": "opsrepo_begin"}
"""Where generated and hand-written first phases start, and what embedded.cpp.j2 puts in their place."""


def write_static_package(
    compiler: Compiler,
    identity: Identity,
    operators: Mapping[AclnnBuild, PackageTree],
    work_dir: Path,
    output: Path,
    left_out: Mapping[str, str],
) -> None:
    members = embedding_objects(compiler, operators, work_dir)
    library = work_dir / identity.static_library
    compiler.archive([*members, *support_objects(compiler, objects_of(operators), work_dir)], library)
    contents = Contents()
    contents.add(f"lib64/{library.name}", library)
    contents.add("version.info", version_info(identity, "static"))
    if left_out:
        contents.add("left_out.txt", "".join(f"{folder}: {cause}\n" for folder, cause in left_out.items()))
    add_api_headers(contents, ("include", "include/aclnnop"), f"aclnn_ops_{identity.repository}.h", list(operators))
    files = {posixpath.join(identity.static_stem, name): content for name, content in contents.files.items()}
    write_file(output, tar_bytes(files))


def embedding_objects(compiler: Compiler, operators: Mapping[AclnnBuild, PackageTree], work_dir: Path) -> list[Path]:
    """Each tree holds one operator, so a program grows only by the operators that it calls."""
    shutil.rmtree(work_dir, ignore_errors=True)
    ids = {api.build.subject: _embed(tree, work_dir / api.build.subject) for api, tree in operators.items()}
    members = compiler.each(lambda api: _members(compiler, api, ids, work_dir), operators)
    return [member for each in members for member in each]


def _embed(tree: PackageTree, folder: Path) -> str:
    """Writes the operator as text, and returns its id."""
    tree.add_manifest("static", tree.identity.static_library)
    text = embed(tree.contents.files)
    write_file(folder / "package.txt", text)
    return embedded_id(text)


def _members(compiler: Compiler, api: AclnnBuild, ids: Mapping[str, str], work_dir: Path) -> Sequence[Path]:
    """A linker drops members that nothing refers to, so the aclnn functions call into the one with the operator."""
    name, own_id = api.build.operator.name, ids[api.build.subject]
    folder = work_dir / api.build.subject
    operators = (*api.build.context.related(api.build.operator), *api.borrowed.kernels)
    launched = [ids[each.relative_folder] for each in operators if each.relative_folder in ids]
    hand_written = launched if api.build.operator.api_sources else []
    write_file(folder / "embedded.cpp", render("embedded.cpp.j2", id=own_id, launched=hand_written))
    carrier = folder / f"{name}_package.o"
    compiler.compile(Path("embedded.cpp"), carrier, ["-c", "-O1", f"-I{ACL_INCLUDE}"], cwd=folder)
    renames = [f"--redefine-sym={symbol}={prefix}_{own_id}" for symbol, prefix in _REDIRECTED.items()]
    # Another operator's generated functions must come from its own members, which carry it.
    elsewhere = [each.weak_generated_object for each in api.wrapped if each.build.subject in ids]
    objects = [each for each in api.objects if each not in elsewhere]
    callers = [folder / f"{name}_{index}.o" for index in range(len(objects))]
    for source, caller in zip(objects, callers, strict=True):
        compiler.run(["objcopy", *renames, source, caller], f"cannot rewrite {source}")
    return [*callers, carrier]
