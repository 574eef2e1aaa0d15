"""Warnings about an operator whose prototype, definition and inference disagree, or whose build leaves code out."""

import os
import re
import struct
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from opsrepo.build.operators.operator import OperatorBuild
from opsrepo.files import read_text
from opsrepo.model.definition import OperatorDefinition
from opsrepo.model.errors import OpsrepoError, did_you_mean
from opsrepo.model.finding import Finding
from opsrepo.model.prototype import AiCpuInfo, Port, Prototype, stored_type
from opsrepo.model.soc import SOCS
from opsrepo.model.tensor import TensorSpec
from opsrepo.project.operator import Operator
from opsrepo.toolchain.cpp_text import code_only
from opsrepo.toolchain.host_side.graph import Survey

_HOMES = {
    "OP_ADD": "op_host/{}_def.cpp",
    "IMPL_OP_OPTILING": "op_host/{}_tiling.cpp",
    "IMPL_OP_INFERSHAPE": "op_host/{}_infershape.cpp",
    "IMPL_OP": "op_graph/{}_graph_infer.cpp",
    "COMMON_INFER_FUNC_REG": "op_host/{}_infershape.cpp",
    "INFER_FUNC_REG": "op_host/{}_infershape.cpp",
    "VERIFY_FUNC_REG": "op_host/{}_infershape.cpp",
    "REGISTER_CPU_KERNEL": "op_kernel_aicpu/{}_aicpu.cpp",
}
"""Where the build looks for each registering macro."""
_REGISTRATION = re.compile(rf"^[ \t]*({'|'.join(_HOMES)})\s*\(\s*(\w*)", re.MULTILINE)
_INCLUDED_SOURCE = re.compile(r'#\s*include\s*"(?:[^"\n]*/)?([^"/\n]+\.(?:cpp|cc|cxx))"')
_NOT_OPERATOR_CODE = ("tests", "test", "examples", "docs", "op_kernel", "framework", "build")
_PROBED_COLUMNS = 64


@dataclass(frozen=True)
class OperatorFacts:
    build: OperatorBuild
    definitions: Mapping[str, OperatorDefinition]
    """Those for the SoC."""
    ai_cpu: Mapping[str, AiCpuInfo]
    survey: Survey
    types: frozenset[str]
    """Those of every definition and AI CPU kernel, whatever the SoC."""


def own_sources(operator: Operator) -> list[Path]:
    """The C++ files in the operator's folder that may hold host or AI CPU code."""
    found: list[Path] = []
    for folder, subfolders, names in os.walk(operator.folder):
        subfolders[:] = [name for name in subfolders if name not in _NOT_OPERATOR_CODE and name[0] != "."]
        found += [Path(folder, name) for name in names if name.endswith((".cpp", ".cc", ".cxx")) and name[0] != "."]
    return sorted(filter(operator.owns, found))


def registrations(source: Path) -> list[tuple[str, str, int]]:
    """Macro, operator type and line. This only points at places; what is registered comes from the compiler."""
    code = code_only(read_text(source))
    return [(found[1], found[2], code.count("\n", 0, found.start()) + 1) for found in _REGISTRATION.finditer(code)]


def unbuilt_sources(operator: Operator) -> Iterator[Finding]:
    built = {
        *(each.source for each in operator.definitions),
        *(source for soc in SOCS for source in operator.tiling_sources(soc)),
        *operator.inference_sources,
        *operator.graph_sources,
        *operator.aicpu_sources,
        *operator.api_sources,
    }
    sources = own_sources(operator)
    included = {name for source in sources if source in built for name in _INCLUDED_SOURCE.findall(read_text(source))}
    for source in sources:
        describes_ai_cpu = source.name.endswith("_aicpu_def.cpp")
        if source in built or source.name in included or describes_ai_cpu:
            continue
        # The tiling in a folder such as arch35 is for a SoC that may not be emulated.
        for_another_soc = re.fullmatch(r"arch\d+", source.parent.name) and "_tiling" in source.name
        for macro, op_type, line in [] if for_another_soc else registrations(source)[:1]:
            home = _HOMES[macro].format(operator.name)
            yield Finding(
                str(source),
                line,
                "warning",
                "unbuilt",
                f"this file is in no build, so its {macro}({op_type}) has no effect",
                (f"the build selects files by folder and name; this belongs in {home}",),
            )


def disagreements(facts: OperatorFacts) -> Iterator[Finding]:
    operator, prototypes = facts.build.operator, facts.survey.prototypes
    signatures = [
        *(("the definition", Prototype.of(each)) for each in facts.definitions.values()),
        *((os.path.basename(each.signature.file), each.signature) for each in facts.ai_cpu.values()),
    ]
    for other, signature in signatures:
        if prototype := prototypes.get(signature.type):
            with_attributes = not other.endswith(".json")
            for problem in _differences(prototype, signature, other, with_attributes):
                yield _warning(operator.root / prototype.file, prototype.line, problem)
        elif operator.proto_headers:
            hint = f" It has REG_OP({', '.join(prototypes)})." if prototypes else ""
            yield _warning(operator.proto_headers[0], 1, f"{other} is of {signature.type}, which has no REG_OP.{hint}")
    yield from _misnamed(facts)
    for op_type in dict.fromkeys(signature.type for _, signature in signatures):
        if op_type in prototypes:
            yield from _missing_inference(facts, prototypes[op_type])
    for definition in facts.definitions.values():
        if "dtype" in facts.survey.inferred[definition.type]:
            yield from _wrong_dtypes(facts, definition)


def _warning(file: Path, line: int, message: str) -> Finding:
    return Finding(str(file), line, "warning", "prototype", message.removesuffix("."))


def _differences(prototype: Prototype, signature: Prototype, other: str, with_attributes: bool) -> Iterator[str]:
    """A prototype may take more dtypes than a kernel does, since it serves every SoC."""
    for side, ours, theirs in (
        ("inputs", prototype.inputs, signature.inputs),
        ("outputs", prototype.outputs, signature.outputs),
    ):
        listed = [", ".join(_spelled(port, side) for port in ports) for ports in (ours, theirs)]
        if listed[0] != listed[1] and (theirs or with_attributes):
            yield f"{prototype.type} has the {side} ({listed[0]}) here, but ({listed[1]}) in {other}"
        for port, their_port in zip(ours, theirs if len(ours) == len(theirs) else (), strict=False):
            if lacking := [str(dtype) for dtype in their_port.dtypes if dtype not in port.dtypes]:
                yield f"'{port.name}' of {prototype.type} takes {', '.join(lacking)} in {other}, but not here"
    if with_attributes:
        yield from _attribute_differences(prototype, signature, other)


def _spelled(port: Port, side: str) -> str:
    # REG_OP has no way to say that an output is optional.
    plain = port.presence == "required" or (port.presence, side) == ("optional", "outputs")
    return port.name if plain else f"{port.presence} {port.name}"


def _attribute_differences(prototype: Prototype, signature: Prototype, other: str) -> Iterator[str]:
    names = [", ".join(each.name for each in side.attributes) for side in (prototype, signature)]
    if names[0] != names[1]:
        yield f"{prototype.type} has the attributes ({names[0]}) here, but ({names[1]}) in {other}"
    theirs = {each.name: each for each in signature.attributes}
    for ours in prototype.attributes:
        their, subject = theirs.get(ours.name, ours), f"the attribute '{ours.name}' of {prototype.type}"
        if stored_type(ours.type) != stored_type(their.type):
            yield f"{subject} has type {ours.type} here, but {their.type} in {other}"
        elif their.required and not ours.required:
            yield f"{subject} is optional here, but required in {other}"
        elif not ours.required and their.default is not None and _stored(ours.default) != _stored(their.default):
            yield f"{subject} defaults to {_shown(ours.default)} here, but to {_shown(their.default)} in {other}"


def _stored(value: Any) -> Any:
    if isinstance(value, Sequence) and not isinstance(value, str):
        return [*map(_stored, value)]
    return struct.pack("f", value) if isinstance(value, float) else value


def _shown(value: Any) -> str:
    return f"{value:g}" if isinstance(value, float) else repr(value)


def _misnamed(facts: OperatorFacts) -> Iterator[Finding]:
    """Only where the operator's own type then goes without: one file may well serve several operators."""
    lacking = [name for name in (*facts.definitions, *facts.ai_cpu) if len(facts.survey.inferred[name]) < 2]
    for source in facts.build.inference_sources if lacking else ():
        found = registrations(source)
        if not any(op_type in facts.types for _, op_type, _ in found):
            for macro, op_type, line in found:
                hint = did_you_mean(op_type, lacking) or f" This operator is {lacking[0]}."
                yield _warning(source, line, f"{macro} names {op_type}, which is not defined here.{hint}")


def _missing_inference(facts: OperatorFacts, prototype: Prototype) -> Iterator[Finding]:
    from opsrepo.runtime.graph.dtypes import is_implied

    operator, inferred = facts.build.operator, facts.survey.inferred[prototype.type]
    definition = facts.definitions.get(prototype.type)
    outputs = definition.outputs if definition else ()
    needless = {
        "shape": bool(outputs) and all(output.shape_follows for output in outputs),
        "dtype": (bool(outputs) and all(output.dtype_follows for output in outputs))
        or all(is_implied(prototype, output) for output in prototype.outputs),
    }
    for aspect, macro in (("shape", "IMPL_OP_INFERSHAPE"), ("dtype", "IMPL_OP")):
        macro, home = ("COMMON_INFER_FUNC_REG", "op_proto/{}.cc") if operator.is_dsl else (macro, _HOMES[macro])
        if aspect not in inferred and not needless[aspect]:
            yield _warning(
                operator.root / prototype.file,
                prototype.line,
                f"{prototype.type} has no {aspect} inference, which graphs need; "
                f"{macro}({prototype.type}) is expected in {home.format(operator.name)}",
            )


def _wrong_dtypes(facts: OperatorFacts, definition: OperatorDefinition) -> Iterator[Finding]:
    """Asks InferDataType about the definition's own columns. An attribute may choose the dtype, so none may exist."""
    from opsrepo.runtime.host.library import HostLibrary

    build, count = facts.build, len(definition.inputs)
    if build.inference_library is None or definition.attributes:
        return
    columns = [
        tuple(each.dtypes[column] for each in definition.parameters) for column in range(definition.column_count)
    ]
    try:
        library = HostLibrary(build.inference_library, build.context.soc)
        for column in columns[:_PROBED_COLUMNS] if "infer_dtype" in library.provides(definition.type) else ():
            inputs = [[TensorSpec(dtype, (1,))] for dtype in column[:count]]
            stated = [[TensorSpec(dtype, (1,))] for dtype in column[count:]]
            given = tuple(members[0] for members in library.infer_dtypes(definition, inputs, stated))
            if column[:count] + given not in columns:
                places = (
                    (s, line) for s in build.inference_sources for m, _, line in registrations(s) if m == "IMPL_OP"
                )
                taken, inferred, defined = (", ".join(map(str, d)) for d in (column[:count], given, column[count:]))
                message = (
                    f"InferDataType of {definition.type} gives ({inferred}) for ({taken}), but the definition has "
                )
                yield _warning(*next(places, (build.inference_sources[0], 1)), f"{message}({defined})")
                return
    except OpsrepoError:
        return  # A run reports it, with the node.
