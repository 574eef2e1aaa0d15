"""Eager mode: the two phases of an aclnn call, and the executors between them."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, cast

from opsrepo.runtime import executor
from opsrepo.runtime.ascendcl.aclnn_arguments import (
    AclnnCall,
    Encoded,
    decode_call,
    decode_dtype,
    encode_shapes,
    flat_index,
)
from opsrepo.runtime.ascendcl.captured_model import Task
from opsrepo.runtime.ascendcl.streams import Handles, Stream, Streams
from opsrepo.runtime.operand import device_spans, specs_of
from opsrepo.runtime.session import Session
from opsrepo.runtime.status import CallError, Status

if TYPE_CHECKING:
    from opsrepo.runtime.opdev.program import Program


@dataclass
class Prepared:
    call: AclnnCall
    plan: executor.PreparedLaunch | None
    """None when every output is empty."""
    output_handles: list[int]
    """The program's aclTensor for each output, which is told a shape that the kernel decides."""
    repeatable: bool = False

    def as_it_is(self) -> "Prepared":
        inputs, outputs = ([list(members) for members in side] for side in (self.call.inputs, self.call.outputs))
        return replace(self, call=replace(self.call, inputs=inputs, outputs=outputs))


class AclnnService:
    def __init__(self, session: Session, streams: Streams) -> None:
        self._session = session
        self._streams = streams
        self._executors: Handles[Prepared | Program] = Handles("executor", Status.PARAM_NULLPTR)
        self._newest: Program | None = None
        """Of the last first phase, if that was hand-written and has not run."""

    def has_embedded(self, embedded: str) -> int:
        return int(embedded in self._session.operators.embedded)

    def add_embedded(self, embedded: str, text: str) -> None:
        self._session.operators.embed(embedded, text.encode())

    def prepare(
        self, op_type: str, inputs: Encoded, outputs: Encoded, attributes: Encoded, embedded: str = ""
    ) -> dict[str, int]:
        """A function from a static library names its own copy of the operator, and no installed package counts."""
        operators, self._newest = self._session.operators, None
        operator = operators.embedded[embedded][op_type] if embedded else operators.find(op_type)
        call = decode_call(operator.definition, inputs, outputs, attributes)
        for parameter, members in zip(operator.definition.inputs, call.inputs, strict=True):
            for index, member in enumerate(members if parameter.value_depend else ()):
                member.check_resident(self._session.memory, parameter.name)
                members[index] = member.with_value(self._session.memory)
        plan = None
        if not executor.has_no_work(operator.definition, specs_of(call.outputs)):
            specs = specs_of(call.inputs), specs_of(call.outputs)
            plan = executor.prepare(self._session, operator, call.column, *specs, call.attributes)
        handles = [value["handle"] if isinstance(value, dict) else 0 for _, value in outputs]
        handle = self._executors.add(Prepared(call, plan, handles))
        return {"executor": handle, "workspace_size": plan.workspace_size if plan else 0}

    def begin(self) -> int:
        """The first phase of a hand-written function starts here, and goes on through `ask`."""
        from opsrepo.runtime.opdev.program import Program

        self._newest = Program(self._session)
        return self._executors.add(self._newest)

    def ask(self, method: str, executor: int, **question: Any) -> dict[str, Any]:
        from opsrepo.runtime.opdev.questions import answer

        program = self._executors[executor] if executor else None
        return answer(self._session, None if isinstance(program, Prepared) else program, method, **question)

    def convert(self, data: str, source: int, target: int) -> str:
        from opsrepo.runtime.opdev.values import convert_bytes

        return convert_bytes(bytes.fromhex(data), decode_dtype("value", source), decode_dtype("value", target)).hex()

    def report(self, status: int, message: str) -> None:
        """An error that a hand-written function logs. Its status may be any number."""
        raise CallError(cast(Status, status), message)

    def run(self, executor: int, stream: int, workspace: int, workspace_size: int) -> list[dict[str, Any]]:
        """Returns the outputs whose shape has changed."""
        newest, self._newest = self._newest, None
        if newest and executor not in self._executors:
            newest.require_handed_over()
        prepared = self._executors[executor]
        if not prepared.repeatable:
            del self._executors[executor]
        if captured := self._streams.capture_of(stream):
            # A repeatable executor may be given other addresses afterwards.
            kept = prepared.as_it_is() if isinstance(prepared, Prepared) else prepared
            captured.add(Task(stream, "an aclnn call", run=lambda on: self._run(kept, on, workspace, workspace_size)))
            return []
        return self._run(prepared, stream, workspace, workspace_size)

    def _run(
        self, prepared: "Prepared | Program", stream: int, workspace: int, workspace_size: int
    ) -> list[dict[str, Any]]:
        queue = self._streams.stream(stream)
        if not isinstance(prepared, Prepared):
            return self._run_program(prepared, workspace, workspace_size, queue)
        if prepared.plan is None:
            return []
        self._check_workspace(workspace, workspace_size, prepared.plan.workspace_size)
        shapes = self._launch(prepared.plan, prepared.call, workspace, queue)
        return encode_shapes({prepared.output_handles[index]: shape for index, shape in shapes.items()})

    def make_repeatable(self, executor: int) -> None:
        prepared = self._executors[executor]
        if not isinstance(prepared, Prepared) and not prepared.can_repeat:
            raise CallError(Status.INNER, "the aclnn function has forbidden that, with AbandonCache(true).")
        prepared.repeatable = True

    def destroy(self, executor: int) -> None:
        self._executors.remove(executor)

    def rebind(self, executor: int, among: str, index: int, address: int, member: int | None = None) -> None:
        """With `member`, the index counts parameters. Without, it counts tensors."""
        prepared = self._executors[executor]
        if not isinstance(prepared, Prepared):
            prepared.rebind(among, index, address, member)
            return
        call = prepared.call
        parameters = {"inputs": call.inputs, "outputs": call.outputs, "all": call.inputs + call.outputs}[among]
        places = [(members, at) for members in parameters for at in range(max(len(members), 1))]
        if member is not None:
            index = flat_index([max(len(members), 1) for members in parameters], index, member)
        if index >= len(places) or not places[index][0] or places[index][0][0].address is None:
            raise CallError(Status.PARAM_INVALID, f"the executor has no tensor {index} among its {len(places)}.")
        members, at = places[index]
        members[at] = replace(members[at], address=address)

    def _run_program(self, program: "Program", workspace: int, size: int, queue: Stream) -> list[dict[str, Any]]:
        program.require_complete()
        self._check_workspace(workspace, size, program.workspace_size)
        shapes = program.run(lambda plan, call, own: self._launch(plan, call, own or workspace, queue), queue)
        return encode_shapes(shapes)

    def _launch(
        self, plan: executor.PreparedLaunch, call: AclnnCall, workspace: int, queue: Stream
    ) -> dict[int, tuple[int, ...]]:
        op_type = plan.operator.definition.type
        outcome = executor.launch(self._session, plan, call.inputs, call.outputs, workspace)
        written = [*device_spans(call.outputs), (workspace, workspace + plan.workspace_size)]
        queue.queue(op_type, device_spans(call.inputs), written)
        if outcome.result.failed:
            # Both calls fail, because programs often check only one of them.
            queue.fail(self._session.soc, f"of {op_type}")
            raise CallError(Status.RUNTIME_ERROR, f"the {outcome.result.describe_failure()}")
        return outcome.shapes

    def _check_workspace(self, address: int, given: int, needed: int) -> None:
        if needed == 0:
            return
        if address == 0:
            raise CallError(Status.PARAM_NULLPTR, f"the workspace is null, but the operator needs {needed:,} bytes.")
        allocation = self._session.memory.allocation_at(address)
        available = min(given, allocation.end - address) if allocation else 0
        if available < needed:
            raise CallError(
                Status.PARAM_INVALID,
                f"the workspace has {available:,} bytes of device memory, but the operator needs {needed:,}. "
                "Allocate what GetWorkspaceSize returned.",
            )
