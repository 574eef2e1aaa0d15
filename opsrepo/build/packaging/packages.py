"""Builds the selected operators and writes their packages into build_out/."""

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from opsrepo.build.context import BuildContext
from opsrepo.build.engine.runner import BuildFailed, Progress, run_steps
from opsrepo.build.engine.step import Step, StepResult
from opsrepo.build.failures import Failures
from opsrepo.build.operators.aclnn import API_LIBRARY, AclnnBuild, objects_of
from opsrepo.build.operators.graph import GraphBuild
from opsrepo.build.operators.legacy_library import add_legacy_library
from opsrepo.build.operators.operator import OperatorBuild
from opsrepo.build.operators.tiling_registration import registration_step
from opsrepo.build.packaging.contents import PackageTree
from opsrepo.build.packaging.jit import scan_step, scanned_sources
from opsrepo.build.packaging.project_library import write_project_library
from opsrepo.build.packaging.standalone import PROTOTYPES, all_prototypes
from opsrepo.build.packaging.static_library import write_static_package
from opsrepo.build.state import TaskFiles
from opsrepo.device.options import CHECKS_VARIABLE
from opsrepo.fingerprints import fingerprint
from opsrepo.model.errors import OpsrepoError, UsageError
from opsrepo.package.layout import Identity
from opsrepo.package.provenance import PROVENANCE_NAME, own_sources, source_hashes
from opsrepo.package.writer import Contents, write_run_file
from opsrepo.project.operator import Operator
from opsrepo.toolchain.host_side.opdev import link_api_library
from opsrepo.toolchain.parts import PACKAGE
from opsrepo.toolchain.toolkits.acl import ACL

OUTPUT_FOLDER = "build_out"

Remembered = Callable[[str], Mapping[str, Any]]
"""What the last run of the step with this name returned."""


@dataclass(frozen=True)
class PackageOptions:
    static: bool = False
    jit: bool = False
    aicpu: bool = True
    without_kernels: frozenset[str] = frozenset()
    kernel_sources: bool = True
    skip_unsupported: bool = False
    library: Path | None = None
    """A folder for libraries that carry the operators, which then take the place of the .run file."""


def package_identity(context: BuildContext, kind: Literal["custom", "full"], vendor: str | None = None) -> Identity:
    settings = context.repository.settings
    return Identity(kind, settings.name, settings.version, vendor or settings.vendor, context.soc)


class PackageBuild:
    def __init__(
        self,
        context: BuildContext,
        identity: Identity,
        builds: Sequence[OperatorBuild],
        options: PackageOptions,
        failures: Failures | None = None,
    ) -> None:
        """`failures` holds the operators that have failed already."""
        self.failures = failures or Failures(context)
        self._context = context
        self._identity = identity
        self._options = options
        # Sorted, so that the order of --ops does not change the bytes.
        self._apis = [AclnnBuild(build) for build in sorted(builds, key=lambda build: build.subject)]
        self._graphs = {api: GraphBuild(api.build, options.aicpu) for api in self._apis}
        self._steps = {api: self._operator_steps(api) for api in self._apis}
        self._work_dir = context.build_dir / "packages" / identity.name
        self.run_file = context.root / OUTPUT_FOLDER / identity.run_file
        self.static_file = self.run_file.with_name(f"{identity.static_stem}.tar.gz")

    @property
    def outputs(self) -> list[Path]:
        first = self._options.library / "lib" / API_LIBRARY if self._options.library else self.run_file
        return [first, *([self.static_file] if self._options.static else [])]

    def run(self, progress: Progress | None = None) -> None:
        self._try_each({api: self._steps[api] for api in self._apis}, progress)
        try:
            self._pack(progress)
        except BuildFailed as failed:
            if len(self._apis) == 1 or "cannot link" not in str(failed):
                raise
            # The aclnn code of all operators is linked at once. Linking each alone tells whose call it is.
            links = {api: [*self._steps[api], api.library_step(self._dependencies_of(api))] for api in self._apis}
            self._try_each(links, progress)
            self._pack(progress)
        self._remove_other_packages()

    def _try_each(self, steps: Mapping[AclnnBuild, Sequence[Step]], progress: Progress | None) -> None:
        """Drops the operators that fail, if that was asked for."""
        failures = self.failures
        total = len(self._apis) + len(failures.errors)
        failures.run({api.build.operator: own for api, own in steps.items()}, progress)
        failures.errors |= self._refusals()
        self._apis = [api for api in self._apis if api.build.operator not in failures.errors]
        if failures.errors and not (self._options.skip_unsupported and self._apis):
            raise failures.error(total, "`pkg --skip-unsupported` packs the others." if self._apis else "")

    def _refusals(self) -> dict[Operator, OpsrepoError]:
        """Of the operators that were built, those that the chip's compiler would refuse."""
        built = (api.build for api in self._apis if api.build.operator not in self.failures.errors)
        compiled = (build for build in built if self._has_kernels(build) and not self._is_jit(build))
        return {build.operator: refusal for build in compiled if (refusal := build.kernels.refusal())}

    def _pack(self, progress: Progress | None) -> None:
        """A run of its own, because it reads what the others remembered."""
        state = TaskFiles(str(self._context.build_dir / "state"))
        run_steps(self._context, self.package_steps(state.remembered), progress)

    def _dependencies_of(self, api: AclnnBuild) -> list[AclnnBuild]:
        wanted = {each.subject for each in api.build.dependencies}
        return [each for each in self._apis if each.build.subject in wanted]

    def all_steps(self, remembered: Remembered) -> list[Step]:
        """What `run` does, as one graph in which an operator that fails stops the package."""
        steps = self.operator_steps()
        return [*steps, *self.package_steps(remembered, after=steps)]

    def operator_steps(self) -> list[Step]:
        return [step for api in self._apis for step in self._steps[api]]

    def package_steps(self, remembered: Remembered, after: Sequence[Step] = ()) -> list[Step]:
        """What they pack is known only once the operators' steps have run, so they report it as they read it."""
        context, options = self._context, self._options
        builds = [api.build for api in self._apis]
        sources = [context.root / name for build in builds for name in own_sources(context.root, build.subject)]
        steps = self.operator_steps()
        made = [path for step in steps if step.kind in ("link", "scan", "graph") for path in step.outputs]
        objects = [each for api in self._apis for each in api.objects]
        choices: list[object] = [options.jit, options.aicpu, sorted(options.without_kernels)]
        choices += [options.kernel_sources, options.library]
        # Which operator type an option is for is not known before the definitions are built.
        kernel_options = [build.operator.given_kernel_options(context.soc) for build in builds]
        tables = filter(Path.is_file, [context.repository.system.kernel_config.path])
        choices += [kernel_options, self.failures.causes(), os.getenv(CHECKS_VARIABLE)]
        settings = context.settings(ACL, extra=[fingerprint((PACKAGE / "package",)), self._identity, choices])
        inputs = [*(build.definitions_file for build in builds), *made, *objects, *sources, *tables]
        waits = [*context.needs(ACL), *(step.name for step in after)]
        actions = {self.run_file: lambda: self._write_run_file(remembered), self.static_file: self._write_static_file}
        return [
            Step(
                "package",
                output.name,
                actions.get(output, self._write_library),
                inputs=inputs,
                outputs=[output],
                # The first is the one whose link may fail, and a failed build must leave build_out/ as it was.
                after=[*waits, *([f"package:{self.outputs[0].name}"] if output != self.outputs[0] else [])],
                settings=settings,
            )
            for output in self.outputs
        ]

    def _operator_steps(self, api: AclnnBuild) -> list[Step]:
        build = api.build
        steps = [build.define_step(), *build.tiling_steps(), *self._graphs[api].steps(), *api.steps()]
        steps += build.package_steps()
        if build.operator.definitions and not build.operator.is_dsl:
            steps.append(registration_step(build))
        if self._has_kernels(build):
            steps.append(scan_step(build) if self._is_jit(build) else build.kernel_step())
        return steps

    def _is_jit(self, build: OperatorBuild) -> bool:
        """A DSL operator's kernel is its sources anyway."""
        return self._options.jit and not build.operator.is_dsl

    def _has_kernels(self, build: OperatorBuild) -> bool:
        return build.operator.name not in self._options.without_kernels

    def _configured(self) -> list[AclnnBuild]:
        return [api for api in self._apis if self._graphs[api].has_kernels]

    def _tree_of(self, apis: Sequence[AclnnBuild], for_graphs: bool = True) -> PackageTree:
        tree = PackageTree(self._identity)
        for api in apis:
            build, kernels = api.build, self._has_kernels(api.build)
            entries = (self._graphs[api] if for_graphs else build).packaged()
            jit = scanned_sources(build) if kernels and self._is_jit(build) else {}
            tree.add_operator(build.operator.name, entries, kernels, jit)
        return tree

    def _write_run_file(self, remembered: Remembered) -> StepResult:
        for refusal in self._refusals().values():
            raise refusal
        compiler, root, apis = self._context.compiler, self._context.root, self._configured()
        tree = self._tree_of(apis)
        for api in apis:
            tree.add_operator_files(self._graphs[api], self._options.kernel_sources)
        if self._identity.standalone:
            tree.contents.add(f"{tree.layout.proto_headers}/{PROTOTYPES}", all_prototypes([api.build for api in apis]))
        library = self._work_dir / os.path.basename(tree.layout.api_library)
        link_api_library(compiler, objects_of(apis), library)
        add_legacy_library(compiler, library)
        tree.add_api(apis, library)
        tree.add_host_indexes(compiler, self._work_dir)
        tree.add_descriptions()
        tree.add_manifest(self._identity.kind, self._identity.name, self.failures.causes())
        hashes = {
            api.build.subject: source_hashes(root, api.build.subject, self._files_read(api, remembered)) for api in apis
        }
        tree.contents.add_json(PROVENANCE_NAME, hashes)
        write_run_file(self.run_file, self._identity, tree.contents)
        sources = {root / name for each in hashes.values() for name in each}
        return StepResult(frozenset({*sources, *self._packed(tree.contents)}))

    def _single_trees(self) -> dict[AclnnBuild, PackageTree]:
        trees = {api: self._tree_of([api], for_graphs=False) for api in self._apis if api.build.definitions()}
        if not trees:
            raise UsageError("a static package serves only eager calls, and none of these operators has a definition.")
        return trees

    def _write_library(self) -> StepResult:
        trees, folder = self._single_trees(), self.outputs[0].parent.parent
        work_dir = self._work_dir / "library"
        written = write_project_library(self._context.compiler, self._identity.vendor, trees, work_dir, folder)
        packed = frozenset(path for tree in trees.values() for path in self._packed(tree.contents))
        return StepResult(packed, outputs=frozenset(written))

    def _write_static_file(self) -> StepResult:
        trees = self._single_trees()
        write_static_package(
            self._context.compiler,
            self._identity,
            trees,
            self._work_dir / "static",
            self.static_file,
            self.failures.causes(),
        )
        return StepResult(frozenset(path for tree in trees.values() for path in self._packed(tree.contents)))

    def _packed(self, contents: Contents) -> Iterator[Path]:
        paths = (content for content in contents.files.values() if isinstance(content, Path))
        return (path for path in paths if not path.is_relative_to(self._work_dir))

    def _files_read(self, api: AclnnBuild, remembered: Remembered) -> set[str]:
        """The repository's files that the compiler reported."""
        top = f"{self._context.root}/"
        read = (name for step in self._steps[api] for name in remembered(step.name).get("inputs", ()))
        return {name[len(top) :] for name in read if name.startswith(top) and not name.startswith(f"{top}build/")}

    def _remove_other_packages(self) -> None:
        """Like CANN's build, so that build_out/*.run names the package just built. Other files stay."""
        for path in set(written_packages(self._context.root, self._identity.standalone)) - set(self.outputs):
            path.unlink(missing_ok=True)


def written_packages(root: Path, standalone: bool = False) -> list[Path]:
    patterns = "custom_opp_*.run" if standalone else "cann-*ops-*_linux-*.run", "cann-*ops-*-static*_linux-*.tar.gz"
    return [path for pattern in patterns for path in (root / OUTPUT_FOLDER).glob(pattern)]
