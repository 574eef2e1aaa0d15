"""The steps that turn an operator's tests of its aclnn functions into one program."""

import os
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from opsrepo.build.context import BuildContext, header_names
from opsrepo.build.engine.step import Step, StepResult
from opsrepo.build.operators.aclnn import AclnnBuild
from opsrepo.build.operators.borrowing import api_index
from opsrepo.build.operators.common import common_steps
from opsrepo.build.operators.operator import OperatorBuild
from opsrepo.build.runs.unit_tests import UnitPackage, UnitProgram
from opsrepo.files import read_text
from opsrepo.model.errors import UsageError
from opsrepo.package.manifest import MANIFEST_NAME, Manifest, PackagedOperator
from opsrepo.project.api_tests import ApiHelpers
from opsrepo.project.operator import Operator
from opsrepo.project.unit_tests import unit_test_folder
from opsrepo.toolchain.compiler import CompileError
from opsrepo.toolchain.programs.api_tests import ApiKit
from opsrepo.toolchain.programs.unit_tests import TestKit, missing_package

_INSTALLED_HEADER = r'#\s*include\s*["<](aclnnop|level2)/aclnn_(?!util\b)'


class ApiTestBuild:
    """The repository's helpers, and a source that several operators call, are compiled once for all."""

    def __init__(self, context: BuildContext, kit: TestKit, helpers: ApiHelpers) -> None:
        self._context = context
        self._kit = ApiKit(kit)
        self._helpers = helpers
        self._helper_headers = header_names(self._helpers.stub_dir.parent)

    def program(self, operator: Operator, tests: Sequence[Path]) -> UnitProgram:
        """One for all the files, since in CANN's build a SoC that a case sets stays set for the later ones."""
        context, build = self._context, OperatorBuild(self._context, operator)
        api, executable = AclnnBuild(build), build.folder / "ut" / "op_api" / "tests"
        sources = api.all_sources
        wrapped = {source: AclnnBuild(owner).wrapped_by(source) for owner, source in sources}
        own = [api] if _has_generated(operator) else []
        generated = [*own, *api.wrapped] if self._helpers.links_generated_functions else []
        for_tests = [api] if generated or _mention(_INSTALLED_HEADER, tests) else []
        with_headers = [*generated, *for_tests, *(each for apis in wrapped.values() for each in apis)]
        compiling = [
            *(self._compile(None, source) for source in self._helpers.sources),
            *(self._compile(build, source, for_tests) for source in tests),
            *(self._compile(owner, source, wrapped[source]) for owner, source in sources),
            *(common_steps(context, for_api=True) if sources else []),
        ]
        objects = [*(step.outputs[0] for step in compiling), *(each.generated_object for each in generated)]
        link = Step(
            "test",
            f"{build.subject}/op_api",
            lambda: self._kit.link(objects, executable),
            inputs=objects,
            outputs=[executable],
            after=context.needs(*self._kit.link_parts),
            settings=context.settings(*self._kit.link_parts, extra=objects),
        )
        steps = [*(step for each in with_headers for step in each.header_steps()), *compiling, link]
        # Only a generated function tiles, and it then looks for its kernel.
        tiles = generated and (not sources or _mention(r"\baclnnInner", operator.api_sources))
        packages = [*(_whole_package(each.build) for each in generated if tiles), *_inference_packages(api)]
        return UnitProgram(operator, "op_api", "op_api", tests, executable, steps, packages=packages)

    def _compile(self, owner: OperatorBuild | None, source: Path, generated: Sequence[AclnnBuild] = ()) -> Step:
        """The source may include the headers of `generated`."""
        context, helpers = self._context, self._helpers
        name, place = os.path.relpath(source, context.root), (owner or context).place("api")
        output = context.build_dir / "tests" / "ut" / "op_api" / f"{name.replace('../', '__/')}.o"
        is_test_code = owner is None or source.is_relative_to(unit_test_folder(owner.operator))
        headers = [folder for api in generated for folder in (api.include_dir, api.include_dir / "aclnnop")]
        folders = [*(helpers.include_dirs if is_test_code else ()), *place.include_dirs, *headers]
        flags = self._kit.flags(place.compiler, context.root, helpers.stub_dir, folders)
        names = [owner.header_names, *header_names(unit_test_folder(owner.operator))] if owner else []

        def build() -> StepResult:
            try:
                return StepResult.of([place.compiler.compile(source, output, ["-c", *flags], context.root)])
            except CompileError as error:
                if advice := missing_package(str(error)):
                    raise UsageError(f"{error}\n{advice}") from None
                raise

        return Step(
            "test",
            f"op_api/{name}",
            build,
            inputs=[source],
            outputs=[output],
            after=[*context.needs(self._kit.part), *(step.name for api in generated for step in api.header_steps())],
            settings=context.settings(self._kit.part, extra=[*names, *self._helper_headers, place.key, *headers]),
            cached=True,
            editor_commands=lambda: {source: flags} if is_test_code else {},
        )


def _inference_packages(api: AclnnBuild) -> list[UnitPackage]:
    """For INFER_SHAPE. A case may claim any SoC, so an operator need not be configured for the device's."""
    index = api_index(api.build.context)
    inferring = {
        owner.subject: owner
        for owner, source in api.all_sources
        if owner.inference_library and any(text.infers_shapes for text in index.with_headers(source))
    }

    def package(build: OperatorBuild) -> UnitPackage:
        def operators() -> dict[str, PackagedOperator]:
            definitions = (each.definition for each in build.all_definitions())
            return {
                each.type: PackagedOperator(each, build.subject, None, build.inference_library, kernels=())
                for each in definitions
            }

        steps = [*build.object_steps("tiling", build.tiling_sources), *build.inference_steps()]
        return replace(_package(build, "inference", steps, operators), is_under_test=build.subject == api.build.subject)

    return [*map(package, inferring.values())]


def _whole_package(build: OperatorBuild) -> UnitPackage:
    steps = [*build.tiling_steps(), *build.inference_steps(), build.kernel_step()]
    return _package(build, "tiling and kernels", steps, build.packaged)


def _package(
    build: OperatorBuild, content: str, steps: Sequence[Step], operators: Callable[[], dict[str, PackagedOperator]]
) -> UnitPackage:
    context, folder = build.context, build.folder / "ut" / content.partition(" ")[0]
    manifest = Step(
        "test",
        f"{build.subject}/{folder.name}",
        lambda: Manifest("working-tree", "the working tree", context.soc.name, operators(), context.root).write(folder),
        inputs=[build.definitions_file],
        outputs=[folder / MANIFEST_NAME],
        settings=context.settings(),
    )
    return UnitPackage(f"the {content} of {build.operator.name}", folder, [build.define_step(), *steps, manifest])


def _has_generated(operator: Operator) -> bool:
    return any(each.aclnn != "aclnn_exclude" for each in operator.definitions)


def _mention(pattern: str, sources: Iterable[Path]) -> bool:
    return any(re.search(pattern, read_text(source)) for source in sources)
