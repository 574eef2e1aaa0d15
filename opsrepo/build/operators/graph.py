"""What graph mode needs of an operator beyond eager mode: its prototype, its inference and its AI CPU kernel."""

import json
import os
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from opsrepo.build.engine.step import Step, StepResult
from opsrepo.build.operators.graph_checks import OperatorFacts, disagreements, own_sources, unbuilt_sources
from opsrepo.build.operators.operator import OperatorBuild
from opsrepo.codegen.prototype import prototype_header
from opsrepo.files import read_text, write_file
from opsrepo.model.errors import UsageError
from opsrepo.model.names import snake_case
from opsrepo.model.prototype import AiCpuInfo, Prototype
from opsrepo.package.manifest import AiCpuKernel, Manifest, PackagedOperator
from opsrepo.project.recipe import matching
from opsrepo.toolchain.compiler import Compiled, CompileError
from opsrepo.toolchain.host_side import ai_cpu
from opsrepo.toolchain.host_side.ai_cpu_info import read_ai_cpu_definition, read_ai_cpu_json
from opsrepo.toolchain.host_side.faults import HostError
from opsrepo.toolchain.host_side.graph import GRAPH_CORE, survey
from opsrepo.toolchain.host_side.library import HOST, compile_host_source, host_flags, recorded_definitions


class GraphBuild:
    """Like OperatorBuild, it reads the results of its steps only when asked for them."""

    def __init__(self, build: OperatorBuild, with_ai_cpu: bool = True) -> None:
        self.build = build
        self.folder = build.folder / "graph"
        self.facts_file = self.folder / "facts.json"
        self.ai_cpu_sources = build.operator.aicpu_sources if with_ai_cpu else ()
        self.ai_cpu_library = self.folder / "libaicpu.so"
        self._context = build.context
        self._generated_dir = self.folder / "include"

    @property
    def has_kernels(self) -> bool:
        """After `define`."""
        return bool(self.ai_cpu_sources or self.build.definitions())

    @property
    def include_dirs(self) -> list[Path]:
        return [*dict.fromkeys(header.parent for header in self.build.operator.proto_headers)] or [self._generated_dir]

    def proto_headers(self) -> list[Path]:
        """The operator's own, or else those generated from its definitions."""
        return list(self.build.operator.proto_headers) or [
            self._generated_header(each.definition.type) for each in self.build.definitions()
        ]

    def steps(self) -> list[Step]:
        """They go with the operator's define and tiling steps."""
        return [*self.build.inference_steps(), *self._ai_cpu_steps(), self.facts_step]

    def packaged(self) -> dict[str, PackagedOperator]:
        facts = json.loads(self.facts_file.read_bytes())
        prototypes = {name: Prototype.from_json(each) for name, each in facts["prototypes"].items()}
        entries = {name: replace(each, prototype=prototypes.get(name)) for name, each in self.build.packaged().items()}
        for name, described in facts["ai_cpu"].items():
            info = AiCpuInfo.from_json(described)
            if name not in entries:
                prototype = prototypes.get(name, info.signature)
                libraries = None, self.build.inference_library
                entries[name] = PackagedOperator(
                    prototype.as_definition(), self.build.subject, *libraries, kernels=(), prototype=prototype
                )
            source = self._relative(self.ai_cpu_sources[0])
            entries[name] = replace(entries[name], ai_cpu=AiCpuKernel(self.ai_cpu_library, source, info))
        return entries

    def write_manifest(self) -> Path:
        """Makes its folder a package that the runtime can load, and returns it."""
        context = self._context
        Manifest("working-tree", "the working tree", context.soc.name, self.packaged(), context.root).write(self.folder)
        return self.folder

    @cached_property
    def facts_step(self) -> Step:
        build, context, operator = self.build, self._context, self.build.operator
        sources = own_sources(operator)
        described = [*operator.proto_headers, *self._ai_cpu_descriptions]
        libraries = [build.inference_library or (build.tiling_library if operator.definitions else None)]
        return Step(
            "graph",
            build.subject,
            self._gather_facts,
            inputs=[build.definitions_file, *filter(None, libraries), *sources, *described],
            outputs=[self.facts_file],
            after=context.needs(HOST, GRAPH_CORE),
            settings=context.settings(
                HOST,
                GRAPH_CORE,
                extra=[build.header_names, build.place("host").key, *build.tiling_sources, *self.ai_cpu_sources],
            ),
        )

    @cached_property
    def _ai_cpu_descriptions(self) -> list[Path]:
        folders = dict.fromkeys(source.parent for source in self.ai_cpu_sources)
        return [path for folder in folders for path in matching(folder, "*.json", "*_aicpu_def.cpp")]

    def _relative(self, path: Path) -> str:
        return os.path.relpath(path, self._context.root)

    def _generated_header(self, op_type: str) -> Path:
        return self._generated_dir / f"{snake_case(op_type)}_proto.h"

    def _gather_facts(self) -> StepResult:
        build, operator = self.build, self.build.operator
        compiled: list[Compiled] = []
        warnings: list[object] = []
        kernels = self._read_ai_cpu(compiled)
        definitions = {each.definition.type: each.definition for each in build.definitions()}
        objects = [*self._prototype_objects(compiled, warnings), *build.inference_objects()]
        every_type = [*(each.definition.type for each in build.all_definitions()), *kernels]
        try:
            found = survey(self._context.compiler, objects, every_type, self.folder / "survey", self._context.root)
        except HostError as error:
            raise HostError(f"{operator.folder}: its prototype or inference code cannot be loaded: {error}") from None
        generated = {} if operator.proto_headers else {self._generated_header(n): d for n, d in definitions.items()}
        for header, definition in generated.items():
            write_file(header, prototype_header(definition))
        facts = {
            "prototypes": {name: each.to_json() for name, each in found.prototypes.items()},
            "ai_cpu": {name: each.to_json() for name, each in kernels.items()},
        }
        write_file(self.facts_file, json.dumps(facts))
        if not warnings:
            warnings += disagreements(OperatorFacts(build, definitions, kernels, found, frozenset(every_type)))
        warnings += unbuilt_sources(operator)
        made = StepResult.of(compiled, list(generated))
        return replace(made, warnings="\n".join(filter(None, [made.warnings, *map(str, warnings)])))

    def _prototype_objects(self, compiled: list[Compiled], warnings: list[object]) -> list[Path]:
        """A header that does not compile stops only the programs that include it."""
        place = self.build.place("host")
        compiler, root = place.compiler, place.root
        flags = ["-c", *host_flags(compiler, *place.root_and_includes), "-DOPSREPO_DESCRIBES_PROTOTYPES"]
        objects = []
        for header in self.build.operator.proto_headers:
            source = self.folder / f"{header.stem}.cpp"
            write_file(source, "")
            try:
                output = source.with_suffix(".o")
                # Some shipped headers leave it to their includer.
                included = ["-include", "graph/operator_reg.h", "-include", str(header)]
                compiled.append(compiler.compile(source, output, [*flags, *included], root))
                objects.append(output)
            except CompileError as error:
                printed = str(error).partition("\n")[2]
                warnings.append(f"{header}:1: warning: [prototype] graphs cannot include this header:\n{printed}")
        return objects

    def _read_ai_cpu(self, compiled: list[Compiled]) -> dict[str, AiCpuInfo]:
        place = self.build.place("host")
        compiler, root = place.compiler, place.root
        kernels: dict[str, AiCpuInfo] = {}
        for path in self._ai_cpu_descriptions:
            if path.suffix == ".json":
                kernels.update(read_ai_cpu_json(path, self._relative(path)))
            else:
                output = self.build.object_of(path)
                compiled.append(compile_host_source(compiler, path, output, *place.root_and_includes))
                for name, recorded in recorded_definitions(compiler, output, root, path).items():
                    kernels[name] = read_ai_cpu_definition(recorded)
        if self.ai_cpu_sources and not kernels:
            source = self.ai_cpu_sources[0]
            raise UsageError(
                f"{source}: nothing says which operator this AI CPU kernel is for. "
                f"Describe it in {source.parent / self.build.operator.name}.json."
            )
        return kernels

    def _ai_cpu_steps(self) -> list[Step]:
        if not self.ai_cpu_sources:
            return []
        # A kernel may call the code of one of its DEPENDENCIES, whose header it then includes.
        text = "\n".join(map(read_text, self.ai_cpu_sources))
        others = (source for each in self.build.dependencies for source in each.operator.aicpu_sources)
        sources = [*self.ai_cpu_sources, *(source for source in others if f'/{source.stem}.h"' in text)]
        context, objects = self._context, [self.build.object_of(source) for source in sources]
        link = Step(
            "link",
            f"{self.build.subject}/{self.ai_cpu_library.name}",
            lambda: ai_cpu.link_ai_cpu_library(context.compiler, objects, self.ai_cpu_library),
            inputs=objects,
            outputs=[self.ai_cpu_library],
            after=context.needs(HOST, ai_cpu.AI_CPU),
            settings=context.settings(HOST, ai_cpu.AI_CPU),
        )
        return [*map(self._ai_cpu_object_step, sources, objects), link]

    def _ai_cpu_object_step(self, source: Path, output: Path) -> Step:
        context = self._context
        include_dirs = ai_cpu.ai_cpu_include_dirs(
            context.repository.include_dirs, self.build.place("host").include_dirs
        )
        return Step(
            "aicpu",
            f"{self.build.subject}/{os.path.relpath(source, self.build.operator.folder)}",
            lambda: StepResult.of(
                [ai_cpu.compile_ai_cpu_source(context.compiler, source, output, context.root, include_dirs)]
            ),
            inputs=[source],
            outputs=[output],
            after=context.needs(HOST, ai_cpu.AI_CPU),
            settings=context.settings(HOST, ai_cpu.AI_CPU, extra=[self.build.header_names, *include_dirs]),
            cached=True,
            large=True,
            editor_commands=lambda: {source: host_flags(context.compiler, context.root, include_dirs)},
        )


def graph_steps(graphs: Sequence[GraphBuild]) -> list[Step]:
    """All that a graph of these operators needs, apart from their AI Core kernels."""
    steps = []
    for graph in graphs:
        build = graph.build
        steps += [build.define_step(), *build.tiling_steps(), *graph.steps()]
    return steps
