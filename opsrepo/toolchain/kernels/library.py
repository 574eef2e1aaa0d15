"""Builds one column of an operator's kernel into a library that the device loads."""

import json
import os
import re
from collections.abc import Callable, Collection, Hashable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from opsrepo.codegen.kernel_entry import KernelUnit, key_table
from opsrepo.codegen.kernel_structs import struct_definitions
from opsrepo.codegen.render import c_string
from opsrepo.files import read_text, write_file
from opsrepo.fingerprints import digest
from opsrepo.model.definition import OperatorDefinition
from opsrepo.model.finding import Finding
from opsrepo.model.kernel import Instance, KernelInfo, KernelPlan, Place, cores_per_block
from opsrepo.model.soc import Soc
from opsrepo.model.tiling import TilingStruct
from opsrepo.toolchain.compiler import Argument, Compiled, CompileError, Compiler
from opsrepo.toolchain.cpp_text import read_source, rewrite_launches
from opsrepo.toolchain.errors.missing_apis import advised, explain, full_text
from opsrepo.toolchain.host_code.check import HostCodeCheck
from opsrepo.toolchain.kernels.cube_branches import first_cube_branch, untyped_warning
from opsrepo.toolchain.kernels.derived_type import derived_type, may_use_cube_unit
from opsrepo.toolchain.kernels.leniency import compile_leniently
from opsrepo.toolchain.kernels.neighbours import lay_out_neighbours
from opsrepo.toolchain.kernels.plan import default_struct, host_structs, plan_kernel
from opsrepo.toolchain.kernels.rewritten import compile_plain, compile_rewritten, header_kept, needs_rewriting
from opsrepo.toolchain.kernels.scan import LINE_MARKER, Scan, plain_value, source_error, uses_key_as_constant
from opsrepo.toolchain.kernels.sdk import cube_core_flags, kernel_flags, kernel_link_flags, kernel_part
from opsrepo.toolchain.kernels.simt_functions import has_thread_functions
from opsrepo.toolchain.kernels.twins import Library, Twins
from opsrepo.toolchain.kernels.ub_arrays import declares_ub_arrays
from opsrepo.toolchain.parts import SDK, own_files
from opsrepo.toolchain.symbols import make_private, symbols_of

TilingStructs = Callable[[], Mapping[str, TilingStruct]]

_UNDECLARED = re.compile(
    r"error: (?:use of undeclared identifier )?['‘](\w+)['’](?:$|;| was not declared)", re.MULTILINE
)


class _Job(NamedTuple):
    """Keys that are compiled together, for one kind of core."""

    instances: list[Instance]
    is_cube: bool

    @property
    def name(self) -> str:
        return f"{'cube_' * self.is_cube}key_{self.instances[0].key}"


def build_kernel(
    compiler: Compiler,
    source: Path,
    definition: OperatorDefinition,
    column: int,
    soc: Soc,
    output: Path,
    work_dir: Path,
    root: Path,
    include_dirs: Sequence[Path],
    tiling_structs: TilingStructs = dict,
    neighbours: Mapping[str, Path] | None = None,
    twins: Twins | None = None,
) -> Compiled:
    """Writes the library to `output`, and its KernelInfo beside it. Columns may share one `work_dir`.

    `tiling_structs` is called if the kernel registers no struct, and gives what `describe_tiling_structs` finds.
    `neighbours` holds, by operator name, the op_kernel/ folders that the source may include from.
    Columns that are given the same `twins` share a compilation where their code is the same.
    """
    kernel_part(soc).ensure(compiler)
    build = KernelBuild(compiler, source, definition, column, soc, work_dir / output.stem, root, include_dirs)
    build.add_neighbours(neighbours or {})
    plan = build.plan(tiling_structs)

    def link() -> Library:
        linked = work_dir / output.stem / output.name
        printed = build.link(plan, linked)
        content = linked.read_bytes()
        linked.unlink()
        return content, Compiled(frozenset(build.inputs), printed), build.host_code(plan)

    content, compiled, host_code = twins.library(build.essence(plan), link) if twins else link()
    warnings = "\n".join([*build.warnings, compiled.warnings]).rstrip()
    write_file(output, content, executable=True)
    info = replace(build.info(plan), host_code=host_code)
    write_file(output.with_suffix(".json"), json.dumps(info.to_json(), sort_keys=True) + "\n")
    if not plan.instances:
        unserved = f"no kernel is selected for {definition.describe_column(column)}, which the definition offers."
        warnings = f"{plan.keys_at}: warning: {unserved}\n{warnings}".rstrip()
    return Compiled(compiled.inputs | build.inputs, warnings)


def operator_kernel_flags(
    compiler: Compiler, soc: Soc, source: Path, root: Path, include_dirs: Sequence[Path]
) -> list[str]:
    """Builds nothing. With `KernelUnit.macros`, this is what an editor needs to read a kernel's source."""
    # The compiler records its working directory as $PWD spells it, if that names the same folder.
    spellings = [str(root), *(name for name in [os.environ.get("PWD", "")] if os.path.realpath(name) == str(root))]
    return [
        *(f"-fdebug-prefix-map={name}=." for name in dict.fromkeys(spellings) if name),
        f"-ffile-prefix-map={root}/=",
        *kernel_flags(compiler, soc),
        f"-iquote{source.parent}",
        *(f"-I{folder}" for folder in include_dirs),
        f"-idirafter{SDK / 'base' / 'for_kernels'}",
        f"-idirafter{SDK / 'acl' / 'include'}",
        *compiler.flags,
    ]


class KernelBuild:
    def __init__(
        self,
        compiler: Compiler,
        source: Path,
        definition: OperatorDefinition,
        column: int,
        soc: Soc,
        folder: Path,
        root: Path,
        include_dirs: Sequence[Path],
    ) -> None:
        self._compiler = compiler
        self._soc = soc
        self._root = root
        self._source = root / source
        self._folder = folder.absolute()
        self._unit = KernelUnit(definition, column, self._includable_source())
        self._flags = [
            *operator_kernel_flags(compiler, soc, self._source, root, include_dirs),
            f"-ffile-prefix-map={self._folder}=opsrepo/generated",
        ]
        self.inputs = {self._source}
        """The files read so far, apart from those generated here."""
        self.warnings: list[str] = []
        """Of `plan`."""
        self._scanned = ""
        self._key_is_constant = self._host_names_keys = self._has_ub_arrays = self._is_rewritten = False
        self._host_code = HostCodeCheck(compiler, soc, root, self._translate)

    def add_neighbours(self, kernel_folders: Mapping[str, Path]) -> None:
        self._flags += lay_out_neighbours(self._folder / "neighbours", kernel_folders, self._root)

    def plan(self, tiling_structs: TilingStructs = dict) -> KernelPlan:
        self._host_code.scanned = self._translate("scan", self._unit.for_scan(), ["-E", "-DOPSREPO_SCAN", "-w"])
        scan = Scan(self._host_code.scanned)
        structs = self._choose_structs(scan, tiling_structs)
        numbers = self._evaluate(scan, structs.get(None))
        plan = plan_kernel(scan, numbers, self._unit.definition, self._unit.column, self._source, structs)
        own = own_files(self.inputs)
        self._has_ub_arrays = declares_ub_arrays(own)
        self._is_rewritten = needs_rewriting(own) or (self._soc.has_simt and has_thread_functions(own))
        self._scanned = scan.digest
        self._host_names_keys = None in structs and any(each.key in structs for each in plan.instances)
        self._key_is_constant = any(uses_key_as_constant(read_text(path)) for path in own)
        plan = replace(plan, needs_constant_key=True) if self._key_is_constant else plan
        return plan if self._soc.unified_cores else self._with_types(plan, own)

    def _with_types(self, plan: KernelPlan, own: Collection[Path]) -> KernelPlan:
        untyped = [each for each in plan.instances if each.kernel_type is None]
        branch = first_cube_branch(own) if untyped else None
        if not (branch or (untyped and may_use_cube_unit(own))):
            return plan

        def assembly(is_cube: bool) -> str:
            flags = ["-S", "-O0", "-g0", "-w", *self._core_flags(is_cube)]
            texts = (self._unit.for_keys(plan, group, is_cube) for group in self._groups(plan, untyped))
            return "".join(self._translate("type", text, flags) for text in texts)

        derived = derived_type(own, assembly)
        if branch and not derived:
            self.warnings.append(untyped_warning(branch))
        instances = tuple(replace(each, kernel_type=each.kernel_type or derived) for each in plan.instances)
        return replace(plan, instances=instances)

    def essence(self, plan: KernelPlan) -> Hashable:
        """After `plan`: equal for columns whose libraries are."""

        def text_digest(job: _Job) -> str:
            flags = ["-E", "-w", *header_kept(self._compiler), *self._core_flags(job.is_cube)]
            text = self._translate(f"twin_{job.name}", self._unit.for_keys(plan, *job), flags)
            return digest(os.fsencode(LINE_MARKER.sub("", text)))

        # The scan does not see what an #if keeps for one key, or for cube cores.
        unseen = [job for job in self._jobs(plan) if job.is_cube or self._key_is_constant]
        return self._unit.definition.type, self._scanned, plan.instances, *self._compiler.each(text_digest, unseen)

    def link(self, plan: KernelPlan, output: Path) -> str:
        """Returns the compiler's warnings."""
        try:
            return self._link(plan, output)
        except CompileError as error:
            if not self._host_names_keys:
                raise
            # The documents give each key its own struct, but CANN's dynamic-shape build reads the default for all.
            instances = tuple(replace(each, tiling_struct=plan.default_struct) for each in plan.instances)
            try:
                printed = self._link(replace(plan, instances=instances), output)
            except CompileError as other:
                raise min(error, other, key=lambda each: len(full_text(each))) from None
        return (
            f"{plan.entry}: warning: GET_TILING_DATA reads {plan.default_struct} under every key, since the kernel "
            f"does not compile with the structs that host code registers for single keys.\n{printed}"
        ).rstrip()

    def _link(self, plan: KernelPlan, output: Path) -> str:
        link_flags = kernel_link_flags(self._compiler, self._soc)
        printed = []
        if not plan.instances:
            printed += [self._compile("table", key_table(plan), output, [], link_flags)]
        elif not (plan.needs_constant_key or self._on_cubes(plan) or self._is_rewritten):
            printed += [self._compile("entry", self._unit.for_library(plan), output, [], link_flags)]
        else:
            objects, warnings = self._compile_apart(plan)
            self._compiler.link([*objects, *link_flags, *self._compiler.flags], output)
            printed += warnings
        return "\n".join(dict.fromkeys(filter(None, printed)))

    def _groups(self, plan: KernelPlan, instances: Sequence[Instance]) -> list[list[Instance]]:
        """Those that can be compiled together."""
        each_apart = plan.needs_constant_key and (self._key_is_constant or plan.conditional_structs)
        groups: dict[Hashable, list[Instance]] = {}
        for instance in instances:
            groups.setdefault(instance.key if each_apart else instance.tiling_struct, []).append(instance)
        return list(groups.values())

    def _on_cubes(self, plan: KernelPlan) -> list[Instance]:
        return [each for each in plan.instances if cores_per_block(self._soc, each.kernel_type)[0]]

    def _jobs(self, plan: KernelPlan) -> list[_Job]:
        sides = ((plan.instances, False), (self._on_cubes(plan), True))
        return [_Job(group, is_cube) for instances, is_cube in sides for group in self._groups(plan, instances)]

    def _core_flags(self, is_cube: bool) -> list[str]:
        return cube_core_flags(self._soc) if is_cube else []

    def _compile_apart(self, plan: KernelPlan) -> tuple[list[Path], list[str]]:
        """An object for each job, after that of the table of keys. With the warnings."""
        table = self._folder / "table.o"
        self._compile("table", key_table(plan, self._on_cubes(plan)), table, ["-c"])
        shared = symbols_of(self._compiler, table, "--extern-only")

        def compile_keys(job: _Job) -> tuple[Path, str]:
            compiled = self._folder / f"{job.name}.o"
            flags = ["-c", *self._core_flags(job.is_cube)]
            warnings = self._compile(job.name, self._unit.for_keys(plan, *job), compiled, flags)
            make_private(self._compiler, compiled, job.name, shared)
            return compiled, warnings

        objects, warnings = zip(*self._compiler.each(compile_keys, self._jobs(plan)), strict=True)
        return [table, *objects], list(warnings)

    def host_code(self, plan: KernelPlan) -> tuple[Finding, ...]:
        """After `link`."""
        return self._host_code.findings(plan.entry, self._key_is_constant)

    def info(self, plan: KernelPlan) -> KernelInfo:
        def relative(place: Place) -> Place:
            return Place(place.file.removeprefix(f"{self._root}/"), place.line)

        definition = self._unit.definition
        return KernelInfo(
            source=relative(plan.entry).file,
            line=plan.entry.line,
            keys=tuple(instance.key for instance in plan.instances),
            function=definition.kernel_function,
            column=definition.describe_column(self._unit.column),
            layout=plan.layout,
            kernel_types={i.key: i.kernel_type for i in plan.instances if i.kernel_type},
            keys_at=relative(plan.keys_at) if plan.keys_at else None,
        )

    def _includable_source(self) -> str:
        """The source's own name; or a copy's, if it holds a launch."""
        text = read_source(self._source)
        # A launch is host code. Only the runtime starts an operator's kernel, so nothing may reach it.
        rewritten = rewrite_launches(text, lambda _: "__builtin_trap()")
        if rewritten == text:
            return self._source.name
        copy = self._folder / "without_launches.opsrepo.cpp"
        write_file(copy, f"#line 1 {c_string(self._source)}\n{rewritten}")
        return copy.name

    def _choose_structs(self, scan: Scan, tiling_structs: TilingStructs) -> dict[int | None, str]:
        """A struct that the kernel registers is its own. Those that the host registers are written for it."""
        if own := default_struct(scan):
            return {None: own}
        chosen = host_structs(tiling_structs(), self._unit.definition.type)
        if None not in chosen and (reads := scan.markers["get_tiling_data"]):
            raise source_error(
                reads[0].place,
                "GET_TILING_DATA does not know which struct to read. Add REGISTER_TILING_DEFAULT(Struct) to the "
                f"kernel, or REGISTER_TILING_DATA_CLASS({self._unit.definition.type}, Struct) to the host code.",
            )
        self._unit = replace(self._unit, struct_definitions=struct_definitions(chosen.values()))
        return {key: struct.name for key, struct in chosen.items()}

    def _evaluate(self, scan: Scan, tiling_struct: str | None) -> dict[str, int]:
        places = dict(scan.expressions())
        numbers = {text: value for text in places if (value := plain_value(text)) is not None}
        if unknown := {text: place for text, place in places.items() if text not in numbers}:
            text = self._unit.for_constants(unknown, tiling_struct)
            try:
                assembly = self._translate("constants", text, ["-S", "-O0", "-g0", "-fno-lto", "-w"])
            except CompileError as error:
                if not any(f"{place}:" in full_text(error) for place in unknown.values()):
                    raise
                if self._unselect_undeclared(scan, full_text(error)):
                    return self._evaluate(scan, tiling_struct)
                hint = (
                    "A tiling key must be a number, a macro, or a constant declared outside any function or namespace."
                )
                raise advised(error, hint) from None
            mangled = re.findall(r"opsrepo_constantsIJ((?:Ly\d+E)+)", assembly)[0]
            numbers.update(zip(unknown, map(int, re.findall(r"\d+", mangled)), strict=True))
        return numbers

    def _unselect_undeclared(self, scan: Scan, errors: str) -> bool:
        """CANN reads a selection as text, and goes on without a value that it cannot read."""
        places = {name: place for name in _UNDECLARED.findall(errors) if (place := scan.unselect(name))}
        for name, place in places.items():
            self.warnings.append(f"{place}: warning: '{name}' is not declared, so no kernel is selected for it.")
        return bool(places)

    def _translate(self, name: str, text: str, flags: Sequence[Argument]) -> str:
        """What the compiler makes of `text` when it stops early."""
        result = self._folder / f"{name}.out"
        self._compile(name, text, result, flags)
        try:
            return os.fsdecode(result.read_bytes())
        finally:
            result.unlink()

    def _compile(
        self, name: str, text: str, output: Path, flags: Sequence[Argument], link_flags: Sequence[str] = ()
    ) -> str:
        unit = self._folder / f"{name}.opsrepo.cpp"
        write_file(unit, text)

        def compile_with(added: Sequence[str]) -> Compiled:
            all_flags = [*self._flags, *flags, *added]
            if self._is_rewritten and "-c" in flags:
                all_flags.remove("-c")
                return compile_rewritten(
                    self._compiler, unit, output.absolute(), all_flags, self._root, self._has_ub_arrays
                )
            return compile_plain(self._compiler, unit, output.absolute(), all_flags, self._root, link_flags)

        try:
            compiled = compile_leniently(compile_with, self._source)
        except CompileError as error:
            subject = f"{self._source} for {self._unit.definition.describe_column(self._unit.column)}"
            message = str(error).replace(str(unit), subject, 1)
            raise explain(message, self._root, macros=self._unit.macros) from None
        read = [path for path in compiled.inputs if path.parent != self._folder]
        self.inputs.update([path.resolve() if str(path).startswith(f"{self._folder}/") else path for path in read])
        self._host_code.note(name, text, flags)
        return compiled.warnings
