"""Writes the C++ overloads, enums and parameter structs that opsrepo/device/isa declares."""

import functools
import itertools
from pathlib import Path

from opsrepo.codegen import c_api
from opsrepo.codegen.high_level import shared_types_header
from opsrepo.codegen.registers import register_headers
from opsrepo.codegen.render import render
from opsrepo.device.declarations import INTERNAL, Enum, in_c_api, instruction_set, is_for_ascend950
from opsrepo.device.memory.spaces import CUBE_SPACES, SPACE_OF_POSITION
from opsrepo.device.signatures import Parameter, Passing, Signature
from opsrepo.model import c_api as lacking
from opsrepo.model.shared_types import SHARED_ENUMS
from opsrepo.model.soc import DEFAULT_SOC, soc_named

_PUT = {
    Passing.VALUE: "opsrepoRecord.Put({name})",
    Passing.BYTE: "opsrepoRecord.Put({name})",
    Passing.TYPE: "opsrepoRecord.PutType<{name}>()",
    Passing.ARRAY: "opsrepoRecord.PutArray({name}, {extent})",
    Passing.LOCAL_POINTER: "opsrepoRecord.PutLocal({name})",
    Passing.GLOBAL_POINTER: "opsrepoRecord.PutGlobal({name})",
    Passing.VARIABLE: "opsrepoRecord.PutVariable({name})",
    Passing.LIVE: "opsrepoRecord.PutLive({name})",
    Passing.DERIVED: "opsrepoRecord.Put({default})",
    Passing.PACK: "opsrepoRecord.Words(OPSREPO_ARRAY, sizeof...({name})), (opsrepoRecord.Put({name}), ...)",
}


@functools.cache
def instruction_headers(sdk_include: Path) -> dict[str, str]:
    """The text of each, by its name in an #include."""
    declarations = [item for item in instruction_set().declarations if not in_c_api(item)]
    enums = [item for item in declarations if isinstance(item, Enum)]
    others = [item for item in declarations if not isinstance(item, Enum)]
    runs = itertools.groupby(others, lambda item: (item.namespace, is_for_ascend950(item)))
    groups = [(*key, list(group)) for key, group in runs]
    starts = {position: space.start for position, space in SPACE_OF_POSITION.items() if space in CUBE_SPACES}
    instructions = render(
        "instructions/instructions.h.j2",
        groups=groups,
        internal=INTERNAL,
        raw_forms=instruction_set().raw_forms,
        addressable=_addressable(),
        parameter_list=_parameter_list,
        marshalling=_marshalling,
        api_headers=sorted(path.relative_to(sdk_include) for path in sdk_include.glob("opsrepo/api/*.h")),
    )
    return {
        **shared_types_header(),
        "opsrepo/generated/enums.h": render(
            "instructions/enums.h.j2",
            enums=enums,
            shared=SHARED_ENUMS,
            space_starts=starts,
            is_for_950=is_for_ascend950,
        ),
        "opsrepo/generated/instructions.h": instructions,
        c_api.HEADER: render(
            "instructions/c_api.h.j2",
            on_a2=c_api.interface(DEFAULT_SOC),
            on_950=c_api.interface(soc_named("ascend950")),
            lacking=lacking,
            parameter_list=_parameter_list,
            marshalling=_marshalling,
        ),
        **c_api.spellings(),
        **register_headers(),
    }


def _addressable() -> list[str]:
    """The instructions that a kernel may pass as a function pointer: those on tensors."""
    public = (each for each in instruction_set().instructions() if each.namespace == "AscendC")
    return list(
        dict.fromkeys(each.name for each in public if "Tensor<" in each.forms[0] and not is_for_ascend950(each))
    )


def _parameter_list(signature: Signature) -> str:
    site = "::opsrepo::Site opsrepoSite"
    spelled = [_spell(parameter) for parameter in signature.parameters if parameter.passing is not Passing.DERIVED]
    if signature.parameters and signature.parameters[-1].passing is Passing.PACK:
        # Nothing can follow a pack, so such an instruction takes its site first, and a macro or wrapper supplies it.
        return ", ".join([site, *spelled])
    return ", ".join([*spelled, f"{site} = ::opsrepo::Site()"])


def _spell(parameter: Parameter) -> str:
    type_ = "::opsrepo::Byte" if parameter.passing is Passing.BYTE else parameter.type
    declaration = f"{type_} {parameter.name}{'[]' if parameter.passing is Passing.ARRAY else ''}"
    return f"{declaration} = {parameter.default}" if parameter.default else declaration


def _marshalling(signature: Signature) -> list[str]:
    sent = (*signature.template_parameters, *signature.parameters)
    return [_PUT[parameter.passing].format_map(vars(parameter)) for parameter in sent]
