"""The steps that make an operator's aclnn headers, and the library that its examples link."""

import os
import re
from collections.abc import Iterable, Sequence
from functools import cached_property, partial
from pathlib import Path

from opsrepo.build.engine.step import Step, StepResult
from opsrepo.build.operators.borrowing import Borrowed, api_index
from opsrepo.build.operators.common import common_steps, included_common_steps
from opsrepo.build.operators.legacy_library import add_legacy_library
from opsrepo.build.operators.operator import OperatorBuild
from opsrepo.codegen.aclnn import AclnnApi
from opsrepo.files import write_file
from opsrepo.toolchain.host_side.opdev import OPDEV, compile_api_source, link_api_library, opdev_flags, weaken
from opsrepo.toolchain.toolkits.acl import ACL, ACL_INCLUDE

API_LIBRARY = "libcust_opapi.so"


class AclnnBuild:
    def __init__(self, build: OperatorBuild, programs: Sequence[Path] = ()) -> None:
        """`programs` are sources that will link its library, and may call other operators' aclnn functions."""
        self.build = build
        self._programs = programs
        self.folder = build.folder / "op_api"
        self.include_dir = self.folder / "include"
        self.generated_object = self.folder / "generated.o"
        self.library = self.folder / "lib" / API_LIBRARY

    @property
    def objects(self) -> list[Path]:
        """With the level-0 functions that it calls, so those of two operators may overlap."""
        written = (owner.object_of(source) for owner, source in self._sources)
        weak = (step.outputs[0] for step in self._weak_steps)
        return [self.generated_object, *written, *weak, *(step.outputs[0] for step in self._common_steps)]

    @property
    def all_sources(self) -> list[tuple[OperatorBuild, Path]]:
        """The hand-written ones, each with its operator. Those that it borrows come last."""
        return [*self._sources, *self._lent]

    @property
    def infers_shapes(self) -> bool:
        """Whether an eager call may need inference libraries, which most never do."""
        index, sources = api_index(self.build.context), self.all_sources
        return any(text.infers_shapes for _, source in sources for text in index.with_headers(source))

    @cached_property
    def borrowed(self) -> Borrowed:
        """What it uses of operators that DEPENDENCIES does not name."""
        context, linked = self.build.context, [source for _, source in self._sources]
        generated = any(each.aclnn == "aclnn" for each in self.build.operator.definitions)
        if not linked and (generated or not self._programs):
            return Borrowed()
        return api_index(context).borrow(context.related(self.build.operator), linked, self._programs)

    def apis(self) -> list[AclnnApi]:
        """The functions that are generated. Valid after `define`.

        An inner one is there on any SoC, since hand-written code that refers to it must link.
        """
        configured = self.build.definitions()
        return [
            api
            for each in self.build.all_definitions()
            if each.aclnn == "aclnn_inner" or (each.aclnn != "aclnn_exclude" and each in configured)
            for api in AclnnApi.each_version(each.definition, inner=each.aclnn == "aclnn_inner")
        ]

    def public_headers(self) -> list[Path]:
        generated = [self.include_dir / f"{api.stem}.h" for api in self.apis() if not api.inner]
        return list(dict.fromkeys([*generated, *(self.include_dir / h.name for h in self.build.operator.api_headers)]))

    def steps(self) -> list[Step]:
        """They make `objects` and the headers."""
        sources = self.all_sources
        written = (AclnnBuild(owner)._compile_step(source) for owner, source in sources)
        wrapped = (step for api in self.wrapped for step in api.header_steps())
        return [self._generate_step(), *wrapped, *written, *self._weak_steps, *self._common_steps]

    def header_steps(self) -> list[Step]:
        """They fill `include_dir`, and make `generated_object`."""
        return [self.build.define_step(), self._generate_step()]

    @cached_property
    def wrapped(self) -> list["AclnnBuild"]:
        """The other operators whose generated functions its code may call."""
        sources = self.all_sources
        found = {api.build.subject: api for owner, source in sources for api in AclnnBuild(owner).wrapped_by(source)}
        return [api for subject, api in found.items() if subject != self.build.subject]

    @property
    def weak_generated_object(self) -> Path:
        return _weak(self.generated_object)

    def library_step(self, dependencies: Sequence["AclnnBuild"]) -> Step:
        context = self.build.context
        objects = objects_of([self, *dependencies])

        def link() -> StepResult:
            link_api_library(context.compiler, objects, self.library)
            return add_legacy_library(context.compiler, self.library)

        return Step(
            "link",
            f"{self.build.subject}/{API_LIBRARY}",
            link,
            inputs=objects,
            outputs=[self.library],
            after=context.needs(ACL),
            settings=context.settings(ACL, *([OPDEV] if self._sources or self._lent else [])),
            cached=True,
        )

    @cached_property
    def _sources(self) -> list[tuple[OperatorBuild, Path]]:
        """Hand-written, each with the operator that it belongs to."""
        own = [(self.build, source) for source in self.build.operator.api_sources]
        dependencies = self.build.dependencies if own else []
        others = [(each, source) for each in dependencies for source in each.operator.api_sources]
        return [*own, *((owner, source) for owner, source in others if not source.name.startswith("aclnn_"))]

    @cached_property
    def _lent(self) -> list[tuple[OperatorBuild, Path]]:
        return [(OperatorBuild(self.build.context, owner), source) for owner, source in self.borrowed.sources]

    @cached_property
    def _weak_steps(self) -> list[Step]:
        """What is borrowed yields to any other definition in the same library."""
        context = self.build.context
        objects = [owner.object_of(source) for owner, source in self._lent]
        return [
            Step(
                "aclnn",
                str(_weak(each).relative_to(context.build_dir)),
                partial(weaken, context.compiler, each, _weak(each)),
                inputs=[each],
                outputs=[_weak(each)],
                settings=context.settings(),
            )
            for each in (*objects, *(api.generated_object for api in self.wrapped))
        ]

    @cached_property
    def _common_steps(self) -> list[Step]:
        context, sources = self.build.context, self.all_sources
        texts = (text for _, source in sources for text in api_index(context).with_headers(source))
        headers = {os.path.basename(name) for text in texts for name in text.includes}
        return [*common_steps(context, for_api=True), *included_common_steps(context, headers)] if sources else []

    def wrapped_by(self, source: Path) -> list["AclnnBuild"]:
        """Those of this operator and its dependencies whose generated headers the source may need."""
        texts = api_index(self.build.context).with_headers(source)
        names = [os.path.basename(name) for text in texts for name in (*text.includes, *text.called)]
        calls_inner = any(name.startswith("aclnnInner") for name in names)

        def is_wrapped(build: OperatorBuild) -> bool:
            kinds = {each.aclnn for each in build.operator.definitions if not build.operator.problem}
            is_named = any(re.fullmatch(rf"aclnn_{re.escape(build.operator.name)}(_v\d+)?\.h", name) for name in names)
            is_own = build is self.build and source.name.startswith("aclnn_")
            return ("aclnn_inner" in kinds and calls_inner) or (
                bool(kinds - {"aclnn_exclude"}) and (is_named or is_own)
            )

        return [AclnnBuild(each) for each in (self.build, *self.build.dependencies) if is_wrapped(each)]

    def _compile_step(self, source: Path) -> Step:
        build, context = self.build, self.build.context
        output, place, wrapped = build.object_of(source), build.place("api"), self.wrapped_by(source)
        folders = (*place.include_dirs, *(api.include_dir for api in wrapped))
        return Step(
            "aclnn",
            f"{build.subject}/{os.path.relpath(source, build.operator.folder)}",
            lambda: StepResult.of([compile_api_source(place.compiler, source, output, context.root, folders)]),
            inputs=[source],
            outputs=[output],
            after=[*context.needs(OPDEV), *(f"aclnn:{api.build.subject}" for api in wrapped)],
            settings=context.settings(
                OPDEV, extra=[build.header_names, place.key, *(api.build.subject for api in wrapped)]
            ),
            cached=True,
            editor_commands=lambda: {source: opdev_flags(place.compiler, context.root, folders)},
        )

    def _generate_step(self) -> Step:
        return Step(
            "aclnn",
            self.build.subject,
            self._generate,
            inputs=[self.build.definitions_file, *self.build.operator.api_headers],
            outputs=[self.generated_object],
            settings=self.build.context.settings(ACL),
        )

    def _generate(self) -> StepResult:
        apis = self.apis()
        headers: dict[str, str | bytes] = {
            header.name: header.read_bytes() for header in self.build.operator.api_headers
        }
        headers |= {f"{api.stem}.h": api.header() for api in apis}
        # Examples spell a header in each of the ways that the full package allows.
        folders = (self.include_dir, self.include_dir / "aclnnop", self.include_dir / "aclnnop" / "level2")
        files = {folder / name: text for name, text in headers.items() for folder in folders}
        source = self.folder / "generated.cpp"
        files[source] = "\n".join(api.source() for api in apis)
        for stale in set(self.include_dir.rglob("*.h")) - files.keys():
            stale.unlink()
        for path, text in files.items():
            write_file(path, text)
        flags = ["-c", "-O1", "-fvisibility=hidden", f"-I{self.include_dir}", f"-I{ACL_INCLUDE}"]
        self.build.context.compiler.compile(source, self.generated_object, flags)
        return StepResult(outputs=frozenset(files))


def _weak(original: Path) -> Path:
    return original.with_suffix(".weak.o")


def objects_of(apis: Iterable[AclnnBuild]) -> list[Path]:
    """Each once. With both an object and its weak copy, a library would build and destroy their globals twice."""
    objects = dict.fromkeys(each for api in apis for each in api.objects)
    copies = set(map(_weak, objects))
    return [each for each in objects if each not in copies]
