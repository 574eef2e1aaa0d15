"""What there is to show of a graph: its nodes in the order they run, and its memory plan. Also as a listing."""

from dataclasses import dataclass, field

from opsrepo.model.errors import OpsrepoError
from opsrepo.model.sizes import binary_size
from opsrepo.model.tensor import TensorSpec
from opsrepo.runtime.graph import order
from opsrepo.runtime.graph.binding import BoundNode, Value
from opsrepo.runtime.graph.compiled import CompiledGraph
from opsrepo.runtime.graph.kernels import AI_CPU
from opsrepo.runtime.graph.nodes import CONSTANTS, DATA, Graph, GraphError, Node


@dataclass
class Box:
    node: Node
    style: str
    lines: list[str]
    row: int = 0
    column: int = 0


@dataclass(frozen=True)
class Bar:
    """A tensor's stay in a block of the arena."""

    label: str
    nbytes: int
    block: int
    first: Node
    last: Node


@dataclass
class View:
    name: str
    summary: list[str]
    error: list[str]
    boxes: dict[Node, Box]
    bars: list[Bar] = field(default_factory=list)
    block_sizes: list[int] = field(default_factory=list)


def view_of(graph: Graph, compiled: CompiledGraph | None, error: OpsrepoError | None = None) -> View:
    """Shapes are those of the latest run, where there was one. Without `compiled`, only what the graph states."""
    view = _compiled_view(compiled) if compiled else _stated_view(graph)
    if error is not None:
        view.error = str(error).splitlines()
        if isinstance(error, GraphError) and error.node in view.boxes:
            view.boxes[error.node].style = "failed"
    return view


def _stated_view(graph: Graph) -> View:
    try:
        nodes = order.topological_order(graph.nodes)
    except GraphError:
        nodes = graph.nodes
    boxes = {}
    for node in nodes:
        stated = [f"{port}: {spec}" for port, specs in node.outputs.items() for spec in specs if spec]
        boxes[node] = Box(node, "source" if node.type in (DATA, *CONSTANTS) else "plain", [node.type, *stated])
    return View(graph.name, [f"{_count(len(nodes), 'node')}; it did not compile"], [], boxes)


def _compiled_view(compiled: CompiledGraph) -> View:
    view = View(compiled.name, [], [], {})
    specs: dict[Value, TensorSpec] = {}
    launches: dict[BoundNode, str] = {}
    for stage in compiled.stages:
        if schedule := stage.schedule:
            specs.update(schedule.given)
            for step, choice, plan in zip(stage.steps, schedule.choices, schedule.plans, strict=True):
                for values, members in zip(step.outputs, choice.outputs, strict=True):
                    specs.update(zip(values, members, strict=True))
                if plan:
                    launches[step] = f"key {plan.tiling.key}, {_count(plan.tiling.block_dim, 'core')}" + (
                        f", workspace {spell_bytes(plan.workspace_size)}" if plan.workspace_size else ""
                    )
            for each in schedule.memory.lifetimes:
                block, value = schedule.memory.block_of[each.tensor], each.tensor
                label = f"{value.node.name}.{value.name}"
                view.bars.append(Bar(label, each.nbytes, block, value.node, compiled.steps[each.last].node))
                view.block_sizes += [0] * (block + 1 - len(view.block_sizes))
                view.block_sizes[block] = max(view.block_sizes[block], each.nbytes)
    steps = {step.node: step for step in compiled.steps}
    inputs = {value.node: f"input {index}" for index, value in enumerate(compiled.inputs)}
    outputs = {value: f" → output {index}" for index, value in enumerate(compiled.outputs)}
    for node, values in compiled.values.items():
        box = view.boxes[node] = Box(node, "source", [" · ".join(filter(None, (node.type, inputs.get(node))))])
        if node in steps:
            step = steps[node]
            engine = compiled.engines.get(step)
            box.style = "cpu" if engine == AI_CPU else "core" if engine else "plain"
            box.lines = [f"{node.type} · {engine}" if engine else node.type, f"from {step.operator.package.name}"]
            box.lines += [launches[step]] if step in launches else []
        box.lines += [f"{v.name}: {specs.get(v) or v.spec or 'known in a run'}{outputs.get(v, '')}" for v in values]
    view.summary = _summary(compiled, view)
    return view


def _summary(compiled: CompiledGraph, view: View) -> list[str]:
    lines = [f"{_count(len(compiled.steps), 'operator')} in {_count(len(compiled.stages), 'stage')}"]
    if view.bars:
        lines.append(
            f"{_count(len(view.bars), 'intermediate tensor')} of {spell_bytes(sum(bar.nbytes for bar in view.bars))} "
            f"in an arena of {spell_bytes(sum(view.block_sizes))}"
        )
    if not all(stage.schedule for stage in compiled.stages):
        lines.append("shapes that are unknown, and their memory, are settled in each run")
    return lines


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def spell_bytes(size: int) -> str:
    return binary_size(size).replace("bytes", "B")


def listing(view: View) -> str:
    lines = [f"graph {view.name}", *view.summary, *view.error]
    for node, box in view.boxes.items():
        lines += ["", node.name, *(f"    {line}" for line in box.lines)]
        lines += [f"    {port} <- {source.node.name}:{source.output}" for port, source in node.sources()]
        lines += [f"    after {earlier.name}" for earlier in node.after]
        lines += [f"    {name} = {value}" for name, value in node.attributes.items()]
    lines += [""] * bool(view.bars)
    lines += [f"block {bar.block}: {bar.label}, {bar.nbytes:,} bytes, until {bar.last.name}" for bar in view.bars]
    return "\n".join(lines) + "\n"
