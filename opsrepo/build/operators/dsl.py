"""Builds a TBE DSL operator. Its .ini file is its definition, and one kernel file of Python serves every column."""

import ast
import json
import re
from collections.abc import Iterable
from dataclasses import asdict, replace
from pathlib import Path

from opsrepo.build.context import BuildContext
from opsrepo.build.engine.step import Step, StepResult
from opsrepo.build.operators.kernels import Column, Kernels
from opsrepo.build.operators.operator import OperatorBuild
from opsrepo.dsl.kernel_file import KernelFile
from opsrepo.files import line_matching, read_text, write_file
from opsrepo.model.errors import OpsrepoError, UsageError, did_you_mean
from opsrepo.model.finding import Finding
from opsrepo.model.kernel import KernelInfo
from opsrepo.model.soc import find_soc
from opsrepo.package.layout import Layout
from opsrepo.package.manifest import PackagedOperator
from opsrepo.project.dsl_operator import IMPLEMENTATIONS, DslOperator
from opsrepo.project.operator import Operator
from opsrepo.project.recipe import matching
from opsrepo.toolchain.compiler import Compiled
from opsrepo.toolchain.host_side.graph import GRAPH_CORE
from opsrepo.toolchain.host_side.library import HOST
from opsrepo.toolchain.host_side.plugins import describe_plugin

_PROTOBUF_INCLUDE = r'#\s*include\s*["<][^">]*\.pb\.h'
MAPPINGS_FORMAT = 1


def operator_build(context: BuildContext, operator: Operator) -> OperatorBuild:
    """For an operator in either language."""
    return DslBuild(context, operator) if isinstance(operator, DslOperator) else OperatorBuild(context, operator)


class DslBuild(OperatorBuild):
    operator: DslOperator
    kernels: "DslKernels"

    def __init__(self, context: BuildContext, operator: DslOperator) -> None:
        super().__init__(context, operator)
        self.kernels = DslKernels(self)
        self.mappings_file = self.folder / "mappings.json"

    def require_configured(self) -> None:
        if not self.definitions():
            soc, first = self.context.soc, self.operator.sections[0].path
            named = [each.path.parent.name for each in self.operator.sections]
            usable = next(filter(None, map(find_soc, named)), None)
            raise UsageError(
                f"{first}: {self.operator.name} is not described for {soc}, only for {', '.join(named)}. "
                f"{f'Pass --soc {usable}, or copy' if usable else 'Copy'} this file to {first.parents[1] / soc.name}."
            )

    def define_step(self) -> Step:
        def define() -> StepResult:
            definition = self.operator.definition(self.context.soc)
            entries = [{"definition": definition.to_json(), "aclnn": "aclnn_exclude"}] if definition else []
            write_file(self.definitions_file, json.dumps(entries))
            return StepResult(frozenset(inputs))

        inputs = self.operator.defining_files
        settings = self.context.settings(extra=inputs)
        return Step("define", self.subject, define, inputs, [self.definitions_file], settings=settings)

    def tiling_steps(self) -> list[Step]:
        """It has no tiling, but no call can do without its inference."""
        return super().inference_steps()

    def inference_steps(self) -> list[Step]:
        return []

    def packaged(self) -> dict[str, PackagedOperator]:
        return {name: replace(each, tiling_library=None, is_dsl=True) for name, each in super().packaged().items()}

    def package_steps(self) -> list[Step]:
        context, plugins = self.context, self.operator.plugins
        settings = context.settings(HOST, GRAPH_CORE, extra=plugins)
        after = context.needs(HOST, GRAPH_CORE)
        return [Step("plugin", self.subject, self._record_mappings, plugins, [self.mappings_file], after, settings)]

    def package_files(self, layout: Layout) -> dict[str, Path]:
        home, folder = layout.kernel_sources.rpartition("/")[0], self.operator.folder / IMPLEMENTATIONS
        names = (name for each in self.kernels.columns() for name in KernelFile.read(each.library).sources)
        files = {f"{home}/{name}": folder / name for name in names}
        return {**files, f"framework/{self.operator.name}_mappings.json": self.mappings_file}

    def _record_mappings(self) -> StepResult:
        context, mappings, compiled = self.context, [], []
        for source in self.operator.plugins:
            if re.search(_PROTOBUF_INCLUDE, read_text(source)):
                message = "this plugin needs generated protobuf headers, so its mapping is not recorded"
                finding = Finding(
                    str(source), line_matching(source, _PROTOBUF_INCLUDE), "warning", "unsupported", message
                )
                compiled.append(Compiled(frozenset(), str(finding)))
                continue
            found, read = describe_plugin(context.compiler, source, self.folder / "plugin", *context.root_and_includes)
            mappings += [asdict(each) for each in found if each.op_type == self.operator.type]
            compiled.append(read)
        write_file(self.mappings_file, json.dumps({"format": MAPPINGS_FORMAT, "mappings": mappings}, indent=1) + "\n")
        return StepResult.of(compiled)


class DslKernels(Kernels):
    def whole_step(self) -> Step:
        build = self.build
        sources = matching(build.operator.folder / IMPLEMENTATIONS, "**/*.py")
        settings = build.context.settings(extra=sources)
        return Step(
            "kernel", build.subject, lambda: self._write(sources), [build.definitions_file, *sources], settings=settings
        )

    def column_steps(self, columns: Iterable[Column]) -> list[Step]:
        return [self.whole_step()] if list(columns) else []

    def _write(self, available: list[Path]) -> StepResult:
        read, outputs, warnings = [], [], []
        for column in self.columns():
            definition, folder = column.definition, self.build.operator.folder / IMPLEMENTATIONS
            entry, function = self._source(definition), definition.kernel_function
            if entry not in available:
                hint = did_you_mean(entry.name, (path.name for path in available))
                raise UsageError(f"{entry}: no such file, but opFile.value in the .ini file leads here.{hint}")
            sources = {path.relative_to(folder).as_posix(): text for path, text in _reached(entry, available).items()}
            kernel = KernelFile(IMPLEMENTATIONS.as_posix(), entry.relative_to(folder).as_posix(), function, sources)
            line = _line_of(function, entry, sources[kernel.entry])
            info = KernelInfo(f"{kernel.folder}/{kernel.entry}", (0,), line, function)
            read += [folder / name for name in sources]
            outputs += [column.library, column.library.with_suffix(".json")]
            write_file(outputs[-2], kernel.text())
            write_file(outputs[-1], json.dumps(info.to_json()))
            if re.search(r"^\s*(from|import)\b.*\btik\b", sources[kernel.entry], re.MULTILINE):
                warnings.append(
                    f"{entry}:{line}: warning: [unsupported] TIK is not emulated, so calls to {function} fail"
                )
        return StepResult(frozenset(read), frozenset(outputs), "\n".join(warnings))


def _reached(entry: Path, available: list[Path]) -> dict[Path, str]:
    """The texts of the files that `entry` may import: those whose names it, or one of them, holds as a word."""
    texts: dict[Path, str] = {}
    pending = [entry]
    for path in pending:
        texts[path] = read_text(path)
        words = set(re.findall(r"\w+", texts[path]))
        for other in available:
            is_named = other.stem in words or (other.stem == "__init__" and other.parent.name in words)
            if other not in pending and (is_named or (other.stem == "__init__" and other.parent in path.parents)):
                pending.append(other)
    return texts


def _line_of(function: str, path: Path, text: str) -> int:
    try:
        statements = ast.parse(text, path).body
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        raise OpsrepoError(
            f"{path}:{getattr(error, 'lineno', None) or 1}: error: {getattr(error, 'msg', error)}"
        ) from None
    defined = {each.name: each.lineno for each in statements if isinstance(each, ast.FunctionDef)}
    if function not in defined and not re.search(
        rf"^{function}\s*=|\bimport\b.*(\b{function}\b|\*)", text, re.MULTILINE
    ):
        hint = did_you_mean(function, defined)
        raise UsageError(f"{path}: has no function {function}, which opInterface.value in the .ini file names.{hint}")
    return defined.get(function, 1)
