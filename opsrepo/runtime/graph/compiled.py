"""Compiles a graph, and runs it.

A run goes through stages. Within a stage every shape is known before its first launch, so its tiling and memory are
planned ahead, and kept for as long as its inputs stay the same. A new stage begins only at a node whose host code
needs what an earlier kernel computes. Most graphs are one stage.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TypeVar

import numpy as np

from opsrepo.model.tensor import TensorSpec, shape_fits
from opsrepo.runtime import executor
from opsrepo.runtime.graph import kernels, order
from opsrepo.runtime.graph.arena import Arena, Lifetime, MemoryPlan, plan_memory
from opsrepo.runtime.graph.binding import BoundNode, Value, bind, select
from opsrepo.runtime.graph.inference import Inference, is_static, keep_values
from opsrepo.runtime.graph.nodes import CONSTANTS, DATA, Graph, GraphError, Node, blaming
from opsrepo.runtime.operand import Operand
from opsrepo.runtime.session import Session
from opsrepo.runtime.status import Status

Item = TypeVar("Item")


@dataclass(frozen=True)
class Schedule:
    """A stage, worked out for one set of inputs."""

    given: Mapping[Value, TensorSpec]
    choices: Sequence[kernels.Choice]
    plans: Sequence[executor.PreparedLaunch | None]
    memory: MemoryPlan[Value]


@dataclass
class Stage:
    start: int
    """The position of its first step among all."""
    steps: list[BoundNode] = field(default_factory=list)
    imports: dict[Value, bool] = field(default_factory=dict)
    """What it takes from outside, and whether host code reads the elements."""
    schedule: Schedule | None = None


class CompiledGraph:
    def __init__(self, session: Session, graph: Graph, warn: Callable[[str], None] | None = None) -> None:
        self.name = graph.name
        self.steps: list[BoundNode] = []
        self.values: dict[Node, list[Value]] = {}
        """The outputs of each node that is needed."""
        self.engines: dict[BoundNode, str] = {}
        self.stages: list[Stage] = []
        self.schedules_made = 0
        self._session = session
        self._warn = warn or session.warn
        self._inference: dict[BoundNode, Inference] = {}
        self._constants: dict[Value, Operand] = {}
        self._arena = Arena(session.memory)

        nodes = order.checked_nodes(graph)
        sources = order.outputs_of(graph, nodes)
        inputs = order.inputs_of(graph, nodes, self._warn)
        for node in order.topological_order([*inputs, *(source.node for source in sources), *graph.targets]):
            self.values[node] = self._add(node)
        self.inputs = [self.values[node][0] for node in inputs]
        self.outputs = [value for source in sources for value in select(self.values[source.node], source, None)]
        self._last_use = self._find_last_uses()
        self._divide()
        for stage in self.stages:
            self._schedule_if_static(stage)

    def run(self, inputs: Sequence[Operand]) -> list[Operand]:
        """The inputs are contiguous, and stay the caller's. Each output is a new allocation, for the caller to free."""
        memory = self._session.memory
        operands = self._bind_inputs(inputs)
        owned: dict[Value, int] = {}
        results: list[Operand] = []
        try:
            operands.update(self._uploaded_constants())
            for stage in self.stages:
                self._run_stage(stage, operands, owned)
            for value in self.outputs:
                spec = replace(operands[value].spec, value=None)
                if value in owned:
                    results.append(Operand(spec, owned.pop(value)))
                else:
                    results.append(Operand(spec, memory.allocate(spec.nbytes)))
                    memory.copy(results[-1].start, operands[value].start, spec.nbytes)
        except BaseException:
            _free(self._session, (result.start for result in results))
            raise
        finally:
            _free(self._session, owned.values())
        return results

    def close(self) -> None:
        """Frees its device memory. Another run would allocate it again."""
        self._arena.close()
        _free(self._session, (operand.start for operand in self._constants.values()))
        self._constants.clear()

    def _add(self, node: Node) -> list[Value]:
        if node.type == DATA:
            return [Value(node, "y", node.outputs.get("y", [None])[0])]
        if node.type in CONSTANTS:
            return [Value(node, "y", _constant(node))]
        with blaming(node):
            step = bind(node, self._session.operators.find_for_graph(node.type), self.values, self._warn)
        self.steps.append(step)
        inference = self._inference[step] = Inference(self._session, step, self._warn)
        inputs = [[value.spec for value in members if value.spec] for members in step.inputs]
        if all(value.spec for members in step.inputs for value in members):
            with blaming(node, Status.INFERSHAPE_ERROR):
                outputs = inference.before_run(inputs)
            if outputs is not None:
                choice = kernels.choose(step, inputs, outputs)
                self.engines[step] = choice.engine
                for value, spec in zip(_flat(step.outputs), _flat(choice.outputs), strict=True):
                    value.spec = spec
        return _flat(step.outputs)

    def _find_last_uses(self) -> dict[Value, int]:
        last = {value: at for at, step in enumerate(self.steps) for value in _flat([*step.outputs, *step.inputs])}
        return {**last, **dict.fromkeys(self.outputs, len(self.steps))}

    def _divide(self) -> None:
        made: dict[Value, BoundNode] = {}
        for position, step in enumerate(self.steps):
            read = self._inference[step].tiling_values
            inputs = [(value, port in read) for port, members in enumerate(step.inputs) for value in members]
            waits = any(value in made and (is_read or made[value].decides_shapes) for value, is_read in inputs)
            if waits or not self.stages:
                self.stages.append(Stage(position))
                made = {}
            stage = self.stages[-1]
            stage.steps.append(step)
            for value, is_read in inputs:
                if value not in made:
                    stage.imports[value] = is_read or stage.imports.get(value, False)
            made.update(dict.fromkeys(_flat(step.outputs), step))

    def _schedule_if_static(self, stage: Stage) -> None:
        """A stage that takes only constants and inputs of known shape is tiled before any run."""
        given = {
            value: value.spec
            for value, is_read in stage.imports.items()
            if value.spec and is_static(value.spec) and (value.spec.value is not None or not is_read)
            if value.node.type in (DATA, *CONSTANTS)
        }
        if len(given) == len(stage.imports):
            self._schedule(stage, given)

    def _schedule(self, stage: Stage, given: Mapping[Value, TensorSpec]) -> Schedule:
        if stage.schedule is not None and stage.schedule.given == given:
            return stage.schedule
        specs, choices, plans, lifetimes = dict(given), [], [], []
        end = stage.start + len(stage.steps)
        for position, step in enumerate(stage.steps, stage.start):
            inference = self._inference[step]
            inputs = [[specs[value] for value in members] for members in step.inputs]
            choice = kernels.choose(step, inputs, inference.room_for(inputs, inference.outputs(inputs)))
            self.engines[step] = choice.engine
            choices.append(choice)
            plans.append(kernels.prepare(self._session, step, keep_values(inputs, inference.tiling_values), choice))
            for value, spec in zip(_flat(step.outputs), _flat(choice.outputs), strict=True):
                specs[value] = spec
                if self._last_use[value] < end:
                    lifetimes.append(Lifetime(value, spec.nbytes, position, self._last_use[value]))
        stage.schedule = Schedule(given, choices, plans, plan_memory(lifetimes))
        self.schedules_made += 1
        return stage.schedule

    def _bind_inputs(self, inputs: Sequence[Operand]) -> dict[Value, Operand]:
        if len(inputs) != len(self.inputs):
            names = ", ".join(value.node.name for value in self.inputs) or "none"
            raise GraphError(None, f"the graph '{self.name}' got {len(inputs)} inputs. Its Data nodes are: {names}.")
        for index, (value, operand) in enumerate(zip(self.inputs, inputs, strict=True)):
            stated, spec = value.spec, operand.spec
            if not is_static(spec) or (
                stated and (stated.dtype != spec.dtype or not shape_fits(stated.shape, spec.shape))
            ):
                wanted = f"is described as {stated}" if is_static(spec) else "needs a tensor of known shape"
                raise GraphError(value.node, f"it {wanted}, but input {index} is {spec}.")
        # The graph's word on the format holds, as a tensor's own is often left at its default.
        return {
            value: replace(operand, spec=replace(operand.spec, format=(value.spec or operand.spec).format, value=None))
            for value, operand in zip(self.inputs, inputs, strict=True)
        }

    def _uploaded_constants(self) -> dict[Value, Operand]:
        memory = self._session.memory
        for node, values in self.values.items():
            if node.type in CONSTANTS and values[0] not in self._constants and (spec := values[0].spec):
                with blaming(node, Status.RT_MEMORY_ALLOCATION):
                    address = memory.allocate(spec.nbytes)
                memory.view(address, spec.nbytes)[:] = np.frombuffer(spec.value or b"", np.uint8)
                memory.mark_written(address, spec.nbytes)
                self._constants[values[0]] = Operand(spec, address)
        return self._constants

    def _run_stage(self, stage: Stage, operands: dict[Value, Operand], owned: dict[Value, int]) -> None:
        memory = self._session.memory
        given = {
            value: (operands[value].with_value(memory) if is_read else operands[value]).spec
            for value, is_read in stage.imports.items()
        }
        schedule = self._schedule(stage, given)
        blocks = schedule.memory
        launches = zip(stage.steps, schedule.choices, schedule.plans, strict=True)
        for position, (step, choice, plan) in enumerate(launches, stage.start):
            with blaming(step.node, Status.RT_MEMORY_ALLOCATION):
                for value, spec in zip(_flat(step.outputs), _flat(choice.outputs), strict=True):
                    if (block := blocks.block_of.get(value)) is not None:
                        operands[value] = Operand(spec, self._arena.take(block, blocks.block_sizes[block], spec.nbytes))
                    else:
                        owned[value] = memory.allocate(spec.nbytes)
                        operands[value] = Operand(spec, owned[value])
            inputs, outputs = ([[operands[v] for v in each] for each in side] for side in (step.inputs, step.outputs))
            shapes = kernels.launch(self._session, self._arena, step, choice, plan, inputs, outputs)
            if step.decides_shapes:
                for value, shape in zip(_flat(step.outputs), _flat(shapes), strict=True):
                    operands[value] = replace(operands[value], spec=replace(operands[value].spec, shape=shape))
            for value in _flat(step.inputs):
                if value in owned and self._last_use[value] == position:
                    memory.free(owned.pop(value))


def _constant(node: Node) -> TensorSpec:
    tensor = node.attributes.get("value")
    if not isinstance(tensor, TensorSpec) or tensor.value is None:
        raise GraphError(node, "it has no value. Call set_attr_value with a Tensor.")
    if not is_static(tensor) or len(tensor.value) < tensor.nbytes:
        raise GraphError(node, f"its value is described as {tensor}, but holds {len(tensor.value):,} bytes.")
    return replace(tensor, value=tensor.value[: tensor.nbytes])


def _flat(groups: Iterable[Iterable[Item]]) -> list[Item]:
    return [item for members in groups for item in members]


def _free(session: Session, addresses: Iterable[int]) -> None:
    for address in addresses:
        session.memory.free(address)
