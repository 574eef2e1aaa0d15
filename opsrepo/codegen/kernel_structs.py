"""The kernel's side of tiling data that the host defines with BEGIN_TILING_DATA_DEF."""

from collections.abc import Iterable, Iterator, Mapping

from opsrepo.codegen.render import render
from opsrepo.model.cube_tiling import CUBE_TILING_FIELDS
from opsrepo.model.names import snake_case
from opsrepo.model.shared_types import FIRST_TILING_STRUCTS, TILING_STRUCTS
from opsrepo.model.tiling import TilingStruct

DEFAULT_STRUCT = "OpsrepoTilingData"
"""The type that GET_TILING_DATA declares."""


def struct_definitions(structs: Iterable[TilingStruct]) -> str:
    """Plain structs with the host's offsets and sizes, each after those that it holds."""
    ordered = {each.name: each for struct in structs for each in _with_nested(struct)}
    return render("kernel/tiling_structs.j2", structs=ordered.values()) if ordered else ""


def structs_with_default(registered: Mapping[str, TilingStruct], operator_name: str) -> str:
    """For a kernel that a program compiles itself. GET_TILING_DATA gets the struct registered for the operator."""
    squeezed = operator_name.replace("_", "")
    own = [struct for name, struct in registered.items() if snake_case(name).replace("_", "") == squeezed]
    default = "".join(f"using {DEFAULT_STRUCT} = {struct.name};\n" for struct in own[:1])
    return struct_definitions(registered.values()) + default


def _with_nested(struct: TilingStruct) -> Iterator[TilingStruct]:
    for field in struct.fields:
        # kernel_operator.h has the structs of the high-level APIs already.
        if isinstance(field.type, TilingStruct) and not _is_high_level(field.type):
            yield from _with_nested(field.type)
    yield struct


def _is_high_level(struct: TilingStruct) -> bool:
    names = [field.name for field in struct.fields]
    if struct.name == "TCubeTiling":
        return names == CUBE_TILING_FIELDS.split()
    known = (table[struct.name] for table in (TILING_STRUCTS, FIRST_TILING_STRUCTS) if struct.name in table)
    return any(names == [field.name for field in fields] for fields in known)
