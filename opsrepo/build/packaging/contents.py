"""Places what the build made where a package keeps it."""

import json
import posixpath
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from opsrepo.build.operators.aclnn import AclnnBuild
from opsrepo.build.operators.graph import GraphBuild
from opsrepo.build.operators.legacy_library import legacy_library_of
from opsrepo.build.operators.operator import OperatorBuild
from opsrepo.codegen import ops_info
from opsrepo.fingerprints import digest
from opsrepo.model.errors import UsageError
from opsrepo.model.kernel import KernelInfo
from opsrepo.model.names import snake_case
from opsrepo.package.layout import Identity
from opsrepo.package.manifest import MANIFEST_NAME, KernelSources, Manifest, PackagedOperator, PackageKind
from opsrepo.package.provenance import SOURCE_SUFFIXES
from opsrepo.package.writer import Contents
from opsrepo.toolchain.compiler import Compiler
from opsrepo.toolchain.host_side.ai_cpu_info import ai_cpu_json
from opsrepo.toolchain.toolkits.assembly import link_index_library

_TOP = Path("/package")
"""Stands for the package's own folder, in a manifest that is not on disk yet."""


class PackageTree:
    def __init__(self, identity: Identity) -> None:
        self.identity = identity
        self.layout = identity.layout
        self.contents = Contents(links=dict(self.layout.links))
        self.operators: dict[str, PackagedOperator] = {}
        self._binaries: dict[str, list[ops_info.Binary]] = {}
        self._members: dict[str, list[str]] = {self.layout.tiling_library: [], self.layout.inference_library: []}

    def add_operator(
        self, name: str, entries: Mapping[str, PackagedOperator], kernels: bool, jit: Mapping[str, KernelSources]
    ) -> None:
        """`jit` holds, by operator type, the sources that take the place of kernels."""
        for op_type, built in entries.items():
            if op_type in self.operators:
                raise UsageError(
                    f"{self.operators[op_type].folder} and {built.folder} both define {op_type}. "
                    "Rename one in OP_ADD, or leave one out of --ops."
                )
            tiling = self._add_host_library(self.layout.tiling_library, name, built.tiling_library)
            on_ai_core = bool(built.definition.column_count)
            ai_cpu = built.ai_cpu if kernels else None
            if ai_cpu:
                library = self._add_library(self.layout.ai_cpu_library, name, ai_cpu.library)
                ai_cpu = replace(ai_cpu, library=library)
            shared = built.inference_library == built.tiling_library
            self.operators[op_type] = replace(
                built,
                tiling_library=tiling,
                inference_library=(
                    tiling
                    if shared
                    else self._add_host_library(self.layout.inference_library, name, built.inference_library)
                ),
                kernels=self._add_kernels(name, built) if kernels and on_ai_core and op_type not in jit else (),
                jit=self._add_jit_sources(jit[op_type]) if op_type in jit else None,
                ai_cpu=ai_cpu,
            )

    def add_operator_files(self, graph: GraphBuild, kernel_sources: bool) -> None:
        """What a package offers its readers; the runtime needs none of it."""
        build, operator = graph.build, graph.build.operator
        for header in graph.proto_headers():
            # Upstream's samples for the AI Core and the AI CPU give their two headers one name.
            taken = self.contents.files.get(f"{self.layout.proto_headers}/{header.name}", header) != header
            self.contents.add(f"{self.layout.proto_headers}/{f'{operator.name}/' * taken}{header.name}", header)
        for name, path in build.package_files(self.layout).items():
            self.contents.add(name, path)
        for source in kernel_files(build) if kernel_sources else ():
            inside = source.relative_to(operator.folder / "op_kernel")
            name = posixpath.join(self.layout.kernel_sources, "" if self.identity.standalone else operator.name, inside)
            compiled = f"{self.layout.jit_root}/{source.relative_to(operator.root)}"
            if compiled in self.contents.files:
                self.contents.links[name] = compiled
                # Another operator of a standalone project may have brought it already.
                self.contents.files.pop(name, None)
            else:
                self.contents.add(name, source)

    def add_api(self, apis: Sequence[AclnnBuild], library: Path) -> None:
        self.contents.add(self.layout.api_library, library)
        if stand_in := legacy_library_of(library):
            self.contents.add(f"{posixpath.dirname(self.layout.api_library)}/{stand_in.name}", stand_in)
        add_api_headers(self.contents, self.layout.api_header_folders, self.layout.summary_header, apis)

    def add_manifest(self, kind: PackageKind, name: str, left_out: Mapping[str, str] | None = None) -> None:
        manifest = Manifest(kind, name, self.identity.soc.name, self.operators, left_out=left_out or {})
        self.contents.add(MANIFEST_NAME, manifest.text(_TOP))

    def add_descriptions(self) -> None:
        layout = self.layout
        definitions = {op_type: operator.definition for op_type, operator in self.operators.items()}
        self.contents.add_json(layout.ops_info, ops_info.ops_info(d for d in definitions.values() if d.column_count))
        if kernels := {name: ai_cpu_json(each.ai_cpu.info) for name, each in self.operators.items() if each.ai_cpu}:
            self.contents.add_json(layout.ai_cpu_config, kernels)
        summary = {}
        for op_type, binaries in sorted(self._binaries.items()):
            summary[op_type] = ops_info.binary_info(definitions[op_type], binaries)
            listing = ops_info.binary_list(definitions[op_type], binaries)
            self.contents.add_json(f"{layout.kernel_configs}/{snake_case(op_type)}.json", listing)
        if summary:
            self.contents.add_json(f"{layout.kernel_configs}/binary_info_config.json", summary)

    def add_host_indexes(self, compiler: Compiler, work_dir: Path) -> None:
        """The libraries that have CANN's names load those of the single operators."""
        for name, members in self._members.items():
            relative = (posixpath.relpath(member, posixpath.dirname(name)) for member in sorted(set(members)))
            output = work_dir / posixpath.basename(name)
            link_index_library(compiler, [f"$ORIGIN/{member}" for member in relative], output)
            self.contents.add(name, output)

    def _add_host_library(self, index: str, operator: str, library: Path | None) -> Path | None:
        return None if library is None else self._add_library(index, operator, library)

    def _add_library(self, index: str, operator: str, library: Path) -> Path:
        # Each operator keeps its own library: operators reuse names, and one link would merge their inline functions.
        name = f"{posixpath.dirname(index)}/{self.identity.name}/lib{operator}.so"
        if index == self.layout.tiling_library and (stand_in := legacy_library_of(library)):
            # It looks for the stand-in only if it has a name that CANN gives to tiling libraries.
            folder = f"{posixpath.dirname(name)}/{operator}"
            name = f"{folder}/{library.name}"
            self.contents.add(f"{folder}/{stand_in.name}", stand_in)
        self.contents.add(name, library)
        self._members.setdefault(index, []).append(name)
        return _TOP / name

    def _add_kernels(self, operator: str, built: PackagedOperator) -> tuple[Path, ...]:
        names = []
        binaries = self._binaries.setdefault(built.definition.type, [])
        for library in built.kernels:
            description = library.with_suffix(".json").read_bytes()
            # Named by content, so that a program that outlives an upgrade fails instead of mixing two versions.
            name = digest(library.read_bytes() + description)[:32]
            stem = f"{self.layout.kernels}/{operator}/{built.definition.type}_{name}"
            self.contents.add(f"{stem}.o", library)
            self.contents.add(f"{stem}.json", description)
            path = posixpath.relpath(f"{stem}.o", self.layout.kernel_root)
            binaries.append(ops_info.Binary(path, KernelInfo.from_json(json.loads(description))))
            names.append(_TOP / f"{stem}.o")
        return tuple(names)

    def _add_jit_sources(self, sources: KernelSources) -> KernelSources:
        for name in sources.files:
            self.contents.add(f"{self.layout.jit_root}/{name}", sources.root / name)
        return replace(sources, root=_TOP / self.layout.jit_root)


def kernel_files(build: OperatorBuild) -> list[Path]:
    found = (build.operator.folder / "op_kernel").rglob("[!.]*")
    return sorted(path for path in found if path.suffix in SOURCE_SUFFIXES and path.is_file())


def add_api_headers(contents: Contents, folders: Sequence[str], summary: str, apis: Sequence[AclnnBuild]) -> None:
    """The first folder gets the headers, and the others get headers that include those."""
    home, *others = folders
    headers = {header.name: header for api in apis for header in api.public_headers()}
    for name, header in headers.items():
        contents.add(f"{home}/{name}", header)
    contents.add(f"{home}/{summary}", "#pragma once\n" + "".join(f'#include "{name}"\n' for name in sorted(headers)))
    for folder in others:
        for name in (*headers, summary):
            contents.add(f"{folder}/{name}", f'#include "{posixpath.relpath(home, folder)}/{name}"\n')
