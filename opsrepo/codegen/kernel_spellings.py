"""Writes the toolkit's many kernel headers. Each leads to one of our few."""

from collections.abc import Iterator
from pathlib import Path

from opsrepo.codegen.atvoss_spellings import write_kernel_atvoss
from opsrepo.model.high_level import HEADER_STEMS, SHARED_HEADERS

_VECTOR = """bilinearinterpolation binary binary_scalar brcb cmpsel createvecindex duplicate gather gather_mask mulcast
    reduce scatter ternary_scalar transpose unary vconv vpadding"""
_BASIC = "cache common data_copy determine_compute_sync dump_tensor fixpipe list_tensor mm proposal set_atomic sys_var"
_FAMILIES = [*_BASIC.split(), *(f"vec_{name}" for name in _VECTOR.split())]
"""The basic APIs that have both a public header and one for each chip."""
_OTHER_FAMILIES = "atomic block_sync conv2d gemm limits mm_bitmode scalar swap_mem utils"
_PUBLIC = "base_types basic_intf common cube_intf operator_intf prof_trace_intf tensor tpipe type vec_intf utils"
_STRUCTS = "aipp binary brcb conv2d data_copy fixpipe gather mm proposal transpose unary vdeq"
_INTERNAL = """check event log macros operator_coord operator_layout operator_tensor_trait pop_stack_buffer prof_trace
    reg scalar scalar_convert tbuf_impl tbufpool_impl tensor_base tensor_impl tpipe_base tpipe_impl tquebind_impl
    tquesync_impl utils utils_base"""
_UTILITIES = "ceil_oom_que constants macros mode struct_confusion_pad struct_dma_params struct_norm_sort struct_param"
_CHIP_ONLY = "cube_others set_spr sync vec_cmp vec_others"
_COMMON = """base/sys_constants base/sys_macros common_types debug/asc_assert debug/asc_dump debug/asc_time
    std/algorithm std/cmath std/tuple std/type_traits std/utility"""

_REGISTERS = """addrreg common copy datacopy gather_mask histograms maskreg membar pack struct vec_arange vec_binary
    vec_binary_scalar vec_cmpsel vec_duplicate vec_fused vec_reduce vec_ternary_scalar vec_unary vec_vconv"""

_LATER_APIS = {
    "math": """bitwise_and bitwise_not bitwise_or bitwise_xor fma hypot is_finite is_inf is_nan logical_and logical_ands
        logical_not logical_or logical_ors logical_xor philox rint sincos where""",
    "quantization": "antiquantize dequantize quantize",
}
"""Only later chips have these, but any kernel may include them."""
_WITH_UTILITIES = """softmax atan clamp cumsum erf fmod tanh layernorm layernormgrad normalize welfordfinalize
    broadcast ascend_antiquant ascend_dequant ascend_quant mean sum sort topk"""
_RESPELT = {
    "simplesoftmax": "simple_softmax",
    "softmaxflash": "softmax_flash",
    "softmaxflashv2": "softmax_flashv2",
    "softmaxgrad": "softmax_grad",
}
_MATMUL = {
    "registration": "matmul_intf matmul/matmul_intf",
    "objects": "matmul/matmul matmul/matmul_client matrix/matmul/matmul matrix/matmul/matmul_client",
    "static_tiling": "matmul/constant_tiling",
    "config": "matmul/matmul_config matmul/tiling matrix/matmul/tiling",
}
_SIMT_CLASSES = "atomic bessel cast cmp common math print transcendental warp_level"
_SIMT = {
    "constants": """asc_simt common_functions device_atomic_functions device_functions device_sync_functions
        device_types device_warp_functions math_constants math_functions vector_functions cpp/kernel_simt_intf
        cpp/kernel_simt_utils"""
    + "".join(f" cpp/kernel_simt_{name}_intf" for name in _SIMT_CLASSES.split()),
    "halves": "asc_fp16 asc_bf16",
    "quarters": "asc_fp8",
    "groups": "cooperative_groups",
}


def write_kernel_spellings(include_dir: Path) -> None:
    chip_folders = [f"{root}dav_c220" for root in ("", "impl/", "impl/basic_api/")]
    per_chip = [f"kernel_operator_{name}_impl" for name in (*_FAMILIES, *_CHIP_ONLY.split())]
    targets = {
        "kernel_operator.h": [
            *_under(["", "basic_api", "interface"], _public()),
            *_under(["", "impl", "impl/basic_api"], _internal()),
            *_under(chip_folders, per_chip),
            *_under(["", "basic_api"], _registers()),
            *_under(["utils"], _COMMON.split()),
            *_under(["lib", "adv_api"], _high_level()),
            *_under(["last/lib", "last/adv_api"], ["utils/types"]),
            # A header of tiling data may include the host's tiler, for TCubeTiling.
            "last/tiling/tiling_api",
        ],
        "opsrepo/generated/shared_types.h": _under(["lib", "adv_api"], SHARED_HEADERS.split()),
        "opsrepo/internal/registers.h": _under(chip_folders, ["kernel_operator_reg_others_impl"]),
        **{f"opsrepo/matmul/{ours}.h": _under(["lib", "adv_api"], names.split()) for ours, names in _MATMUL.items()},
        **{f"opsrepo/simt/{ours}.h": _under(["simt_api"], names.split()) for ours, names in _SIMT.items()},
    }
    # last/ is searched last, since a program's host code has headers of these names too.
    write_kernel_atvoss(include_dir / "last")
    for target, spellings in targets.items():
        # Plain writes, for speed: nobody reads a part before it is complete.
        for spelling in spellings:
            path = include_dir / f"{spelling}.h"
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(f'#include "{target}"\n', encoding="ascii")


def _under(folders: list[str], names: list[str]) -> list[str]:
    return [f"{folder}/{name}".lstrip("/") for folder in folders for name in names]


def _public() -> list[str]:
    return [
        *(f"kernel_{name}" for name in _PUBLIC.split()),
        *(f"kernel_struct_{name}" for name in _STRUCTS.split()),
        *(f"kernel_operator_{name}_intf" for name in (*_FAMILIES, *_OTHER_FAMILIES.split())),
        "core_mng/roc/kernel_operator_group_barrier_intf",
        "op_frame/elemwise_frame",
    ]


def _registers() -> list[str]:
    parts = ["intf", "utils", *(f"{name}_intf" for name in _REGISTERS.split())]
    return [f"{stem}_{part}" for stem in ("reg_compute/kernel_reg_compute", "micro_api/kernel_micro") for part in parts]


def _internal() -> list[str]:
    return [
        *(f"kernel_{name}" for name in _INTERNAL.split()),
        *(f"utils/kernel_utils_{name}" for name in _UTILITIES.split()),
    ]


def _high_level() -> list[str]:
    later = (
        f"{family}/{name}"
        for family, stems in _LATER_APIS.items()
        for stem in stems.split()
        for name in (stem, f"{stem}_utils", f"kernel_operator_{stem}_intf")
    )
    apis = ((family, stem) for family, stems in HEADER_STEMS.items() for stem in stems.split())
    common = ["kernel_api", "reduce/reduce_common", "transpose/transdata_common", "std/tuple", "std/type_traits"]
    return [*common, *later, *(name for api in apis for name in _api_headers(*api))]


def _api_headers(family: str, stem: str) -> Iterator[str]:
    """An API's header has an older name too, and used to lie in a folder of its own."""
    older_folder = "softmax" if "softmax" in stem else stem.removesuffix("beta")
    moved = {"xor": "xor", "geglu": "math"}.get(stem, family if family == "math" else older_folder)
    for folder in {family, moved}:
        yield f"{folder}/{stem}"
        yield f"{folder}/kernel_operator_{_RESPELT.get(stem, stem)}_intf"
    if stem in _WITH_UTILITIES.split():
        yield f"{family}/{stem}_utils"
