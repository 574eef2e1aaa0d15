"""A second build of an operator's tiling, which stops at undefined behaviour and tells the layout of its data."""

import json
import re
from dataclasses import asdict
from pathlib import Path

from opsrepo.build.engine.step import Step, StepResult
from opsrepo.build.operators.legacy_library import add_legacy_library
from opsrepo.build.operators.operator import OperatorBuild
from opsrepo.files import write_file
from opsrepo.model.tiling import TilingStruct
from opsrepo.toolchain.compiler import Compiled
from opsrepo.toolchain.host_side.library import HOST, describe_tiling_structs, host_flags, link_host_library
from opsrepo.toolchain.host_side.struct_layouts import tiling_structs

_FLAGS = ("-g2", "-Wconversion", "-fsanitize=signed-integer-overflow,shift-exponent,float-cast-overflow")
_NARROWING = re.compile(r"^(.+?):(\d+):\d+: warning: .*(?:-Wconversion|-Wshorten-64-to-32)\]", re.MULTILINE)


class CheckedTiling:
    def __init__(self, build: OperatorBuild) -> None:
        self._build = build
        self._folder = build.folder / "checked"
        self.library = self._folder / build.tiling_library.name
        self._facts = self._folder / "facts.json"

    def structs(self) -> list[tuple[str | None, TilingStruct]]:
        """Each with the name that REGISTER_TILING_DATA_CLASS gave it, if it has one."""
        return [(name, TilingStruct.from_json(each)) for name, each in json.loads(self._facts.read_bytes())["structs"]]

    def narrowing_lines(self) -> list[tuple[Path, int]]:
        """Where the operator converts a number to a type with fewer bits, without saying so."""
        root = self._build.context.root
        return [(root / file, line) for file, line in json.loads(self._facts.read_bytes())["narrowing"]]

    def step(self) -> Step:
        build, context = self._build, self._build.context
        return Step(
            "checked",
            f"{build.subject}/{self.library.name}",
            self._make,
            inputs=[
                *(step.inputs[0] for step in build.registering_steps("tiling")),
                build.definitions_file,
                *build.tiling_archives(),
            ],
            outputs=[self.library, self._facts],
            after=context.needs(HOST),
            settings=context.settings(HOST, extra=[build.header_names, build.place("host").key]),
        )

    def _make(self) -> StepResult:
        build, context = self._build, self._build.context
        compiler, sources = build.place("host").compiler, build.sources_with_tiling()
        objects = {source: self._folder / f"{index}.o" for index, source in enumerate(sources)}
        flags = ["-c", *host_flags(compiler, *build.host_place), *_FLAGS]
        compiled = compiler.each(lambda source: compiler.compile(source, objects[source], flags, context.root), objects)
        link_host_library(compiler, [*objects.values(), *build.tiling_archives()], self.library)

        registered = describe_tiling_structs(compiler, list(objects.values()), self._folder, context.root)
        plain = dict.fromkeys(struct for path in objects.values() for struct in tiling_structs(compiler, path))
        structs = [*registered.items(), *((None, struct) for struct in plain)]
        places = ((file, int(line)) for each in compiled for file, line in _NARROWING.findall(each.warnings))
        own = [
            place for place in dict.fromkeys(places) if (context.root / place[0]).is_relative_to(build.operator.folder)
        ]
        write_file(self._facts, json.dumps({"structs": [(n, asdict(s)) for n, s in structs], "narrowing": own}))
        # The ordinary build shows the ordinary warnings.
        beside = add_legacy_library(compiler, self.library).outputs
        return StepResult.of([Compiled(each.inputs) for each in compiled], [*beside])
