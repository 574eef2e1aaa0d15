"""A Matmul call is a job: a generator of stages. The kernel issues one instruction for each, so each has a plan of its
own, with one pipe, and the checkers see it as they see any other. Between its stages a job may set and await flags.
"""

from collections.abc import Callable, Generator, Hashable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, TypeVar

from opsrepo.device.call import Call
from opsrepo.device.core import Core, Suspended
from opsrepo.device.declarations import INTERNAL, Planner, instruction, verbatim
from opsrepo.device.pipes import Pipe
from opsrepo.device.plan import Step
from opsrepo.device.values import GlobalTensor, Site, Tensor


class Stage(NamedTuple):
    pipe: Pipe
    planner: Planner


class Wait(NamedTuple):
    ready: Callable[[], bool]
    waiting_for: Callable[[], str]


class CallBack(NamedTuple):
    """Has the kernel's own function run."""

    owner: int
    """The object's place in REGIST_MATMUL_OBJ."""
    words: Sequence[int]


Result = TypeVar("Result")
Work = Generator[Stage | Wait | CallBack, None, Result]
Job = Work[int | None]
"""What it returns goes to the kernel."""

_DONE, _CALLBACK = 1, 1 << 32


@dataclass
class _Running:
    job: Job | None = None
    name: str = ""
    site: Site = Site("", 0)  # noqa: RUF009
    words: Sequence[int] = ()


def begin(core: Core, job: Job, name: str) -> None:
    core.unit(_Running).job = job
    act_as(core, name, core.plan.site)


def act_as(core: Core, name: str, site: Site) -> None:
    """Findings about the job's next stages name this call."""
    running = core.unit(_Running)
    running.name, running.site = name, site


def serve_as(core: Core, name: str, site: Site) -> None:
    """The same, from inside a job."""
    act_as(core, name, site)
    core.plan.name, core.plan.site = name, site


def pinned(tensor: Tensor, core: Core) -> Tensor:
    """The same tensor for the stages, whose only address is null."""
    if isinstance(tensor, GlobalTensor):
        return tensor._replace(slot=0, offset=core.addresses[tensor.slot] + tensor.offset)
    return tensor


def hand_back(core: Core, source: Pipe, target: Pipe, token: Hashable = "Matmul") -> None:
    """The flag by which a pipe frees a buffer. Nothing waits for it until `take_over`."""
    core.signal(source, target, token)


def take_over(core: Core, source: Pipe, target: Pipe, token: Hashable = "Matmul") -> None:
    core.wait(source, target, token)
    core.drain(target)


verbatim("struct MatmulProgress { uint32_t isDone, needsCallback; uint64_t value; };", namespace=INTERNAL)


@instruction("MatmulProgress MatmulStage(__gm__ uint8_t* null)", pipe=Pipe.S, namespace=INTERNAL)
def next_stage(call: Call) -> Step:
    core = call.volatile()
    running = core.unit(_Running)
    assert running.job is not None
    call.plan.name, call.plan.site = running.name, running.site
    try:
        stage = next(running.job)
    except StopIteration as end:
        return _replying(_DONE, end.value or 0)
    if isinstance(stage, CallBack):
        running.words = stage.words
        return _replying(_CALLBACK, stage.owner)
    call.setup.append(_replying(0, 0))
    if isinstance(stage, Wait):
        return _waiting(stage)
    call.name = call.plan.operation = call.plan.name
    call.runs_on(stage.pipe)
    return stage.planner(call) or (lambda core: None)


def _replying(state: int, value: int) -> Step:
    def reply(core: Core) -> None:
        core.result[0], core.result[1] = state, value

    return reply


def _waiting(wait: Wait) -> Step:
    def suspend(core: Core) -> None:
        raise Suspended(wait.ready, wait.waiting_for)

    return suspend


@instruction("uint64_t MatmulCallbackWord(uint32_t index)", pipe=Pipe.S, namespace=INTERNAL)
def callback_word(call: Call) -> Step:
    index = call.index
    return lambda core: core.reply(sum(core.unit(_Running).words[index : index + 1]))
