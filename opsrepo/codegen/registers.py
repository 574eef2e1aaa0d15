"""Writes the functions of AscendC::Reg, which opsrepo/device/isa/reg declares. Each puts one row on the tape."""

from opsrepo.codegen.render import render
from opsrepo.device.isa.reg.forms import Form, register_interface
from opsrepo.device.signatures import Parameter

HEADER = "opsrepo/generated/registers.h"
_OURS = "::opsrepo::reg"


def register_headers() -> dict[str, str]:
    interface = register_interface()
    text = render("instructions/registers.h.j2", api=interface, spell=_spell, words=_words, scalar=_scalar)
    return {HEADER: text}


def _spell(parameter: Parameter) -> str:
    return f"{parameter.type} {parameter.name}"


def _words(form: Form) -> list[str]:
    operands = (
        f"{_OURS}::operandWord<{each.type}>" + f" | {_OURS}::IS_RESULT" * each.is_result for each in form.operands
    )
    return [*operands, *(f"static_cast<uint64_t>({each.expression})" for each in form.constants)]


def _scalar(form: Form) -> str:
    return f"{_OURS}::ScalarBits(static_cast<{form.scalar_type}>(scalarValue))" if form.scalar_type else "0"
