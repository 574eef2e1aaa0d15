"""Writes the headers of the high-level APIs that follow from opsrepo/model/high_level.py."""

from collections.abc import Iterable
from pathlib import Path

from opsrepo.codegen.render import render
from opsrepo.files import write_file
from opsrepo.model.cube_tiling import CUBE_TILING_FIELDS
from opsrepo.model.high_level import HEADER_STEMS, LANEWISE_WORK, TILING_STRUCTS, WORK

_ROOTS = ("lib", "adv_api")
_APIS = [(family, stem) for family, stems in HEADER_STEMS.items() for stem in stems.split()]
_HOST_ONLY_STEMS = {
    "math": """bitwise_and bitwise_not bitwise_or bitwise_xor fma hypot is_inf is_nan logical_and logical_ands
        logical_not logical_or logical_ors logical_xor rint sincos where""",
    "quantization": "antiquantize dequantize quantize",
    "matmul": "bmm matmul",
}
_ATVOSS_HEADERS = {
    "graph": "util/dag util/elems util/node util/placeholder util/vec reduce/reduce_operator",
    "elewise": "elewise/elewise_tiling elewise/elewise_base_struct",
    "broadcast": """broadcast/broadcast_tiling broadcast/broadcast_tiling_base broadcast/broadcast_tiling_noncontiguous
        broadcast/broadcast_base_struct""",
    "reduce": "reduce/reduce_tiling reduce/reduce_tiling_data reduce/reduce_util",
    "reduce_keys": """reduce/reduce_tiling_key_decl reduce/reduce_tiling_key_decl_non_contiguous
        reduce/reduce_tiling_key_decl_batch_invariant reduce/reduce_tiling_key_sel
        reduce/reduce_tiling_key_sel_non_contiguous reduce/reduce_tiling_key_sel_batch_invariant""",
}


def write_host_headers(include_dir: Path) -> None:
    structs = {name: fields.split() for name, fields in TILING_STRUCTS.items()}
    folder = include_dir / "opsrepo" / "generated"
    facts = {"structs": structs, "cube": CUBE_TILING_FIELDS.split(), "work": WORK, "alike": LANEWISE_WORK}
    write_file(folder / "plain_tilings.h", render("high_level/plain_tilings.h.j2", **facts))
    write_file(folder / "high_level.h", render("high_level/host.h.j2", **facts))
    apis = [*_APIS, *((family, stem) for family, stems in _HOST_ONLY_STEMS.items() for stem in stems.split())]
    endings = ("tiling", "tiling_intf", "tilingdata")
    names = [f"{family}/{stem}_{end}" for family, stem in apis for end in endings] + ["matmul/matmul_tiling_base"]
    older = [f"{stem}/{stem}_{end}" for family, stem in _APIS if family != "math" for end in endings]
    spellings = [f"{root}/{name}.h" for root in _ROOTS for name in (*names, "tiling_api")]
    spellings += [f"tiling/{name}.h" for name in (*names, *older)]
    _forward(include_dir, [*spellings, "tiling_api.h"], "tiling/tiling_api.h")
    for ours, theirs in _ATVOSS_HEADERS.items():
        spellings = [f"{root}atvoss/{name}.h" for root in ("", "op_common/") for name in theirs.split()]
        home = "opsrepo" if ours in ("graph", "reduce_keys") else "opsrepo/host"
        _forward(include_dir, spellings, f"{home}/atvoss/{ours}.h")


def _forward(include_dir: Path, spellings: Iterable[str], target: str) -> None:
    """Plain writes, for speed: nobody reads a part before it is complete."""
    for spelling in spellings:
        path = include_dir / spelling
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f'#include "{target}"\n', encoding="ascii")
