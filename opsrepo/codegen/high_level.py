"""Writes the headers of the high-level APIs that follow from opsrepo/model/high_level.py."""

from collections.abc import Iterable
from pathlib import Path

from opsrepo.codegen.render import render
from opsrepo.files import write_file
from opsrepo.model.high_level import HEADER_STEMS, LANEWISE_WORK, TILING_STRUCTS, WORK

_ROOTS = ("lib", "adv_api")
_APIS = [(family, stem) for family, stems in HEADER_STEMS.items() for stem in stems.split()]


def write_host_headers(include_dir: Path) -> None:
    structs = {name: fields.split() for name, fields in TILING_STRUCTS.items()}
    folder = include_dir / "opsrepo" / "generated"
    write_file(folder / "plain_tilings.h", render("high_level/plain_tilings.h.j2", structs=structs))
    write_file(folder / "high_level.h", render("high_level/host.h.j2", structs=structs, work=WORK, alike=LANEWISE_WORK))
    names = [f"{family}/{stem}_tiling" for family, stem in _APIS]
    older = [f"{stem}/{stem}_tiling" for family, stem in _APIS if family != "math"]
    spellings = [f"{root}/{name}.h" for root in _ROOTS for name in (*names, "tiling_api")]
    spellings += [f"tiling/{name}.h" for name in (*names, *older, "sort/sort_tiling_intf")]
    _forward(include_dir, spellings, "tiling/tiling_api.h")


def _forward(include_dir: Path, spellings: Iterable[str], target: str) -> None:
    """Plain writes, for speed: nobody reads a part before it is complete."""
    for spelling in spellings:
        path = include_dir / spelling
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f'#include "{target}"\n', encoding="ascii")
