"""The stages from the operands to L0C. Each pipe spoils the buffers that it would fill, and the sums stay in Python."""

import operator
from collections.abc import Callable

import numpy as np

from opsrepo.device.call import Call
from opsrepo.device.core import Core
from opsrepo.device.isa.cube.layouts import SIDE
from opsrepo.device.isa.cube.mmad import warn_of_nan
from opsrepo.device.isa.cube.product import Hf32, accumulate, product
from opsrepo.device.isa.matmul.buffers import work_space
from opsrepo.device.isa.matmul.callbacks import load_by_callback
from opsrepo.device.isa.matmul.cost import estimated_work
from opsrepo.device.isa.matmul.matrices import Matrix
from opsrepo.device.isa.matmul.multiplier import Inputs, Multiplier
from opsrepo.device.isa.matmul.stages import Stage, Work, hand_back, take_over
from opsrepo.device.isa.matmul.sums import Sums
from opsrepo.device.isa.matmul.tiles import Tile, spans_of_terms
from opsrepo.device.isa.matmul.tiling_rules import SUM_BYTES, l1_bytes
from opsrepo.device.memory.access import space_of
from opsrepo.device.memory.spaces import Space
from opsrepo.device.pipes import Pipe
from opsrepo.device.plan import Step
from opsrepo.device.values import Array, LocalTensor, round_up


def compute(core: Core, mm: Multiplier, inputs: Inputs, sums: Sums, into: LocalTensor | None = None) -> Work[None]:
    """Adds the product for the sums' tile to them."""
    for terms in spans_of_terms(sums.tile):
        yield from _Pass(core, mm, inputs, sums, sums.tile._replace(terms=terms), into).run()


def in_l0c(tensor: LocalTensor, sums: Sums, mm: Multiplier) -> Matrix:
    return Matrix(tensor, mm.sum_dtype, round_up(len(sums.tile.rows), SIDE), SIDE)


def write_to_l0c(core: Core, mm: Multiplier, sums: Sums, tensor: LocalTensor, adds: bool = False) -> Work[None]:
    block = in_l0c(tensor, sums, mm).block(range(len(sums.tile.rows)), range(len(sums.tile.columns)))

    def plan(call: Call) -> Step:
        old = call.read(block.tensor, block.layout) if adds else None
        target = sums.write(call, block, old)

        def run(core: Core) -> None:
            assert sums.values is not None
            values, place = block.stored(sums.values), target.load().view(mm.sum_dtype)
            place[...] = accumulate(place, values) if adds else values

        return run

    core.drain(Pipe.M)
    yield Stage(Pipe.M, plan)
    core.drain(Pipe.M)


class _Pass:
    """Through MTE2, MTE1 and the cube, once."""

    def __init__(
        self, core: Core, mm: Multiplier, inputs: Inputs, sums: Sums, tile: Tile, into: LocalTensor | None
    ) -> None:
        self.core, self.mm, self.sums, self.tile, self.into = core, mm, sums, tile, into
        self.loaded: dict[str, Array] = {}
        self.work = estimated_work(mm.settings, mm.tiling, mm.share, tile, inputs.a, inputs.b)
        rows, columns, terms = tile
        kept = terms if inputs.sparse_index is None else range(terms.start // 2, terms.stop // 2)
        self.wanted = {"B": (inputs.b, kept, columns)}
        if isinstance(inputs.a, Matrix):
            self.wanted["A"] = (inputs.a, rows, terms)
        else:
            self.loaded["A"] = np.full((len(rows), len(terms)), inputs.a, mm.settings.a.dtype)
        if inputs.bias is not None and not terms.start:
            self.wanted["bias"] = (inputs.bias, range(1), columns)
        if inputs.sparse_index is not None:
            self.wanted["index"] = (inputs.sparse_index, range(kept.start // 4, -(-kept.stop // 4)), columns)

    def run(self) -> Work[None]:
        core, mm = self.core, self.mm
        for name in sorted(mm.settings.callbacks & self.wanted.keys()):
            self.loaded[name] = yield from load_by_callback(core, mm, name, *self.wanted.pop(name))
        from_global = [name for name, (matrix, _, _) in self.wanted.items() if space_of(matrix.tensor) is Space.GM]
        if from_global:
            take_over(core, Pipe.MTE1, Pipe.MTE2)
            yield Stage(Pipe.MTE2, lambda call: self._load(call, from_global, self._fill_l1))
            core.drain(Pipe.MTE2)
            core.order(Pipe.MTE2, Pipe.MTE1)
        take_over(core, Pipe.M, Pipe.MTE1)
        in_l1 = [name for name in self.wanted if name not in from_global]
        yield Stage(Pipe.MTE1, lambda call: self._load(call, in_l1, self._fill_l0))
        core.drain(Pipe.MTE1)
        hand_back(core, Pipe.MTE1, Pipe.MTE2)
        core.order(Pipe.MTE1, Pipe.M)
        take_over(core, Pipe.FIX, Pipe.M)
        yield Stage(Pipe.M, self._multiply)
        core.drain(Pipe.M)
        hand_back(core, Pipe.M, Pipe.MTE1)

    def _charge(self, call: Call) -> None:
        """The pipes work at once, so the first stage is charged with it all."""
        call.plan.work, self.work = self.work, {}

    def _load(self, call: Call, names: list[str], fill: Callable[[Call], None]) -> Step:
        self._charge(call)
        fill(call)
        loads = {}
        for name in names:
            matrix, rows, columns = self.wanted[name]
            loads[name] = self.sums.read(call, matrix.block(rows, columns), "rows" if name == "A" else "columns")
        # No other core runs before the product is made, so views will do.
        return lambda core: self.loaded.update((name, load()) for name, load in loads.items())

    def _first_tile_bytes(self) -> tuple[int, int, int]:
        """Of A, B and the sums: what is sure to be used of each buffer."""
        settings, t = self.mm.settings, self.mm.tiling
        m, n, k = (min(len(axis), base) for axis, base in zip(self.tile, (t.baseM, t.baseN, t.baseK), strict=True))
        return settings.a.bytes_of(m * k), settings.b.bytes_of(k * n), m * n * SUM_BYTES

    def _fill_l1(self, call: Call) -> None:
        settings, (m, n, k) = self.mm.settings, map(len, self.tile)
        room = l1_bytes(settings, self.mm.tiling)
        a, b = min(settings.a.bytes_of(m * k), room["A"]), min(settings.b.bytes_of(k * n), room["B"])
        # B's buffers follow A's.
        call.clobber(work_space(self.core, "A1", room["A"] + b if b else a))

    def _fill_l0(self, call: Call) -> None:
        t, (a, b, _) = self.mm.tiling, self._first_tile_bytes()
        # With double buffers, products use the two halves in turn.
        takes_turns = t.dbL0A == t.dbL0B == 2 and any(map(operator.gt, self.mm.share, (t.baseM, t.baseN, t.baseK)))
        for position, space, nbytes in (("A2", Space.L0A, a), ("B2", Space.L0B, b)):
            call.clobber(work_space(self.core, position, takes_turns * space.size(call.soc) // 2 + nbytes))

    def _multiply(self, call: Call) -> Step:
        self._charge(call)
        if self.into is None:
            call.clobber(work_space(self.core, "CO1", self._first_tile_bytes()[2]))
        hf32 = Hf32.on(call.soc, call.register("hf32_ties_to_even", True)) if call.register("hf32", False) else None
        loaded = self.loaded

        def run(core: Core) -> None:
            b = _spread(loaded["B"], loaded["index"]) if "index" in loaded else loaded["B"]
            values = product(loaded["A"], b, hf32)
            if values.dtype.kind == "f":
                warn_of_nan(core, values, A=loaded["A"], B=b)
            if "bias" in loaded:
                values = accumulate(loaded["bias"].astype(values.dtype), values, out=values)
            self.sums.add(values)

        return run


def _spread(kept: Array, index: Array) -> Array:
    """The whole of a B of which two rows in four were kept. An index counts from the first, or the second, of four."""
    pairs, width = len(kept) // 2, kept.shape[1]
    places = np.stack([index >> shift & 3 for shift in (0, 2, 4, 6)], 1).reshape(-1, width)[: len(kept)]
    whole = np.zeros((pairs, 4, width), np.int16)
    for which in (0, 1):
        whole += (places[which::2, None] + which == np.arange(4)[:, None]) * kept[which::2, None]
    return whole.reshape(-1, width)
