"""Writes the headers by which operators include ATVOSS. Each leads to some of ours."""

from collections.abc import Mapping
from pathlib import Path

_KEYS = "reduce/reduce_tiling_key"
_SHARED = {
    "graph": """util/aux1 util/aux2 util/buffer util/dag util/dfx util/elems util/log util/node util/placeholder
        util/vec""",
    "elewise_records": "elewise/elewise_base_struct",
    "broadcast_records": "broadcast/broadcast_base_struct",
    "reduce_records": "reduce/reduce_tiling_data reduce/reduce_util",
    "reduce_nodes": "reduce/reduce_operator",
    "reduce_keys": f"{_KEYS}_decl {_KEYS}_decl_non_contiguous {_KEYS}_decl_batch_invariant",
    "reduce_selections": f"{_KEYS}_sel {_KEYS}_sel_non_contiguous",
    "reduce_invariant_selections": f"{_KEYS}_sel_batch_invariant",
}
_HOST = {
    "elewise": "elewise/elewise_tiling",
    "broadcast": "broadcast/broadcast_tiling broadcast/broadcast_tiling_base broadcast/broadcast_tiling_noncontiguous",
    "reduce": "reduce/reduce_tiling",
}
_KERNEL = {
    "buffer_locks": "util/sync util/kernel_basic_intf_apt util/kernel_micro_intf_apt util/kernel_vec_intf_apt",
    "broadcast_utilities": "util/broadcast_utils",
    "elewise": "elewise/elewise_sch elewise/elewise_sch_16b elewise/elewise_sch_with_scalar",
    "broadcast": "broadcast/broadcast_sch",
    "reduce": "reduce/reduce_sch",
    "reduce_utilities": "reduce/reduce_sch_aux_util",
}
_WHERE_IT_RUNS = """#include "kernel_operator.h"
#include "opsrepo/atvoss/placeholders.h"
#ifdef OPSREPO_RUNS_ATVOSS
#include "opsrepo/atvoss/{}.h"
#else
#include "opsrepo/atvoss/without_schedules.h"
#endif
"""


def write_host_atvoss(include_dir: Path) -> None:
    _write(include_dir, _SHARED, '#include "opsrepo/atvoss/{}.h"\n')
    _write(include_dir, _HOST, '#include "opsrepo/host/atvoss/{}.h"\n')


def write_kernel_atvoss(include_dir: Path) -> None:
    _write(include_dir, _SHARED, '#include "kernel_operator.h"\n#include "opsrepo/atvoss/{}.h"\n')
    _write(include_dir, _KERNEL, _WHERE_IT_RUNS)


def _write(include_dir: Path, headers: Mapping[str, str], text: str) -> None:
    for ours, theirs in headers.items():
        for path in (
            include_dir / root / "atvoss" / f"{name}.h" for root in ("", "op_common") for name in theirs.split()
        ):
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text.format(ours), encoding="ascii")
