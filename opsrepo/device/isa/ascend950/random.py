"""PhiloxRandom: the counter-based generator Philox4x32 of Salmon, Moraes, Dror and Shaw (2011)."""

import numpy as np

from opsrepo.device.call import Call
from opsrepo.device.declarations import instruction, on_ascend950, struct, verbatim
from opsrepo.device.isa.highlevel.composite import refuse
from opsrepo.device.pipes import Pipe
from opsrepo.device.plan import Step
from opsrepo.device.values import Array

_MULTIPLIERS = 0xD2511F53, 0xCD9E8D57
_KEY_STEPS = 0x9E3779B9, 0xBB67AE85
_WORD = 2**32 - 1

verbatim("""constexpr uint16_t PHILOX_KEY_SIZE = 2, PHILOX_COUNTER_SIZE = 4;
using PhiloxKey = uint32_t[PHILOX_KEY_SIZE];
using PhiloxCounter = uint32_t[PHILOX_COUNTER_SIZE];""")
struct("PhiloxRandomParams", "uint32_t stride; uint32_t row; uint32_t column", constructors=())


def philox(key: list[int], counter: list[int], offsets: Array, rounds: int) -> Array:
    """Four words for each offset from the 128-bit counter."""
    words: list[Array] = []
    carry: Array = offsets.astype(np.uint64)
    for word in counter:
        words.append((carry + word) & _WORD)
        carry = (carry + word) >> 32
    for done in range(rounds):
        keys = [(part + done * step) & _WORD for part, step in zip(key, _KEY_STEPS, strict=True)]
        first, second = words[0] * _MULTIPLIERS[0], words[2] * _MULTIPLIERS[1]
        words = [second >> 32 ^ words[1] ^ keys[0], second & _WORD, first >> 32 ^ words[3] ^ keys[1], first & _WORD]
    return np.stack(words, -1).astype(np.uint32).ravel()


@instruction(
    *(
        f"""template <uint16_t Rounds = 7, typename T> void PhiloxRandom(const LocalTensor<T>& dstLocal,
        const PhiloxKey& philoxKey, const PhiloxCounter& philoxCounter, {amount})"""
        for amount in ("uint16_t count", "const PhiloxRandomParams& params")
    ),
    pipe=Pipe.V,
    dtypes=on_ascend950("uint32 int32 float32"),
)
def philox_random(call: Call) -> Step:
    if call.Rounds not in (7, 10):
        call.unsupported(f"PhiloxRandom takes 7 or 10 rounds, not {call.Rounds}")
    rows, columns, stride = 1, call.get("count"), 0
    if call.has("params"):
        rows, columns, stride = call.params.row, call.params.column, call.params.stride
        if columns % 4 or stride % 4 or stride < columns:
            rule = "both must be multiples of 4, and stride at least column"
            raise refuse(call, f"column is {columns:,} and its stride {stride:,}", rule)
    dst = call.write(call.dstLocal, rows * columns)

    def run(core: object) -> None:
        offsets = np.arange(rows)[:, None] * (stride // 4) + np.arange(-(-columns // 4))
        bits = philox(call.philoxKey, call.philoxCounter, offsets, call.Rounds)[: dst.count]
        # A float takes the low 23 bits as its fraction.
        dst.store((bits & 0x7FFFFF) / 2**23 if dst.dtype.kind == "f" else bits.view(dst.dtype))

    return run
