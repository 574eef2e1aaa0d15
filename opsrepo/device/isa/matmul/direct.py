"""A Matmul object that the kernel drives on a cube core. `Idle` is one on a core that has no part in it."""

from opsrepo.device.call import no_memory
from opsrepo.device.core import Core
from opsrepo.device.findings import Fault
from opsrepo.device.isa.matmul.batches import Batches, iterate_batch
from opsrepo.device.isa.matmul.iterating import check_order_is_known, get_tile, iterate, iterate_all
from opsrepo.device.isa.matmul.messages import await_arrivals, clients_of, raise_flag
from opsrepo.device.isa.matmul.multiplier import Multiplier, Writing
from opsrepo.device.isa.matmul.objects import MISUSE, Given, Original
from opsrepo.device.isa.matmul.settings import Settings, Tiling, lacking
from opsrepo.device.isa.matmul.stages import Job, Work
from opsrepo.device.memory.access import space_of
from opsrepo.device.memory.spaces import Space
from opsrepo.device.values import LocalTensor, Tensor


class Idle:
    """It has the methods of every Matmul object, and they do nothing."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.place: int | None = None
        """In REGIST_MATMUL_OBJ."""
        self.tiling: Tiling | None = None

    def init(self, core: Core, tiling: Tiling | None, registers: bool) -> None:
        self.tiling = tiling

    def set_original(self, core: Core, original: Original) -> None: ...
    def set_tail(self, m: int, n: int, k: int) -> None: ...
    def set_hf32(self, core: Core, is_on: bool, ties_to_even: bool) -> None: ...
    def give(self, role: str, given: Given) -> None: ...
    def set_scalar(self, value: float) -> None: ...
    def disable_bias(self) -> None: ...
    def set_quant_word(self, word: int) -> None: ...
    def set_user_word(self, core: Core, which: int, word: int) -> None: ...
    def set_batches(self, a: int, b: int) -> None: ...
    def set_results_in_l0c(self, count: int) -> None: ...
    def set_receiver(self, index: int) -> None: ...
    def set_workspace(self, address: int) -> None: ...
    def end(self, core: Core) -> None: ...

    def give_local(self, core: Core, role: str, tensor: LocalTensor, transposed: bool) -> Job | None:
        return None

    def iterate(self, core: Core, sync: bool, partial: bool, into: LocalTensor | None = None) -> Job | None:
        return None

    def get_tile(self, core: Core, c: Tensor, writing: Writing) -> Job | None:
        return None

    def iterate_all(self, core: Core, c: Tensor, writing: Writing, is_fake: bool) -> Job | None:
        return None

    def iterate_batch(self, core: Core, c: Tensor, writing: Writing, batches: Batches) -> Job | None:
        return None


def set_hf32(core: Core, is_on: bool, ties_to_even: bool) -> None:
    """The mode is the core's, so it holds for other objects, and for Mmad, too."""
    core.registers.update(hf32=is_on, hf32_ties_to_even=ties_to_even)


def _reachable(tensor: Tensor, may_be_in_ub: bool = False) -> Tensor:
    if isinstance(tensor, LocalTensor) and tensor.position == "MAX":
        raise no_memory(f"Matmul's {tensor.name}")
    if space_of(tensor) is Space.UB and not may_be_in_ub:
        lacking(f"{tensor.name} in UB when a cube core makes the call; a Matmul that vector cores call has it")
    return tensor


def _finished(work: Work[object]) -> Job:
    yield from work
    return None


class Direct(Idle):
    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.mm = Multiplier(settings)

    def init(self, core: Core, tiling: Tiling | None, registers: bool) -> None:
        if tiling is not None:
            self.mm.init(core, tiling)

    def set_original(self, core: Core, original: Original) -> None:
        self.mm.original = original

    def set_tail(self, m: int, n: int, k: int) -> None:
        self.mm.set_tail(m, n, k)

    def set_hf32(self, core: Core, is_on: bool, ties_to_even: bool) -> None:
        set_hf32(core, is_on, ties_to_even)

    def give(self, role: str, given: Given) -> None:
        self.mm.give(role, given)

    def give_local(self, core: Core, role: str, tensor: LocalTensor, transposed: bool) -> None:
        self.mm.give(role, Given(_reachable(tensor), transposed))

    def set_scalar(self, value: float) -> None:
        self.mm.scalar = value

    def disable_bias(self) -> None:
        self.mm.given.pop("bias", None)

    def set_quant_word(self, word: int) -> None:
        self.mm.set_quant_word(word)

    def set_user_word(self, core: Core, which: int, word: int) -> None:
        self.mm.user_words[which] = word

    def set_batches(self, a: int, b: int) -> None:
        self.mm.batches = (a, b)

    def set_results_in_l0c(self, count: int) -> None:
        self.mm.results_in_l0c = count

    def set_receiver(self, index: int) -> None:
        self.mm.receiver = index

    def end(self, core: Core) -> None:
        self.mm.end(core)

    def iterate(self, core: Core, sync: bool, partial: bool, into: LocalTensor | None = None) -> Job:
        check_order_is_known(self.mm)
        return (yield from iterate(core, self.mm, partial, into))

    def get_tile(self, core: Core, c: Tensor, writing: Writing) -> Job:
        return _finished(
            get_tile(core, self.mm, _reachable(c, self.settings.is_950), writing.atomic, writing.sequential)
        )

    def iterate_all(self, core: Core, c: Tensor, writing: Writing, is_fake: bool) -> Job:
        """On a cube core it always writes in place."""
        return _finished(iterate_all(core, self.mm, _reachable(c, self.settings.is_950), writing.atomic))

    def iterate_batch(self, core: Core, c: Tensor, writing: Writing, batches: Batches) -> Job:
        return _finished(iterate_batch(core, self.mm, _reachable(c, self.settings.is_950), writing, batches))


class DualMaster(Direct):
    """With enableMixDualMaster both kinds of core run the kernel, and meet in IterateAll."""

    def iterate(self, core: Core, sync: bool, partial: bool, into: LocalTensor | None = None) -> Job:
        raise Fault(MISUSE, "with enableMixDualMaster, only IterateAll makes a product")

    def iterate_all(self, core: Core, c: Tensor, writing: Writing, is_fake: bool) -> Job:
        yield from await_arrivals(core, clients_of(core))
        yield from super().iterate_all(core, c, writing, is_fake)
        if writing.sync or writing.willWait:
            raise_flag(core, self.place or 0, clients_of(core))
        self.end(core)
        return None
