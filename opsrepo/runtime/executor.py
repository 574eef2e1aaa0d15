"""Runs one operator: picks its dtype column, calls its tiling, and launches the kernel that tiling chose."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from opsrepo.device.launch import MAX_BLOCKS, Launch, LaunchResult
from opsrepo.device.observer import ObserverFactory
from opsrepo.model.definition import OperatorDefinition, Parameter
from opsrepo.model.finding import Finding
from opsrepo.model.formats import PLAIN_FORMATS
from opsrepo.model.kernel import HOST_CODE, KernelInfo
from opsrepo.model.tensor import Specs, TensorSpec
from opsrepo.model.tiling import Tiling
from opsrepo.runtime.host.arguments import ABSENT
from opsrepo.runtime.journal import LaunchRecord
from opsrepo.runtime.kernel_arguments import KernelArguments
from opsrepo.runtime.operand import Operands
from opsrepo.runtime.registry import LoadedOperator
from opsrepo.runtime.session import Session
from opsrepo.runtime.status import CallError, Status
from opsrepo.toolchain.host_side.faults import HostError

if TYPE_CHECKING:
    from opsrepo.runtime.host.dsl_compiler import Compiled

_LISTED_COLUMNS = 24


class TilingRefused(CallError):
    """The tiling function returned a failure. It did not crash."""


@dataclass(frozen=True)
class PreparedLaunch:
    """Everything about a launch but its addresses, so it can be launched again."""

    operator: LoadedOperator
    column: int
    tiling: Tiling
    library: Path
    kernel: KernelInfo
    attributes: Sequence[Any] = ()
    compiled: "Compiled | None" = None
    """For a TBE DSL operator, what runs in a kernel's place."""

    @property
    def workspace_size(self) -> int:
        return self.tiling.workspace_bytes


@dataclass(frozen=True)
class Outcome:
    result: LaunchResult
    shapes: dict[int, tuple[int, ...]]
    """By output index, for the outputs whose shape the kernel decides."""


def select_column(
    definition: OperatorDefinition, given: Specs, convertible: Collection[int] = (), any_format: Collection[int] = ()
) -> int:
    """`given` is the inputs, then the outputs. Those at the `convertible` positions may take the column's dtype."""
    present = [(at, definition.parameters[at], specs[0]) for at, specs in enumerate(given) if specs]
    for exact_format, exact_dtype in ((True, True), (False, True), (False, False)):
        for column in range(definition.column_count):
            if all(
                (spec.dtype == parameter.dtypes[column] or (at in convertible and not exact_dtype))
                and (
                    _format_fits(spec, parameter, column, exact_format or definition.strict_formats)
                    or (at in any_format and not exact_format)
                )
                for at, parameter, spec in present
            ):
                return column
    offered = ", ".join(
        f"{parameter.name}={spec.dtype}" + ("" if spec.format == "ND" else f"/{spec.format}")
        for _, parameter, spec in present
    )
    accepted = [definition.describe_column(column) for column in range(definition.column_count)]
    if len(accepted) > _LISTED_COLUMNS:
        accepted[_LISTED_COLUMNS:] = [f"and {len(accepted) - _LISTED_COLUMNS} more"]
    listing = "".join(f"\n    {column}" for column in accepted)
    raise CallError(Status.PARAM_INVALID, f"{definition.type} does not take {offered}. It takes:{listing}")


def _format_fits(spec: TensorSpec, parameter: Parameter, column: int, exact: bool) -> bool:
    wanted = parameter.formats[column]
    return spec.format == wanted or (not exact and wanted == "ND" and spec.format in PLAIN_FORMATS)


def has_no_work(definition: OperatorDefinition, outputs: Specs) -> bool:
    """With only empty outputs, the real runtime skips both tiling and the launch."""
    specs = [spec for members in outputs for spec in members]
    return bool(specs) and all(spec.size == 0 for spec in specs) and not definition.launch_with_empty_outputs


def prepare(
    session: Session,
    operator: LoadedOperator,
    column: int,
    inputs: Specs,
    outputs: Specs,
    attributes: Sequence[Any],
    tiler_variant: int | None = None,
) -> PreparedLaunch:
    for_tiling, attributes = attributes, [each for each in attributes if each is not ABSENT]
    if dsl := operator.dsl:
        with _reporting(session, _listed(inputs, outputs)):
            compiled = dsl.compile(inputs, outputs, attributes)
        return PreparedLaunch(operator, column, dsl.TILING, *operator.kernel(column), attributes, compiled)
    tiling = _tile(session, operator, inputs, outputs, for_tiling, tiler_variant)
    library, kernel = operator.kernel(column)
    if tiling.key not in kernel.keys:
        session.report([_rooted(kernel.missing_key_finding(tiling.key), operator.package.source_root)])
        raise CallError(Status.FIND_KERNEL_ERROR, f"{operator.definition.type} has no kernel for key {tiling.key}.")
    return PreparedLaunch(operator, column, tiling, library, kernel, attributes)


def _tile(
    session: Session,
    operator: LoadedOperator,
    inputs: Specs,
    outputs: Specs,
    attributes: Sequence[Any],
    tiler_variant: int | None,
) -> Tiling:
    definition = operator.definition
    shapes = _listed(inputs, outputs)
    with _reporting(session, shapes):
        library = operator.tiling_library
        if library is None:
            raise CallError(
                Status.TILING_ERROR,
                f"{definition.type} has no tiling function for {session.soc}. "
                f"It is expected in {operator.entry.folder}/op_host/*_tiling*.cpp.",
            )
        tiling = library.tile(
            definition, inputs, outputs, attributes, deterministic=session.deterministic, tiler_variant=tiler_variant
        )
    if not 1 <= tiling.block_dim <= MAX_BLOCKS:
        raise CallError(
            Status.TILING_ERROR,
            f"with {shapes}: the tiling of {definition.type} asks for {tiling.block_dim} blocks. "
            f"Call SetBlockDim with 1 to {MAX_BLOCKS}.",
        )
    return tiling


def _listed(inputs: Specs, outputs: Specs) -> str:
    return ", ".join(str(spec) for members in (*inputs, *outputs) for spec in members)


@contextmanager
def _reporting(session: Session, shapes: str) -> Iterator[None]:
    try:
        yield
    except HostError as error:
        session.report([error.finding] if error.finding else [])
        kind = CallError if error.finding else TilingRefused
        raise kind(Status.TILING_ERROR, f"with {shapes}: {error}") from None


def _rooted(finding: Finding, source_root: Path | None) -> Finding:
    return replace(finding, file=str(source_root / finding.file)) if source_root else finding


def launch(
    session: Session,
    plan: PreparedLaunch,
    inputs: Operands,
    outputs: Operands,
    workspace: int,
    observers: Iterable[ObserverFactory] = (),
    addresses_only: bool = False,
) -> Outcome:
    """`workspace` is the address of at least `plan.workspace_size` bytes."""
    if plan.compiled:
        return _launch_dsl(session, plan, plan.compiled, inputs, outputs)
    operator, tiling = plan.operator, plan.tiling
    definition = operator.definition
    with KernelArguments(session, definition, plan.column, tiling) as arguments:
        arguments.add_tensors(inputs, outputs)
        arguments.add_tiling(workspace)
        dtypes = definition.describe_column(plan.column)
        session.journal.launch(
            LaunchRecord(definition.type, operator.package.name, tiling.key, tiling.block_dim, dtypes)
        )
        if session.recorder:
            session.recorder.before(inputs, outputs)
        result = session.device.launch(
            Launch(
                library=plan.library,
                key=tiling.key,
                block_dim=tiling.block_dim,
                arguments=arguments.in_order,
                kernel_type=plan.kernel.kernel_type(tiling.key),
                auto_sync=operator.entry.auto_sync,
                source_root=operator.package.source_root,
                source=plan.kernel.source,
                schedule_mode=tiling.schedule_mode,
                line=plan.kernel.line,
                addresses_only=addresses_only,
                ub_bytes=tiling.local_memory_size or None,
                untouched_outputs=session.untouched_outputs,
            ),
            observers,
        )
        if plan.kernel.host_code and session.device.options.wants(HOST_CODE):
            found = [_rooted(each, operator.package.source_root) for each in plan.kernel.host_code]
            failed = result.failed or any(each.severity == "error" for each in found)
            result = replace(result, findings=[*found, *result.findings], failed=failed)
        session.journal.end_of_launch()
        session.report(result.findings)
        arguments.copy_back()
        shapes = arguments.computed_shapes() if result.completed and not addresses_only else None
        if session.recorder:
            session.recorder.after(definition.type, plan.column, plan.attributes, inputs, outputs, shapes)
        return Outcome(result, shapes or {})


def _launch_dsl(
    session: Session, plan: PreparedLaunch, compiled: "Compiled", inputs: Operands, outputs: Operands
) -> Outcome:
    from opsrepo.runtime.host import dsl_operator

    definition, package = plan.operator.definition, plan.operator.package
    session.journal.launch(LaunchRecord(definition.type, package.name, 0, 1, definition.describe_column(plan.column)))
    if session.recorder:
        session.recorder.before(inputs, outputs)
    dsl_operator.launch(session.memory, compiled, inputs, outputs)
    session.journal.end_of_launch()
    session.report(compiled.warnings if session.device.options.wants("unsupported") else ())
    if session.recorder:
        session.recorder.after(definition.type, plan.column, plan.attributes, inputs, outputs, {})
    return Outcome(LaunchResult(), {})
