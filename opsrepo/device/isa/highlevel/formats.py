"""TransData: from NCDHW to the two formats that cut the channels into sixteens, and back."""

import numpy as np

from opsrepo.device.call import Call
from opsrepo.device.declarations import INTERNAL, instruction
from opsrepo.device.isa.highlevel.composite import Composite, padded, refuse
from opsrepo.device.isa.highlevel.forms import FROM_A2, TMP, forms, supported
from opsrepo.device.pipes import Pipe
from opsrepo.device.plan import Step
from opsrepo.device.values import Array, round_up

_C0 = 16


def _take_work_space(api: Composite, splits: bool, is_fractal: bool, n: int, c: int, d: int, area: int) -> None:
    """A padded copy of what is transposed at once. opsrepo/host/layout_tiling.h has the same sizes."""
    volume, batches = d * round_up(area, _C0), round_up(n, _C0)
    copy = round_up(c, _C0) * volume * (batches if is_fractal else 1)
    if splits:
        # Zeros, for the channels and batches that are added.
        extra = max(c * volume, d * area * batches) if is_fractal else volume
    elif is_fractal:
        extra = copy if n % _C0 or c % _C0 else 0
    else:
        extra = _C0 * _C0
        api.keeps_mask()
    api.fixed_work_bytes(2 * (copy + extra))
    if api.on_a2:
        api.call.check_range("count of repeats", volume * (c if is_fractal else 1) // _C0, 0, 255)


@instruction(
    *forms(
        "TransData",
        "typename T",
        f"""const AscendC::LocalTensor<T>& dstTensor, const AscendC::LocalTensor<T>& srcTensor,
        {TMP.replace("uint8_t:", "const AscendC::LocalTensor<uint8_t>& ")}, const AscendC::TransDataConfig& config,
        const AscendC::ShapeInfo& srcShape, const AscendC::ShapeInfo& dstShape""",
    ),
    pipe=Pipe.V,
    dtypes=supported("int16 uint16 float16 bfloat16", lacking=FROM_A2),
    namespace=INTERNAL,
)
def trans_data(call: Call) -> Step | None:
    """api/layouts.h turns the caller's Layouts into these shapes."""
    sides = [
        (call.config.srcFormat, call.srcTensor, call.srcShape.shape[: call.srcShape.shapeDim]),
        (call.config.dstFormat, call.dstTensor, call.dstShape.shape[: call.dstShape.shapeDim]),
    ]
    splits = call.config.srcFormat == "NCDHW"
    (plain_format, plain, plain_shape), (cut_format, cut, cut_shape) = sides if splits else reversed(sides)
    if plain_format != "NCDHW" or cut_format not in ("NDC1HWC0", "FRACTAL_Z_3D"):
        call.unsupported(f"TransData does not convert {sides[0][0]} to {sides[1][0]}")
    if len(plain_shape) != 5:
        raise refuse(call, f"NCDHW shape is {plain_shape}, which has not five dimensions")
    n, c, d, h, w = plain_shape
    n1, c1 = -(-n // _C0), -(-c // _C0)
    wanted = [n, d, c1, h, w, _C0] if cut_format == "NDC1HWC0" else [d, c1, h, w, n1, _C0, _C0]
    if cut_shape != wanted:
        raise refuse(call, f"{cut_format} shape is {cut_shape}, but NCDHW {plain_shape} makes it {wanted}")

    api = Composite(call)
    planes = api.grid(plain, n, c, d, padded(h * w, plain))
    plain_index = planes[..., : h * w]
    if cut_format == "NDC1HWC0":
        whole = api.grid(cut, n, d, c1, h * w, _C0).transpose(0, 2, 4, 1, 3)
    else:
        whole = api.grid(cut, d, c1, h * w, n1 * _C0, _C0).transpose(3, 1, 4, 0, 2)
    cut_index = whole.reshape(len(whole), c1 * _C0, d, h * w)
    api.read(call.srcTensor, index=plain_index if splits else cut_index[:n, :c])
    # The planes' padding comes from the work space, which is cleared only for the fractal format.
    is_fractal = cut_format == "FRACTAL_Z_3D"
    result = cut_index if splits else planes if is_fractal else plain_index
    api.write(call.dstTensor, index=result)
    if not splits:
        api.spoil_padding(plain, planes.size, result)
    _take_work_space(api, splits, is_fractal, n, c, d, h * w)

    def fill_with_zeros(x: Array) -> Array:
        return np.pad(x, [(0, wanted - given) for wanted, given in zip(result.shape, x.shape, strict=True)])

    return api.step(fill_with_zeros, flow=fill_with_zeros, exact=True)
