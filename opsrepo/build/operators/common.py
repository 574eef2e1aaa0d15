"""The sources in a repository's common/src, which its operators may call."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from pathlib import Path

from opsrepo.build.context import BuildContext, Place
from opsrepo.build.engine.step import Step, StepResult
from opsrepo.model.errors import first_cause
from opsrepo.project.recipe import matching
from opsrepo.toolchain.compiler import Compiled, CompileError
from opsrepo.toolchain.host_side.library import HOST, compile_host_source
from opsrepo.toolchain.host_side.opdev import OPDEV, compile_api_source

_PLUG_INS = frozenset({"framework", "op_graph", "aicpu", "tests"})
"""Folders whose code belongs to other programs than tiling, inference and aclnn."""


def common_steps(context: BuildContext, for_api: bool) -> list[Step]:
    """One step, or none if there are no such sources. Its one output is linked after an operator's own objects."""
    bases = dict.fromkeys((context.repository.operators_root, context.root))
    found = [source for base in bases for source in matching(base / "common" / "src", "**/*.cpp", "**/*.cc")]
    folders = {source: set(source.relative_to(context.root).parts) for source in found}
    sources = [each for each in found if not folders[each] & _PLUG_INS and ("op_api" in folders[each]) == for_api]
    if not sources:
        return []
    # A static package repacks the objects of aclnn code, so that part is one object, not an archive.
    output, part = (Path("op_api.o"), OPDEV) if for_api else (Path("op_host.a"), HOST)
    output, place = context.build_dir / "common" / output, context.place("api" if for_api else "host")
    return [
        Step(
            "aclnn" if for_api else "tiling",
            "common/src",
            lambda: _build(context, place, sources, output, for_api),
            inputs=sources,
            outputs=[output],
            after=context.needs(part),
            settings=context.settings(part, extra=[place.key]),
        )
    ]


def included_common_steps(context: BuildContext, headers: Collection[str]) -> list[Step]:
    """For aclnn code that includes `headers`, by name: the sources directly in common/src that implement them."""
    place = context.place("api")

    def step(source: Path) -> Step:
        output = context.build_dir / "common" / "for_api" / f"{source.relative_to(context.root)}.o"
        return Step(
            "aclnn",
            str(source.relative_to(context.root)),
            lambda: StepResult.of([compile_api_source(place.compiler, source, output, *place.root_and_includes)]),
            inputs=[source],
            outputs=[output],
            after=context.needs(OPDEV),
            settings=context.settings(OPDEV, extra=[place.key]),
            cached=True,
        )

    bases = dict.fromkeys((context.repository.operators_root, context.root))
    sources = (source for base in bases for source in matching(base / "common" / "src", "*.cpp"))
    return [step(source) for source in sources if f"{source.stem}.h" in headers]


def _build(context: BuildContext, place: Place, sources: Sequence[Path], output: Path, for_api: bool) -> StepResult:
    """A source that does not compile is left out, so that it fails only the operators that call it."""
    compiler, compile_source = place.compiler, compile_api_source if for_api else compile_host_source
    objects = {source: output.parent / "objects" / f"{source.relative_to(context.root)}.o" for source in sources}

    def attempt(source: Path) -> Compiled:
        try:
            return compile_source(compiler, source, objects[source], *place.root_and_includes)
        except CompileError as error:
            del objects[source]
            cause = first_cause(error)
            return Compiled(frozenset(), f"opsrepo: warning: {source} is left out, as it does not compile:\n{cause}")

    made = StepResult.of(compiler.each(attempt, sources))
    if for_api:
        compiler.link(["-r", "-nostdlib", *objects.values(), "-x", "c++", "/dev/null"], output)
    else:
        compiler.archive(objects.values(), output)
    # With a source left out, a mended header goes unnoticed unless the step runs again.
    return made if len(objects) == len(sources) else replace(made, inputs=made.inputs | _headers(context))


def _headers(context: BuildContext) -> frozenset[Path]:
    bases = (context.repository.operators_root, context.root)
    return frozenset(header for base in bases for header in matching(base / "common", "**/*.h"))
