"""Writes the headers of the high-level APIs that follow from opsrepo/model/high_level.py."""

from collections.abc import Iterable
from pathlib import Path

from opsrepo.codegen.atvoss_spellings import write_host_atvoss
from opsrepo.codegen.render import render
from opsrepo.files import write_file
from opsrepo.model.cube_tiling import CUBE_TILING_FIELDS
from opsrepo.model.high_level import HEADER_STEMS, LANEWISE_WORK, SHARED_HEADERS, WORK
from opsrepo.model.shared_types import (
    DEFAULT_CONFIGS,
    FIRST_TILING_STRUCTS,
    FIRST_TILINGS_MACRO,
    SHARED_CONFIGS,
    SHARED_ENUMS,
    TILING_STRUCTS,
)

_TILINGS = {"structs": TILING_STRUCTS, "cube": CUBE_TILING_FIELDS.split()}
_ROOTS = ("lib", "adv_api")
_APIS = [(family, stem) for family, stems in HEADER_STEMS.items() for stem in stems.split()]
_HOST_ONLY_STEMS = {
    "math": """bitwise_and bitwise_not bitwise_or bitwise_xor fma hypot is_inf is_nan logical_and logical_ands
        logical_not logical_or logical_ors logical_xor rint sincos where""",
    "quantization": "antiquantize dequantize quantize",
    "matmul": "bmm matmul",
}
_OLDER_HOMES = """arithprogression dropout layernormgrad/layernorm_grad layernormgrad/layernorm_grad_beta matrix/bmm
    matrix/matmul softmax/logsoftmax xor/xor"""
"""Most APIs used to have a folder of their own name under tiling/. These lay elsewhere."""


def shared_types_header() -> dict[str, str]:
    """Its text, by its name in an #include."""
    facts = {"enums": SHARED_ENUMS, "configs": SHARED_CONFIGS, "defaults": DEFAULT_CONFIGS, **_TILINGS}
    first = {"first": FIRST_TILING_STRUCTS, "first_macro": FIRST_TILINGS_MACRO}
    return {"opsrepo/generated/shared_types.h": render("high_level/shared_types.h.j2", **facts, **first)}


def write_host_headers(include_dir: Path) -> None:
    helpers = render("high_level/host.h.j2", work=WORK, alike=LANEWISE_WORK, **_TILINGS)
    for name, text in {**shared_types_header(), "opsrepo/generated/high_level.h": helpers}.items():
        write_file(include_dir / name, text)
    apis = [*_APIS, *((family, stem) for family, stems in _HOST_ONLY_STEMS.items() for stem in stems.split())]
    endings = ("tiling", "tiling_intf", "tilingdata")
    names = [f"{family}/{stem}_{end}" for family, stem in apis for end in endings] + ["matmul/matmul_tiling_base"]
    homes = [*(f"{stem}/{stem}" for family, stem in _APIS if family != "math"), *_OLDER_HOMES.split()]
    older = [f"{home}_{end}" for home in homes for end in endings] + ["matrix/matmul_tiling_base"]
    spellings = [f"{root}/{name}.h" for root in _ROOTS for name in (*names, "tiling_api")]
    spellings += [f"tiling/{name}.h" for name in (*names, *older)]
    _forward(include_dir, [*spellings, "tiling_api.h"], "tiling/tiling_api.h")
    shared = [f"{root}/{name}.h" for root in (*_ROOTS, "tiling") for name in SHARED_HEADERS.split()]
    _forward(include_dir, shared, "opsrepo/generated/shared_types.h")
    _forward(include_dir, [f"{root}/utils/types.h" for root in _ROOTS], "opsrepo/host/api_types.h")
    _forward(include_dir, ["utils/tiling/platform/platform_ascendc.h"], "tiling/platform/platform_ascendc.h")
    write_host_atvoss(include_dir)


def _forward(include_dir: Path, spellings: Iterable[str], target: str) -> None:
    """Plain writes, for speed: nobody reads a part before it is complete."""
    for spelling in spellings:
        path = include_dir / spelling
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f'#include "{target}"\n', encoding="ascii")
