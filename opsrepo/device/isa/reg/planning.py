"""Makes one plan of a tape, so that observers see a vector function as one instruction with many operands."""

from collections.abc import Hashable

import numpy as np

from opsrepo.device.call import Call
from opsrepo.device.core import Core
from opsrepo.device.isa.reg.pieces import Cause
from opsrepo.device.isa.reg.program import Program
from opsrepo.device.isa.sync.pools import LAYOUT
from opsrepo.device.memory.spaces import Space
from opsrepo.device.pipes import Pipe
from opsrepo.device.plan import Access, Step
from opsrepo.device.values import Array, KernelMemory, LocalTensor
from opsrepo.device.workload import Workload

_MOST_ROWS = 1 << 19


class _Programs:
    """Those of a launch, each with the registers that it depends on."""

    def __init__(self) -> None:
        self._known: dict[Hashable, list[tuple[dict[str, Hashable], Program]]] = {}
        self._rows = 0

    def find(self, call: Call, core: Core) -> Program:
        key = call.hash0, call.hash1, call.rowCount, call.firstRow, call.isLast, call.tensorCount
        defaults = call.context.register_defaults
        for guard, program in self._known.get(key, ()):
            if all(call.register(name, defaults[name]) == value for name, value in guard.items()):
                return program
        call.register(LAYOUT, 0)
        program = Program(call, core)
        self._rows += program.size
        if self._rows > _MOST_ROWS:
            self._known, self._rows = {}, program.size
        self._known.setdefault(key, []).append((dict(call.plan.guard), program))
        return program


def plan_tape(call: Call) -> Step:
    plan = call.plan
    plan.name = "vector function"
    if call.context.launch.addresses_only:
        return lambda core: None
    core = call.volatile()
    program = call.context.shared(_Programs).find(call, core)
    memory: KernelMemory = call.memory
    scalars, nbytes = call.scalars, 8 * call.scalarCount

    def compute(core: Core) -> None:
        program.compute(core, np.frombuffer(memory.read(scalars, nbytes) if nbytes else b"", np.uint64))

    if program.is_steady:
        call.is_volatile = False
        call.setup.append(compute)
    else:
        compute(core)
    work = Workload(vector_starts=1, register_operations=program.cycles, long_divisions=program.long_divisions)
    plan.work = {Pipe.V: work}
    plan.accesses = [access for _, access in program.accesses]
    _describe_flow(call, program)
    if complaints := program.complaints:
        add = call.context.findings.add
        call.setup.append(
            lambda core: [
                add(kind, site, message, *details, severity=severity)
                for kind, site, message, details, severity in complaints
            ]
        )
    return program.finish


def _describe_flow(call: Call, program: Program) -> None:
    plan, causes = call.plan, program.causes
    reads = [access for access in plan.accesses if access.reads and not access.is_scalar]
    doubts = [_doubt(cause) for cause in causes]
    plan.register_accesses += doubts
    plan.returned = [access for access in plan.accesses if access.reads and access.is_scalar]
    writes = [access for access in plan.accesses if access.writes]
    if not program.tape.is_last:
        # The registers that outlive this tape need their marks, even if it stores nothing.
        call.write_register("vector", [])
        writes.append(plan.register_accesses[-1])

    def describe(write: Access) -> None:
        def flow(*marks: Array) -> Array:
            return program.marks_of(write, reads, causes, marks)

        write.sources, write.flow, write.leaves_fresh = (
            [*reads, *doubts],
            flow,
            bool(doubts) or program.has_marked_inputs,
        )

    for write in writes:
        if write.is_scalar:
            write.sources = ()
        else:
            describe(write)


def _doubt(cause: Cause) -> Access:
    tensor = LocalTensor("register", np.dtype(np.uint8), Space.REGISTERS.start, 1, "REGISTERS", raw=True)
    access = Access(tensor, 1, cause.site, reads=True, writes=False)
    access.doubt = cause.kind, cause.what, cause.severity
    return access
