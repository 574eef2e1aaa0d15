"""Gathers what the C API's header declares. kernel_operator.h does not include it, so other kernels pay nothing."""

import re
from dataclasses import dataclass
from pathlib import Path

from opsrepo.device.declarations import Instruction, c_api_instructions
from opsrepo.device.isa.reg.c_api import Spelling, register_spellings
from opsrepo.device.signatures import Passing, Signature, parse_signature
from opsrepo.model import c_api
from opsrepo.model.soc import Soc

HEADER = "opsrepo/generated/c_api.h"
_BY_HAND = Path(__file__).parents[1] / "sdk/kernel/include/opsrepo/c_api"


@dataclass(frozen=True)
class SyncFunction:
    signature: Signature
    """Of the function that it calls."""
    waits: bool

    @property
    def arguments(self) -> str:
        return ", ".join(each.name for each in self.signature.parameters if each.passing is not Passing.DERIVED)


@dataclass(frozen=True)
class Interface:
    instructions: list[Instruction]
    sync_functions: list[SyncFunction]
    in_cpp: list[str]
    """The names of the functions that are written by hand."""
    registers: list[Spelling]

    @property
    def names(self) -> list[str]:
        waiting = (f"{each.signature.name}_sync" for each in self.sync_functions)
        return sorted(
            {
                *(each.name for each in self.instructions),
                *waiting,
                *self.in_cpp,
                *(each.name for each in self.registers),
            }
        )


def interface(soc: Soc) -> Interface:
    """The Atlas A2's, or ascend950's."""
    is_950 = soc.isa == "ascend950"
    instructions = [
        each
        for each in c_api_instructions()
        if each.dtypes.on(soc)
        and (each.is_for_cube_cores or (each.family == "c_api.ascend950") == is_950 or each.name == "asc_copy_ub2ub")
    ]
    # Importing it first would declare the families that it builds on in another order.
    from opsrepo.device.isa.c_api.spelling import SYNC_FORMS

    forms = {form for each in instructions for form in each.forms}
    sync_functions = [SyncFunction(parse_signature(each.form), each.waits) for each in SYNC_FORMS if each.form in forms]
    headers = ("functions.h", "functions_950.h", "registers.h") if is_950 else ("functions.h", "functions_a2.h")
    text = "".join((_BY_HAND / name).read_text("ascii") for name in headers)
    in_cpp = re.findall(r"(?m)^(?:\w+ \w+|#define) (asc_\w+)[( ]", text)
    registers = register_spellings() if is_950 else []
    return Interface(instructions, sync_functions, list(dict.fromkeys(in_cpp)), registers)


def spellings() -> dict[str, str]:
    """The toolkit also searches c_api itself. Names as plain as sync/sync.h must yield to a user's, so they go last."""
    names = (f"{root}/{name}.h" for root in ("c_api", "include/c_api", "last") for name in c_api.HEADERS.split())
    return dict.fromkeys(names, f'#include "{HEADER}"\n')
