"""Writes docs/reference/instructions.md from the declarations in opsrepo/device/isa."""

import sys
from dataclasses import dataclass
from pathlib import Path

from opsrepo.codegen.c_api import interface
from opsrepo.codegen.render import render
from opsrepo.device.declarations import INTERNAL, Instruction, in_c_api, instruction_set
from opsrepo.device.isa.reg.forms import register_interface
from opsrepo.device.signatures import Passing
from opsrepo.files import write_file
from opsrepo.model.soc import DEFAULT_SOC, SOCS

COMMAND = "python -m opsrepo.codegen.support_table docs/reference/instructions.md"


@dataclass(frozen=True)
class Support:
    dtypes: str
    elsewhere: str


def support_table() -> str:
    public = [each for each in instruction_set().instructions() if each.namespace != INTERNAL and not in_c_api(each)]
    variants: dict[tuple[str, str], set[Support]] = {}
    for each in public:
        variants.setdefault((each.family, each.name), set()).add(_support(each))
    families: dict[str, dict[Support, dict[str, None]]] = {}
    for each in sorted(public, key=lambda each: (":" in _title(each), _title(each))):
        label = each.name
        if len(variants[each.family, each.name]) > 1:
            given = (p.name for p in each.signatures[0].parameters if p.passing is not Passing.DERIVED)
            label += f"({', '.join(given)})"
        families.setdefault(_title(each), {}).setdefault(_support(each), {})[label] = None
    return render(
        "instructions/support_table.md.j2",
        families=families,
        registers=_registers(),
        c_api=_c_api(),
        soc=DEFAULT_SOC,
        command=COMMAND,
    )


def _registers() -> dict[tuple[str, str], dict[str, None]]:
    """As `_c_api`."""
    api = register_interface()
    rows: dict[tuple[str, str], dict[str, None]] = {}
    for form in api.forms:
        operation = api.operations[form.descriptor]
        dtypes = _listed(operation.dtypes.on(DEFAULT_SOC))
        subject = operation.family.rpartition(".")[2].capitalize()
        rows.setdefault((subject, "" if dtypes == "any" else dtypes), {})[form.signature.name] = None
    return rows


def _c_api() -> dict[tuple[str, str], dict[str, None]]:
    """The names, by subject and dtypes."""
    api = interface(DEFAULT_SOC)
    rows: dict[tuple[str, str], dict[str, None]] = {}
    for each in sorted(api.instructions, key=_title):
        dtypes = _listed(each.dtypes.on(DEFAULT_SOC))
        rows.setdefault((_title(each), "" if dtypes == "any" else dtypes), {})[each.name] = None
    return rows | {("The core", ""): dict.fromkeys(api.in_cpp)}


def _title(instruction: Instruction) -> str:
    folder, _, name = instruction.family.rpartition(".")
    prefixes = {"highlevel": "high-level: ", "ascend950": "only ascend950: ", "reg": "vector functions: "}
    return (prefixes.get(folder, "") + name.replace("_", " ")).capitalize()


def _support(instruction: Instruction) -> Support:
    usual = instruction.dtypes.on(DEFAULT_SOC)
    differences: dict[str, list[str]] = {}
    for soc in SOCS:
        possible = {name for name in usual if not {*name.split(":")} & {*soc.lacking_dtypes}}
        if set(own := instruction.dtypes.on(soc)) != possible:
            differences.setdefault(_difference(own, usual), []).append(soc.name)
    return Support(_listed(usual), "; ".join(f"{', '.join(socs)}: {text}" for text, socs in differences.items()))


def _difference(own: list[str], usual: list[str]) -> str:
    if not own or not usual or ["*"] in (own, usual):
        return _listed(own)
    extra, lacking = [name for name in own if name not in usual], [name for name in usual if name not in own]
    return ", but ".join(f"{word} {_listed(names)}" for word, names in (("also", extra), ("not", lacking)) if names)


def _listed(names: list[str]) -> str:
    return "absent" if not names else "any" if names == ["*"] else ", ".join(names)


if __name__ == "__main__":
    write_file(Path(sys.argv[1]), support_table())
