"""Builds graph examples, and from the working tree every operator that they name."""

import os
import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from opsrepo.build.context import BuildContext
from opsrepo.build.engine.runner import Progress, run_steps
from opsrepo.build.engine.step import Step
from opsrepo.build.operators.graph import GraphBuild, graph_steps
from opsrepo.build.runs.examples import Linkage, example_step, executable_of
from opsrepo.build.runs.on_demand import OnDemand
from opsrepo.build.runs.working_tree import BuiltExamples, define
from opsrepo.files import read_text
from opsrepo.model.errors import UsageError
from opsrepo.project.operator import Operator
from opsrepo.toolchain.host_side.graph import GRAPH, GRAPH_INCLUDE_DIRS, LIBRARIES

_PROTOTYPE_INCLUDE = re.compile(r'^[ \t]*#[ \t]*include[ \t]*["<]((?:[^">\n]*/)?(\w+?)_proto\w*\.h)[">]', re.MULTILINE)


def graph_linkage(
    context: BuildContext, name: str, prototype_dirs: Sequence[Path], after: Sequence[str] = ()
) -> Linkage:
    library = context.folder_of(GRAPH) / "lib64" / f"lib{LIBRARIES[0]}.so"
    return Linkage(name, [*prototype_dirs, *GRAPH_INCLUDE_DIRS], [library], [GRAPH], after)


def graph_example_steps(graphs: Sequence[GraphBuild], sources: Sequence[Path]) -> tuple[list[Step], Linkage]:
    """All that the first operator's examples need, apart from kernels. Examples wait only for generated headers."""
    own = graphs[0].build
    generating = [graph.facts_step.name for graph in graphs if not graph.build.operator.proto_headers]
    folders = [folder for graph in graphs for folder in graph.include_dirs]
    linkage = graph_linkage(own.context, "graph", folders, generating)
    if own.operator.tree == "main":
        linkage = replace(linkage, built_in_prototypes=own.operator.proto_headers)
    return [*(example_step(own, source, linkage) for source in sources), *graph_steps(graphs)], linkage


def build_graph_examples(
    context: BuildContext,
    operators: Sequence[Operator],
    sources: Sequence[Path],
    progress: Progress | None = None,
    all_columns: bool = True,
    catches_up: bool = False,
) -> BuiltExamples:
    """With `catches_up`, no kernel is compiled yet: the caller uses `OnDemand.catch_up`."""
    context.needs(GRAPH)
    own, *others = map(GraphBuild, define(context, graph_operators(context, operators, sources), progress))
    if not own.has_kernels:
        own.build.require_configured()
    graphs = [own, *(graph for graph in others if graph.has_kernels)]
    steps, linkage = graph_example_steps(graphs, sources)
    kernels = OnDemand([graph.build for graph in graphs], sources, progress)
    ahead = [] if catches_up else kernels.steps(all_columns)
    run_steps(context, [*steps, *ahead], progress)
    return BuiltExamples(
        {source: executable_of(own.build, source, linkage) for source in sources},
        [graph.write_manifest() for graph in graphs],
        list(own.packaged()),
        kernels,
    )


def graph_operators(context: BuildContext, operators: Sequence[Operator], sources: Sequence[Path]) -> list[Operator]:
    found = (*operators, *included_operators(context, operators[0], sources))
    return list({each.relative_folder: each for each in found}.values())


def included_operators(context: BuildContext, own: Operator, sources: Sequence[Path]) -> list[Operator]:
    """Those whose prototypes the examples include, by path or as NAME_proto.h, with their dependencies."""
    repository, found = context.repository, []
    for source in sources:
        for path, name in _PROTOTYPE_INCLUDE.findall(read_text(source)):
            header = Path(os.path.normpath(source.parent / path))
            if header.is_relative_to(own.folder) and header.is_file():
                continue
            wanted = os.path.relpath(header.parent.parent, context.root) if header.is_file() else name
            try:
                found += repository.select([wanted], own.tree == "experimental")
            except UsageError:
                continue  # The compiler says so if the header is missing, and the graph engine if the operator is.
    return found
