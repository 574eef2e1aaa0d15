"""Chooses a node's kernel, and launches it: on the AI Core as an eager call would, or else on the AI CPU."""

from dataclasses import dataclass, replace

from opsrepo.model.formats import PLAIN_FORMATS
from opsrepo.runtime import executor
from opsrepo.runtime.graph.arena import Arena
from opsrepo.runtime.graph.binding import BoundNode
from opsrepo.runtime.graph.inference import Specs
from opsrepo.runtime.graph.nodes import GraphError, blaming
from opsrepo.runtime.host import ai_cpu
from opsrepo.runtime.operand import Operands
from opsrepo.runtime.session import Session
from opsrepo.runtime.status import CallError, Status

AI_CORE, AI_CPU = "AI Core", "AI CPU"

_WORKSPACE = "workspace"


@dataclass(frozen=True)
class Choice:
    outputs: Specs
    """With the formats that the kernel gives them."""
    column: int | None
    """None for the AI CPU."""

    @property
    def engine(self) -> str:
        return AI_CPU if self.column is None else AI_CORE


def choose(step: BoundNode, inputs: Specs, outputs: Specs) -> Choice:
    kernel = step.operator.entry.ai_cpu
    with blaming(step.node):
        if step.definition.column_count:
            try:
                return _choose_column(step, inputs, outputs)
            except CallError:
                if kernel is None:
                    raise
        if kernel is None:
            raise GraphError(step.node, f"{step.operator.package.name} has no kernel for it.", Status.FIND_KERNEL_ERROR)
        ai_cpu.check_dtypes(kernel.info, step.prototype, inputs, outputs)
    return Choice(outputs, None)


def _choose_column(step: BoundNode, inputs: Specs, outputs: Specs) -> Choice:
    """An output whose format nobody has stated takes the column's."""
    definition, defined = step.definition, step.defined_inputs(inputs)
    wanted = step.defined_outputs(outputs)
    refusal: CallError | None = None
    plain = [spec.format for members in defined for spec in members if spec.format in PLAIN_FORMATS]
    for candidate in dict.fromkeys(["ND", *plain]):
        tried = [[replace(s, format=candidate) if s.format == "ND" else s for s in members] for members in wanted]
        try:
            return Choice(step.outputs_by_port(tried), executor.select_column(definition, [*defined, *tried]))
        except CallError as error:
            refusal = refusal or error
    raise refusal or AssertionError


def prepare(session: Session, step: BoundNode, inputs: Specs, choice: Choice) -> executor.PreparedLaunch | None:
    """Tiles. None if there is nothing to tile: the node is for the AI CPU, or its outputs are empty."""
    outputs = step.defined_outputs(choice.outputs)
    if choice.column is None or executor.has_no_work(step.definition, outputs):
        return None
    with blaming(step.node):
        given = step.defined_inputs(inputs)
        return executor.prepare(session, step.operator, choice.column, given, outputs, step.arguments)


def launch(
    session: Session, arena: Arena, step: BoundNode, choice: Choice, plan: executor.PreparedLaunch | None,
    inputs: Operands, outputs: Operands,
) -> list[list[tuple[int, ...]]]:  # fmt: skip
    """Returns the outputs' shapes, which some kernels decide."""
    shapes = [[operand.spec.shape for operand in members] for members in outputs]
    with blaming(step.node, Status.RUNTIME_ERROR):
        if plan is not None:
            decided = _launch_on_ai_core(session, arena, step, plan, inputs, outputs)
            for port, shape in zip(map(step.output_ports.__getitem__, decided), decided.values(), strict=True):
                if port is not None:
                    shapes[port][0] = shape
        elif choice.column is None and not executor.has_no_work(step.definition, choice.outputs):
            return ai_cpu.launch(session, step.operator, step.prototype, inputs, outputs, step.attributes)
    return shapes


def _launch_on_ai_core(
    session: Session, arena: Arena, step: BoundNode, plan: executor.PreparedLaunch, inputs: Operands, outputs: Operands
) -> dict[int, tuple[int, ...]]:
    definition = step.definition
    given, results = step.defined_inputs(inputs), step.defined_outputs(outputs)
    by_name = {parameter.name: members for parameter, members in zip(definition.outputs, results, strict=True)}
    for index, parameter in enumerate(definition.inputs):
        # A kernel that works in place gets a copy, since other nodes and later runs may need the original.
        if parameter.name in definition.in_place_names and given[index]:
            originals, copies = given[index], by_name[parameter.name]
            if [each.spec.nbytes for each in originals] != [each.spec.nbytes for each in copies]:
                problem = f"'{parameter.name}' is updated in place, but inference gives the output another size."
                raise GraphError(step.node, problem, Status.INFERSHAPE_ERROR)
            for original, copy in zip(originals, copies, strict=True):
                session.memory.copy(copy.start, original.start, original.spec.nbytes)
            given[index] = copies
    size = plan.workspace_size
    outcome = executor.launch(session, plan, given, results, arena.take(_WORKSPACE, size, size) if size else 0)
    if outcome.result.failed:
        raise CallError(Status.RUNTIME_ERROR, f"its {outcome.result.describe_failure()}")
    return outcome.shapes
