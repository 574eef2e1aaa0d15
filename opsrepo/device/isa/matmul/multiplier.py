"""One Matmul object on its cube core: what it has been told, and how far it has got."""

from collections import deque
from collections.abc import Iterator
from types import SimpleNamespace
from typing import NamedTuple

import numpy as np

from opsrepo.device.core import Core
from opsrepo.device.findings import Fault
from opsrepo.device.isa.cube.layouts import SIDE, c0_of
from opsrepo.device.isa.cube.product import accumulator_of
from opsrepo.device.isa.matmul.buffers import reserve, reserve_l0
from opsrepo.device.isa.matmul.matrices import Matrix
from opsrepo.device.isa.matmul.objects import MISUSE, Given, Original
from opsrepo.device.isa.matmul.settings import Operand, Settings, Tiling
from opsrepo.device.isa.matmul.sums import Sums
from opsrepo.device.isa.matmul.tiles import Shape, Tile, base_tiles
from opsrepo.device.isa.matmul.tiling_rules import (
    check_room_for_bias,
    check_share,
    check_steps_along_k,
    check_tiling,
    l0c_bytes,
    l1_bytes,
)
from opsrepo.device.memory.access import space_of
from opsrepo.device.memory.spaces import Space
from opsrepo.device.values import BLOCK, INT4, Site, Tensor, round_up

_LONGEST_ROW = 65535


class Inputs(NamedTuple):
    a: Matrix | float
    """A number stands for one row that is full of it."""
    b: Matrix
    bias: Matrix | None
    sparse_index: Matrix | None = None


class _Unended(dict[int, tuple["Multiplier", Site]]):
    """For each vector core that is served, the object that holds the buffers, and since where."""


class Multiplier:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.sum_dtype = accumulator_of(settings.a.dtype)
        self.place = 0
        """In REGIST_MATMUL_OBJ, if the object is served."""
        self.client = 0
        self._tiling: Tiling | None = None
        self.original = Original(0, 0, 0, 0)
        self.share = Shape(0, 0, 0)
        self.batches = (1, 1)
        self.results_in_l0c = 1
        """Of a batch, before they are written together."""
        self.given: dict[str, Given] = {}
        """By MatmulRole."""
        self.scalar: float | None = None
        self.quant_word: int | None = None
        self.user_words = [0, 0]
        self.sums: Sums | None = None
        self.waiting: deque[Sums] = deque()
        """With isCO1Shared, the results that GetTensorC has not taken."""
        self.receiver = 0
        """The vector core whose UB a result goes to."""
        self._tiles: Iterator[Tile] | None = None

    @property
    def tiling(self) -> Tiling:
        if self._tiling is None:
            raise Fault(MISUSE, "this Matmul has no tiling", "pass one to REGIST_MATMUL_OBJ, or to Init")
        return self._tiling

    def init(self, core: Core, t: Tiling) -> None:
        settings = self.settings
        check_tiling(core, settings, t)
        self._tiling, self._tiles = t, None
        self.original, self.share = Original(t.M, t.N, t.Ka, t.Kb), Shape(t.singleCoreM, t.singleCoreN, t.singleCoreK)
        if settings.options.doSpecialBasicBlock:
            self.share = Shape(*(getattr(settings.options, f"singleCore{axis}") for axis in "MNK"))
        self.batches = (t.BatchNum,) * 2 if settings.batches_fit_l1 else (t.ALayoutInfoB, t.BLayoutInfoB)
        reserve(core, "A1", sum(l1_bytes(settings, t).values()))
        reserve(core, "CO1", l0c_bytes(settings, t))
        reserve_l0(core)

    def set_tail(self, m: int, n: int, k: int) -> None:
        self.share = Shape(*(old if new == -1 else new for old, new in zip(self.share, (m, n, k), strict=True)))

    def give(self, role: str, given: Given) -> None:
        self.given[role] = given
        if role == "quantTensor":
            self.quant_word = None
        elif role != "index":
            self._tiles = None

    def set_quant_word(self, word: int) -> None:
        self.quant_word = word
        self.given.pop("quantTensor", None)

    @property
    def has_begun(self) -> bool:
        return self._tiles is not None

    def tiles(self) -> Iterator[Tile]:
        """Those that are left."""
        if self._tiles is None:
            self.require_work()
            self._tiles = base_tiles(self.settings, self.tiling, self.share)
        return self._tiles

    def skip_all(self) -> None:
        self._tiles = iter(())

    def require_work(self) -> None:
        if self.tiling and min(self.share) <= 0:
            shape = " x ".join(map(str, self.share))
            raise Fault(MISUSE, f"this core's share of the product is {shape}", "a core with no work must not iterate")

    def take_turn(self, core: Core) -> None:
        unended = core.unit(_Unended)
        if self.settings.options.sharedCO1Bytes or not self.settings.options.enableEnd:
            return
        other, since = unended.get(self.client, (self, None))
        if other is not self and since is not None:
            core.complain(
                MISUSE,
                f"{core.plan.name} starts one Matmul object before End was called on another",
                f"that one has held the buffers that they share since {core.context.findings.where(since)}",
            )
        if other is not self or since is None:
            unended[self.client] = self, core.plan.site

    def end(self, core: Core) -> None:
        unended = core.unit(_Unended)
        if unended.get(self.client, (None,))[0] is self:
            del unended[self.client]

    def inputs(self, core: Core) -> Inputs:
        settings, share, whole = self.settings, self.share, self.original
        check_share(core, settings, self.tiling, share)
        a: Matrix | float
        if settings.a.format == "SCALAR" and self.scalar is not None:
            a = self.scalar
        else:
            a = self._input(core, settings.a, (whole.m, whole.ka), (share.m, share.k))
        thinning = 2 if settings.b.is_sparse else 1
        b = self._input(core, settings.b, (whole.kb // thinning, whole.n), (share.k // thinning, share.n))
        runs_along_k = b.transposed and not (isinstance(a, Matrix) and a.transposed)
        check_steps_along_k(core, settings, self.tiling, share, runs_along_k)
        if not settings.b.is_sparse:
            return Inputs(a, b, self._bias(core))
        # Four indices share a byte, so a fractal of B has one of 8 bytes by 16.
        index = Matrix(self._given("index").tensor, np.dtype(np.uint8), round_up(whole.n, SIDE), 8, transposed=True)
        return Inputs(a, b, self._bias(core), index)

    def _given(self, role: str) -> Given:
        if role not in self.given:
            setter = "SetSparseIndex" if role == "index" else f"SetTensor{role}"
            raise Fault(MISUSE, f"{setter} was not called for this Matmul")
        return self.given[role]

    def _input(self, core: Core, operand: Operand, whole: tuple[int, int], share: tuple[int, int]) -> Matrix:
        tensor, transposed = self._given(operand.name)
        settings, dtype, group = self.settings, operand.dtype, c0_of(operand.dtype)
        if (space_of(tensor) is Space.L1) != (operand.space is Space.L1):
            message = f"Matmul's {operand.name} is declared to be in {operand.space}, but is given a tensor that is not"
            raise Fault(MISUSE, message)
        if transposed and dtype == INT4 and operand.name == "A":
            raise Fault("unsupported", "Matmul cannot transpose an A of int4b_t")
        # The flag only sizes the buffers, and for 16-bit types they are the same either way.
        if transposed and not operand.transposable and dtype.itemsize != 2:
            message = f"Matmul's {operand.name} is transposed, but its MatmulType does not allow that"
            core.complain(MISUSE, message, "its buffers in L1 may then be too small", severity="warning")
        transposed ^= operand.format == "COLUMN_MAJOR"
        is_whole = operand.space is Space.GM or (
            operand.space is Space.L1 and settings.is_950 and settings.options.doMultiDataLoad
        )
        rows, columns = (whole if is_whole else share)[:: -1 if transposed else 1]
        if operand.format == "NZ":
            runs_along_k = transposed == (operand.name == "A")
            unit = max(group, SIDE) if operand.space is Space.L1 and runs_along_k and operand.name == "B" else SIDE
            return Matrix(tensor, dtype, round_up(rows, unit), group, transposed)
        if operand.space is Space.UB and settings.is_950 and not settings.is_batched:
            # It goes straight to L1, by copies that can start a row only on a block.
            columns = round_up(columns, group)
        if min(share) > 1:
            self.check_row(core, operand, columns)
        return Matrix(tensor, dtype, columns, 0, transposed and operand.format != "VECTOR")

    def check_row(self, core: Core, operand: Operand, pitch: int) -> None:
        if pitch > _LONGEST_ROW and not (self.settings.options.intrinsicsCheck or self.settings.is_950):
            message = f"Matmul's {operand.name} has rows of {pitch:,} elements, and a copy takes {_LONGEST_ROW:,}"
            core.complain("truncated-count", message, "turn intrinsicsCheck on in its MatmulConfig", about=operand.name)

    def _bias(self, core: Core) -> Matrix | None:
        if "bias" not in self.given or not self.settings.options.enableSetBias:
            return None
        self.settings.check_bias(self.sum_dtype)
        check_room_for_bias(core, self.settings, self.tiling)
        if self.tiling.isBias <= 0:
            advice = "call EnableBias(true) on the tiler, so that the bias gets its buffers"
            core.complain(MISUSE, "this Matmul has a bias, but its tiling has isBias = 0", advice, about="bias")
        return Matrix(self.given["bias"].tensor, self.settings.bias.dtype, 0)

    def in_place(self, tensor: Tensor) -> Matrix:
        """C, with each tile where it belongs."""
        c, whole = self.settings.c, self.original
        if c.format == "NZ":
            is_split = self.settings.options.isEnableChannelSplit
            return Matrix(tensor, c.dtype, round_up(whole.m, SIDE) if is_split else whole.m, self._output_group())
        if c.format == "COLUMN_MAJOR":
            return Matrix(tensor, c.dtype, whole.m, transposed=True)
        return Matrix(tensor, c.dtype, self.aligned(whole.kc or whole.n))

    def packed(self, tensor: Tensor, tile: Tile) -> Matrix:
        """C, with one tile at its start."""
        c, height = self.settings.c, len(tile.rows)
        if c.format == "NZ":
            return Matrix(tensor, c.dtype, round_up(height, SIDE), self._output_group())
        is_turned = c.format == "COLUMN_MAJOR"
        width = self.aligned(len(tile.columns)) if self.settings.is_950 else len(tile.columns)
        return Matrix(tensor, c.dtype, height if is_turned else width, 0, is_turned)

    def aligned(self, columns: int) -> int:
        c = self.settings.c
        return round_up(columns, BLOCK // c.dtype.itemsize) if c.format == "ND_ALIGN" else columns

    def _output_group(self) -> int:
        group = c0_of(self.settings.c.dtype)
        return group if self.settings.options.isEnableChannelSplit else max(group, SIDE)


Writing = SimpleNamespace
"""A MatmulWriting."""
