"""Sorting and merging of records by falling score. Equal scores keep their order.

A record is 8 bytes, the score and then a 32-bit index. ascend310p has region proposals instead: eight numbers, of
which the fifth is the score.
"""

from dataclasses import dataclass

import numpy as np

from opsrepo.device.call import Call
from opsrepo.device.core import Core
from opsrepo.device.declarations import DTypes, instruction, struct
from opsrepo.device.isa.operands import forbid_chaining, forbid_overlap, repeat_count
from opsrepo.device.isa.vector.elementwise import DST, SRC
from opsrepo.device.pipes import Pipe
from opsrepo.device.plan import Access, Index, Step
from opsrepo.device.values import Array

struct(
    "MrgSortSrcList",
    "; ".join(f"LocalTensor<T> src{number}" for number in range(1, 5)),
    template="template <typename T>",
)
struct(
    "MrgSort4Info",
    "uint16_t elementLengths[4]; bool ifExhaustedSuspension; uint16_t validBit; uint16_t repeatTimes = 1",
    members="""MrgSort4Info() = default;
    MrgSort4Info(const uint16_t lengths[4], bool suspends, uint16_t valid, uint16_t repeats)
        : elementLengths{lengths[0], lengths[1], lengths[2], lengths[3]}, ifExhaustedSuspension(suspends),
          validBit(valid), repeatTimes(repeats) {}""",
)

_RECORDS = DTypes("float16 float32", ascend310p="")
_PROPOSALS = DTypes("", ascend310p="float16 float32")
_RECORD_BYTES = 8
_PROPOSAL_FIELDS, _SCORE_FIELD, _PROPOSALS_PER_REPEAT = 8, 4, 16
_LISTS = {0b11: 2, 0b111: 3, 0b1111: 4}


@dataclass
class _Merged:
    counts: tuple[int, ...] = (0, 0, 0, 0)


def _falling(scores: Array) -> Index:
    """The order of each row."""
    return np.argsort(-scores.astype(np.float32), axis=-1, kind="stable")


def _reorder(records: Array, order: Index) -> Array:
    """`records` is by group, record and field."""
    return np.take_along_axis(records, order[..., None], axis=1)


def _sorted_marks(marks: Array, score_field: int, order: Index) -> Array:
    """One score that was never written leaves its whole group in no known order."""
    spread: Array = np.maximum(_reorder(marks, order), marks[..., score_field].max(axis=1)[:, None, None])
    return spread


@instruction(
    f"""template <typename T> void Sort32({DST}, const LocalTensor<T>& src0, const LocalTensor<uint32_t>& src1,
    int32_t repeatTime)""",
    pipe=Pipe.V,
    dtypes=_RECORDS,
)
def sort32(call: Call) -> Step:
    count = 32 * repeat_count(call, call.repeatTime)
    scores, indices = call.read(call.src0, count), call.read(call.src1, count)
    bits = np.dtype(f"u{call.T.itemsize}")

    def order() -> Index:
        return _falling(scores.load().reshape(-1, 32))

    def paired(first: Array, second: Array) -> Array:
        return np.stack([first, second], axis=1).reshape(-1, 32, 2)

    dst = call.write(call.dst.view(np.uint32), 2 * count, flow=lambda *marks: _sorted_marks(paired(*marks), 0, order()))
    for source in (scores, indices):
        forbid_chaining(call, dst, source, count // 32)
    return lambda core: dst.store(_reorder(paired(scores.load().view(bits), indices.load()), order()).ravel())


@instruction(f"template <typename T> void RpSort16({DST}, {SRC}, int32_t repeatTime)", pipe=Pipe.V, dtypes=_PROPOSALS)
def sort_proposals(call: Call) -> Step:
    shape = (repeat_count(call, call.repeatTime), _PROPOSALS_PER_REPEAT, _PROPOSAL_FIELDS)
    src = call.read(call.src, int(np.prod(shape)))

    def order() -> Index:
        return _falling(src.load().reshape(shape)[..., _SCORE_FIELD])

    dst = call.write(call.dst, src.count, flow=lambda marks: _sorted_marks(marks.reshape(shape), _SCORE_FIELD, order()))
    return lambda core: dst.store(_reorder(src.load().reshape(shape), order()).ravel())


@instruction(
    *(
        f"template <typename T> void {name}({DST}, {SRC}, int32_t repeatTime, int32_t modeNumber)"
        for name in ("ProposalConcat", "ProposalExtract")
    ),
    pipe=Pipe.V,
    dtypes=_PROPOSALS,
)
def move_proposal_field(call: Call) -> Step:
    call.check_range("modeNumber", call.modeNumber, 0, 5)
    count = _PROPOSALS_PER_REPEAT * repeat_count(call, call.repeatTime)
    field = np.arange(count) * _PROPOSAL_FIELDS + call.modeNumber % _PROPOSAL_FIELDS
    inserts = call.name == "ProposalConcat"
    src = call.read(call.src, count if inserts else field)
    dst = call.write(call.dst, field if inserts else count)
    return lambda core: dst.store(src.load())


_MERGE = f"({DST}, const MrgSortSrcList<T>& src, const MrgSort4Info& params)"


@instruction(f"template <typename T> void MrgSort{_MERGE}", pipe=Pipe.V, dtypes=_RECORDS)
@instruction(f"template <typename T> void MrgSort4{_MERGE}", pipe=Pipe.V, dtypes=_PROPOSALS)
def merge(call: Call) -> Step | None:
    options, itemsize = call.params, call.T.itemsize
    if options.validBit not in _LISTS:
        call.unsupported(f"{call.name} has no validBit {options.validBit}", "use 3, 7 or 15, for 2, 3 or 4 lists")
    lengths = options.elementLengths[: _LISTS[options.validBit]]
    for length in lengths:
        call.check_range("elementLengths", length, 0, 4095)
    width, score = (_PROPOSAL_FIELDS, _SCORE_FIELD) if call.name == "MrgSort4" else (_RECORD_BYTES // itemsize, 0)
    tensors, total = list(vars(call.src).values())[: len(lengths)], sum(lengths)
    repeats = repeat_count(call, options.repeatTimes, "repeatTimes")
    adjacent = [tensor.offset - tensors[0].offset for tensor in tensors] == [
        number * lengths[0] * width * itemsize for number in range(4)
    ]
    if repeats > 1 and (options.ifExhaustedSuspension or len(set(lengths)) > 1 or not adjacent):
        message = f"{call.name} repeats only over four equal lists that follow each other, and without suspension"
        call.complain("truncated-count", message)
        repeats = 1
    if not repeats * total:
        return None

    def read(number: int) -> Access:
        size = lengths[number] * width
        layout = size if repeats == 1 else np.arange(repeats)[:, None] * total * width + np.arange(size)
        return call.read(tensors[number], layout, alignment=width * itemsize)

    sources = [read(number) for number, length in enumerate(lengths) if length]
    list_of = np.repeat(np.arange(len(lengths)), lengths)

    def joined(parts: list[Array]) -> Array:
        return np.concatenate([part.reshape(repeats, -1, width) for part in parts], axis=1)

    def order() -> Index:
        # A merge looks only at the head of each list, so no record can pass a lower one that is ahead of it.
        heads = [np.minimum.accumulate(each.load().reshape(repeats, -1, width)[..., score], axis=1) for each in sources]
        return _falling(np.concatenate(heads, axis=1))[:, :kept]

    kept = total
    if options.ifExhaustedSuspension:
        call.volatile()
        last_records = np.cumsum([length for length in lengths if length]) - 1
        kept = int(np.isin(order()[0], last_records).argmax()) + 1
    dst = call.write(
        call.dst, repeats * kept * width, flow=lambda *marks: _sorted_marks(joined(list(marks)), score, order())
    )
    forbid_overlap(call, dst, *sources)

    def run(core: Core) -> None:
        taken = order()
        dst.store(_reorder(joined([source.load() for source in sources]), taken).ravel())
        core.unit(_Merged).counts = tuple(np.bincount(list_of[taken[-1]], minlength=4).tolist())

    return run


@instruction(
    f"void GetMrgSortResult({', '.join(f'uint16_t& mrgSortList{number}' for number in range(1, 5))})", pipe=Pipe.S
)
def get_merged_counts(call: Call) -> Step:
    variables = [call.get(f"mrgSortList{number}") for number in range(1, 5)]

    def run(core: Core) -> None:
        for variable, count in zip(variables, core.unit(_Merged).counts, strict=True):
            variable.assign(count)

    return run
