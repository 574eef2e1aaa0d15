"""The transposes of attention: between heads that are apart, [B, N, S, D], interleaved, and merged into H = N·D."""

from opsrepo.device.call import Call
from opsrepo.device.declarations import instruction
from opsrepo.device.isa.highlevel.composite import Composite, refuse
from opsrepo.device.isa.highlevel.forms import TMP, forms
from opsrepo.device.isa.highlevel.lanewise import DST_SRC
from opsrepo.device.isa.highlevel.padding import MOVABLE
from opsrepo.device.pipes import Pipe
from opsrepo.device.plan import Index, Step
from opsrepo.device.values import LocalTensor

_ARRANGEMENTS = {
    "TRANSPOSE_NZ2ND_0213": ("apart", "interleaved"),
    "TRANSPOSE_NZ2NZ_0213": ("apart", "interleaved"),
    "TRANSPOSE_NZ2NZ_012_WITH_N": ("merged", "apart"),
    "TRANSPOSE_NZ2ND_012_WITH_N": ("merged", "apart"),
    "TRANSPOSE_NZ2ND_012_WITHOUT_N": ("apart", "merged"),
    "TRANSPOSE_NZ2NZ_012_WITHOUT_N": ("apart", "merged"),
}
_PARAMETERS = f"{DST_SRC}, {TMP}, TransposeType transposeType, const ConfusionTransposeTiling& tiling"


def _places(api: Composite, tensor: LocalTensor, arrangement: str, is_nz: bool, sizes: tuple[int, ...]) -> Index:
    """Where each element of [B, N, S, D] lies. Rows are padded to 16 elements in either format."""
    b, n, s, d = sizes
    *outer, columns = {"apart": (b, n, s, d), "interleaved": (b, s, n, d), "merged": (b, s, n * d)}[arrangement]
    if not all(sizes) or s % 16 or (is_nz and outer[-1] % 16):
        raise refuse(api.call, f"shape {sizes} does not fill the NZ format's squares of 16 rows")
    if is_nz:
        places = api.fractal(tensor, *outer, columns)
    else:
        places = api.grid(tensor, *outer, -(-columns // 16) * 16)[..., :columns]
    return places if arrangement == "apart" else places.reshape(b, s, n, d).swapaxes(1, 2)


@instruction(
    *forms("Transpose", "typename T", _PARAMETERS),
    *forms("ConfusionTranspose", "typename T", _PARAMETERS),
    pipe=Pipe.V,
    dtypes=MOVABLE,
)
def confusion_transpose(call: Call) -> Step | None:
    api, kind, sizes = Composite(call), call.transposeType, tuple(vars(call.tiling).values())
    if kind == "TRANSPOSE_ND2ND_ONLY":
        rows, columns = sizes[:2]
        if not rows or not columns or rows % 16 or columns % 16:
            raise refuse(call, f"shape ({rows}, {columns}) is not in multiples of 16")
        api.read(call.srcTensor, rows, columns)
        api.write(call.dstTensor, columns, rows)
        return api.step(lambda x: x.T, exact=True)
    if kind not in _ARRANGEMENTS:
        call.unsupported(f"{call.name} with a tiling does not take {kind}")
    before, after = _ARRANGEMENTS[kind]
    api.work("Transpose", api.read(call.srcTensor, index=_places(api, call.srcTensor, before, True, sizes)))
    api.write(call.dstTensor, index=_places(api, call.dstTensor, after, "2NZ" in kind, sizes))
    return api.step(lambda x: x, exact=True)
