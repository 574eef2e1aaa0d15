"""Builds a host library for a run, with only those sources of its DEPENDENCIES that it calls.

The text of the sources tells which they are. Where it misleads, the link fails, and is made again with all of them.
"""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from opsrepo.build.engine.runner import BuildFailed, Progress, run_steps
from opsrepo.build.engine.step import Step
from opsrepo.build.operators.common import common_steps
from opsrepo.build.operators.operator import Kind, OperatorBuild
from opsrepo.files import read_text
from opsrepo.toolchain.compiler import Compiler
from opsrepo.toolchain.host_side.library import host_archive
from opsrepo.toolchain.symbols import linked_symbols

_TEMPLATE_ARGUMENTS = re.compile(r"<[^<>]*>|\[abi:\w+\]")
_OF_A_CLASS = re.compile(r"(?:vtable|VTT|typeinfo) for (?:.*::)?(\w+)")


def first_steps(build: OperatorBuild, kind: Kind) -> list[Step]:
    """Those that can run beside the rest of a build: all, unless there is something to choose from."""
    if not build.dependency_sources(kind):
        return [build.define_step(), *build.library_steps(kind)]
    return [build.define_step(), *build.registering_steps(kind), *common_steps(build.context, for_api=False)]


def finish_library(build: OperatorBuild, kind: Kind, progress: Progress | None) -> None:
    """After `first_steps`."""
    context, compiler = build.context, build.context.compiler
    if not (others := build.dependency_sources(kind)):
        return
    texts = {source: read_text(source) for _, source in others}
    added = [step.outputs[0] for step in build.registering_steps(kind)]
    defined = linked_symbols(compiler, [host_archive(compiler)], "--defined-only")
    chosen: set[Path] = set()
    while added:
        defined |= linked_symbols(compiler, added, "--defined-only")
        patterns = _definitions(compiler, linked_symbols(compiler, added, "--undefined-only") - defined)
        found = [
            (owner, source)
            for owner, source in others
            if source not in chosen and any(_holds(texts[source], *pattern) for pattern in patterns)
        ]
        chosen.update(source for _, source in found)
        steps = [step for owner, source in found for step in owner.object_steps(kind, [source])]
        if steps:
            run_steps(context, steps, progress)
        added = [step.outputs[0] for step in steps]
    try:
        run_steps(context, [build.define_step(), *build.library_steps(kind, chosen)], progress)
    except BuildFailed:
        run_steps(context, [build.define_step(), *build.library_steps(kind)], progress)


def _definitions(compiler: Compiler, symbols: Iterable[str]) -> set[tuple[str, str]]:
    """The innermost scope and the name of each C++ symbol. A class's tables have no name."""
    mangled = sorted(symbol for symbol in symbols if symbol.startswith("_Z"))
    names: Sequence[str] = ()
    if mangled:
        names = compiler.run(["c++filt", "--no-params", *mangled], "cannot read the names of symbols").splitlines()
    found = set()
    for name in names:
        while _TEMPLATE_ARGUMENTS.search(name):
            name = _TEMPLATE_ARGUMENTS.sub("", name)
        if "std::" in name or name.startswith("operator"):
            continue
        table = _OF_A_CLASS.fullmatch(name)
        *_, scope, own = (table[1], "") if table else ("", *name.split("::"))
        found.add((scope, own))
    return found


def _holds(text: str, scope: str, name: str) -> bool:
    if name not in text or scope not in text:
        return False
    scope, name = re.escape(scope), re.escape(name)
    if scope and re.search(rf"\b{scope}\s*(<[^;()]*>)?::{name}", text):
        return True
    in_scope = not scope or re.search(rf"\bnamespace\s+[\w:]*\b{scope}\b", text)
    return bool(name and in_scope and re.search(rf"[\w>*&]\s+[*&]?{name}\s*[(=;{{\[]", text))
