"""Follows the addresses of one core of a launch that is too large to run."""

from dataclasses import asdict, replace
from typing import Any

from opsrepo.device.context import LaunchContext
from opsrepo.device.core import Core
from opsrepo.device.findings import Fault
from opsrepo.device.observer import Observer
from opsrepo.device.plan import Access, Plan, Step, each
from opsrepo.runtime import executor
from opsrepo.runtime.operand import Operand
from opsrepo.runtime.python_api.calls import OperatorCall, Reach, Touch
from opsrepo.runtime.registry import LoadedOperator
from opsrepo.runtime.session import Session

_MAX_ACCESSES = 40_000
_MAX_SCALAR_BYTES = 1 << 22
"""Scalar code really touches memory, and each page that it touches is then taken."""


def follow_last_core(session: Session, operator: LoadedOperator, call: OperatorCall) -> dict[str, Any]:
    """Only inputs whose elements host code reads hold values. The others are zeros."""
    memory, reach = session.memory, Reach()
    with session.collecting() as findings, memory.untouched() as allocate:
        plan = executor.prepare(
            session, operator, call.column, call.inputs, call.outputs, call.attributes, call.tiler_variant
        )
        plan = replace(plan, tiling=replace(plan.tiling, need_atomic=False))
        places: dict[tuple[str, int], Operand] = {}
        operands = [
            [
                places.get((parameter.name, at))
                or places.setdefault((parameter.name, at), Operand(spec, None if spec.value else allocate(spec.nbytes)))
                for at, spec in enumerate(members)
            ]
            for parameter, members in zip(operator.definition.parameters, (*call.inputs, *call.outputs), strict=True)
        ]
        inputs, outputs = operands[: len(call.inputs)], operands[len(call.inputs) :]
        workspace = allocate(plan.workspace_size) if plan.workspace_size else 0
        watch = [lambda context: _Follower(context, reach)]
        reach.ended = executor.launch(session, plan, inputs, outputs, workspace, watch, True).result.completed
    reach.stray = next((each for each in findings if each.kind == "gm-bounds" and each.severity == "error"), None)
    return asdict(reach)


class _Follower(Observer):
    def __init__(self, context: LaunchContext, reach: Reach) -> None:
        super().__init__(context)
        self._touches = reach.touches
        self._accesses = self._scalar_bytes = 0

    def before(self, plan: Plan) -> Step | None:
        return each(self._step(access) for access in plan.accesses if not access.is_local)

    def _step(self, access: Access) -> Step:
        touch, start = None, 0

        def note(core: Core) -> None:
            nonlocal touch, start
            self._accesses += 1
            self._scalar_bytes += access.nbytes * access.is_scalar
            if self._accesses > _MAX_ACCESSES or self._scalar_bytes > _MAX_SCALAR_BYTES:
                raise Fault("deadlock", "the core was followed far enough")
            if touch is None or not 0 <= access.start - start < touch.nbytes:
                touch, start = self._touch(access)
            if touch:
                touch.furthest = max(touch.furthest, int(access.start - start))

        return note

    def _touch(self, access: Access) -> tuple[Touch | None, int]:
        region = self.context.tensors.region_near(access.start, access.end)
        if region is None or region.argument.role not in ("input", "output", "inout") or region.end <= region.start:
            return None, 0
        site, name, offset = access.site, region.argument.name, int(access.start - region.start)
        root = self.context.launch.source_root
        new = Touch(str(root / site.file) if root else site.file, site.line, name, region.end - region.start, offset, 0)
        return self._touches.setdefault(f"{site} {name}", new), region.start
