"""Finds what a --jit package must carry for an operator's kernels to compile elsewhere."""

import json
import os
from dataclasses import asdict
from pathlib import Path

from opsrepo.build.engine.step import Step, StepResult
from opsrepo.build.operators.kernel_context import HostStructs, kernel_folders
from opsrepo.build.operators.operator import OperatorBuild
from opsrepo.files import write_file
from opsrepo.model.definition import OperatorDefinition
from opsrepo.model.errors import UsageError
from opsrepo.package.manifest import KernelSources
from opsrepo.toolchain.compiler import Compiled
from opsrepo.toolchain.header_search import found_folders
from opsrepo.toolchain.kernels.library import KernelBuild
from opsrepo.toolchain.kernels.sdk import kernel_part
from opsrepo.toolchain.parts import PACKAGE

_LISTING = "kernel_sources.json"


def scan_step(build: OperatorBuild) -> Step:
    """Preprocesses every column, since a header may be included for one dtype only."""
    context, soc, operator = build.context, build.context.soc, build.operator
    root, work_dir = context.root, build.folder / "scan"
    structs = HostStructs(build, work_dir / "structs")
    neighbours = kernel_folders(context, operator)

    def files_of(source: Path, definition: OperatorDefinition) -> set[Path]:
        read: set[Path] = set()
        include_dirs = build.kernels.include_dirs(definition)
        for column in range(definition.column_count):
            kernel = KernelBuild(context.compiler, source, definition, column, soc, work_dir, root, include_dirs)
            kernel.add_neighbours(neighbours)
            kernel.plan(structs)
            # A dependency's header is reached through a link in the work folder.
            read |= {path.resolve() if path.is_relative_to(work_dir) else path for path in kernel.inputs}
        read = {
            path
            for path in read
            if not any(map(path.is_relative_to, (PACKAGE, context.folder_of(kernel_part(context.soc)))))
        }
        if outside := sorted(path for path in read if not path.is_relative_to(root)):
            raise UsageError(
                f"{source} includes {outside[0]}, which is outside the repository, so a --jit package cannot "
                "carry it. Move it in, or leave --jit out."
            )
        return read

    def scan() -> StepResult:
        listing, read = {}, set()
        for definition in (each.definition for each in build.definitions()):
            source = operator.kernel_source(definition.kernel_file, soc)
            files = files_of(source, definition)
            include_dirs = (*build.kernels.include_dirs(definition), *found_folders())
            read |= files
            listing[definition.type] = KernelSources(
                root=root,
                entry=os.path.relpath(source, root),
                include_dirs=tuple(os.path.relpath(folder, root) for folder in include_dirs),
                files=tuple(sorted(os.path.relpath(path, root) for path in files)),
                flags=context.compiler.flags,
                neighbours={name: os.path.relpath(folder, root) for name, folder in neighbours.items()},
                tiling_structs={name: asdict(each) for name, each in structs().items()} if structs.compiled else {},
            ).to_json(".")
        write_file(build.folder / _LISTING, json.dumps(listing))
        return StepResult.of([Compiled(frozenset(read)), *structs.compiled])

    extra = [operator.kernel_source("", soc), build.header_names, structs.key, *neighbours.values()]
    extra += map(str, operator.given_kernel_options(soc))
    return Step(
        "scan",
        build.subject,
        scan,
        inputs=[build.definitions_file],
        outputs=[build.folder / _LISTING],
        after=context.needs(kernel_part(context.soc)),
        settings=context.settings(kernel_part(context.soc), extra=extra),
    )


def scanned_sources(build: OperatorBuild) -> dict[str, KernelSources]:
    """By operator type. Valid after `scan_step`."""
    listing = json.loads((build.folder / _LISTING).read_bytes())
    return {op_type: KernelSources.from_json(entry, build.context.root) for op_type, entry in listing.items()}
