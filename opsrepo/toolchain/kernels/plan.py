"""Decides, from a scan of its source, which instances of a kernel exist."""

import re
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from opsrepo.codegen.kernel_entry import argument_names
from opsrepo.model.definition import OperatorDefinition
from opsrepo.model.errors import did_you_mean
from opsrepo.model.kernel import Instance, KernelPlan, Place
from opsrepo.model.tiling import TilingStruct
from opsrepo.model.tiling_key import KERNEL_TYPES, KeyLayout
from opsrepo.toolchain.kernels.key_templates import KeyTemplate
from opsrepo.toolchain.kernels.scan import Function, Marker, Scan, source_error


def plan_kernel(
    scan: Scan,
    numbers: Mapping[str, int],
    definition: OperatorDefinition,
    column: int,
    source: Path,
    structs: Mapping[int | None, str],
) -> KernelPlan:
    """`numbers` holds the value of each of the scan's expressions. `structs` is by key; None's is the default."""
    layout = keys_at = None
    if scan.declarations:
        declaration, *others = scan.declarations
        if others:
            raise source_error(
                others[0].place,
                f"a kernel has one ASCENDC_TPL_ARGS_DECL, and there is another at {declaration.place}. "
                "Include only this operator's key header.",
            )
        if not scan.markers["select"]:
            raise source_error(
                declaration.place,
                "no ASCENDC_TPL_SEL follows this declaration. Add one that lists the kernels to build.",
            )
        template = KeyTemplate(declaration, numbers, definition, column)
        layout, keys_at = template.layout, scan.markers["select"][0].place
        instances = template.instances(scan.selections)
    else:
        named = scan.markers["key"]
        keys_at = named[0].place if named else None
        instances = [Instance(key) for key in sorted({numbers[_argument(marker)] for marker in named} or {0})]

    instances = [
        replace(instance, tiling_struct=instance.tiling_struct or structs.get(instance.key, structs.get(None)))
        for instance in _typed(instances, scan, numbers)
    ]
    conditional = tuple(map(_conditional_struct, scan.markers["struct_for"]))
    struct_varies = bool(conditional) or len({instance.tiling_struct for instance in instances}) > 1
    return KernelPlan(
        entry=_entry_function(scan, definition, layout, source).place,
        instances=tuple(instances),
        layout=layout,
        keys_at=keys_at,
        default_struct=structs.get(None),
        conditional_structs=conditional,
        needs_constant_key=struct_varies and bool(scan.markers["get_tiling_data"]),
    )


def default_struct(scan: Scan) -> str | None:
    """REGISTER_TILING_DEFAULT holds for the whole source, whichever function it stands in."""
    return next((", ".join(marker.arguments) for marker in scan.markers["default_struct"]), None)


def host_structs(registered: Mapping[str, TilingStruct], op_type: str) -> dict[int | None, TilingStruct]:
    """REGISTER_TILING_DATA_CLASS names the operator for its default struct, and adds _KEY for one key's."""
    matches = ((re.fullmatch(rf"{op_type}(?:_(\d+))?", name), struct) for name, struct in sorted(registered.items()))
    return {int(found[1]) if found[1] else None: struct for found, struct in matches if found}


def _argument(marker: Marker, index: int = 0) -> str:
    if index >= len(marker.arguments):
        raise source_error(marker.place, "this macro lacks an argument.")
    return marker.arguments[index]


def _conditional_struct(marker: Marker) -> tuple[str, str]:
    condition = _argument(marker)
    if not re.fullmatch(r'(?:"[^"\\]+" ?)+', condition):
        raise source_error(marker.place, 'the condition must be a string such as "TILING_KEY_VAR == 1".')
    return condition.replace('"', ""), ", ".join(marker.arguments[1:])


def _typed(instances: list[Instance], scan: Scan, numbers: Mapping[str, int]) -> list[Instance]:
    """A selection's kernel type comes first, then KERNEL_TASK_TYPE's, then the default."""
    default = next((_kernel_type(marker, 0) for marker in scan.markers["default_task_type"]), None)
    by_key = {numbers[_argument(marker)]: _kernel_type(marker, 1) for marker in scan.markers["task_type"]}
    typed = [replace(i, kernel_type=i.kernel_type or by_key.get(i.key, default)) for i in instances]
    untyped = [instance.key for instance in typed if instance.kernel_type is None]
    if by_key and untyped:
        raise source_error(
            scan.markers["task_type"][0].place,
            f"some keys have a kernel type, but key {untyped[0]} has none. Add KERNEL_TASK_TYPE_DEFAULT.",
        )
    return typed


def _kernel_type(marker: Marker, index: int) -> str:
    spelled = _argument(marker, index).strip("() ").rpartition("::")[2].strip()
    known = {f"KERNEL_TYPE_{name}": name for name in KERNEL_TYPES.values()}
    if spelled not in known:
        hint = did_you_mean(spelled, known) or " Write a name such as KERNEL_TYPE_AIV_ONLY."
        raise source_error(marker.place, f"'{spelled}' is not a kernel type.{hint}")
    return known[spelled]


def _entry_function(scan: Scan, definition: OperatorDefinition, layout: KeyLayout | None, source: Path) -> Function:
    name = definition.kernel_function
    candidates = [function for function in scan.functions if function.name == name]
    if not candidates:
        others = ", ".join(sorted({function.name for function in scan.functions}))
        raise source_error(
            scan.functions[0].place if others else Place(str(source), 1),
            f"{definition.type} needs a __global__ function named '{name}', and this source has "
            + (
                f'only {others}. Rename it, or name it in the definition: ExtendCfgInfo("opInterface.value", ...).'
                if others
                else f"none. Define: __global__ __aicore__ void {name}({_signature(definition)})"
            ),
        )
    objections = [_objection(function, definition, layout) for function in candidates]
    if all(objections):
        raise source_error(candidates[-1].place, objections[-1])
    return [function for function, objection in zip(candidates, objections, strict=True) if not objection][-1]


def _objection(function: Function, definition: OperatorDefinition, layout: KeyLayout | None) -> str:
    """Why the function cannot be the entry; empty if it can."""
    count = len(argument_names(definition))
    if not _accepts(function.parameters, count):
        return (
            f"'{function.name}' takes {len(function.parameters)} arguments, but {definition.type} passes {count}. "
            f"Declare it with ({_signature(definition)})."
        )
    fields = [field.name for field in layout.fields] if layout else []
    if _accepts(function.template_parameters, len(fields)):
        return ""
    if layout is None:
        return (
            f"'{function.name}' is a template, but no ASCENDC_TPL_ARGS_DECL gives its arguments. "
            "Include the operator's tiling-key header in this source."
        )
    return (
        f"'{function.name}' has {len(function.template_parameters)} template parameters, but ASCENDC_TPL_ARGS_DECL "
        f"declares {len(fields)}. Give it one for each field, in this order: {', '.join(fields)}."
    )


def _accepts(parameters: list[str], count: int) -> bool:
    required = sum("=" not in parameter and "..." not in parameter for parameter in parameters)
    return required <= count and (count <= len(parameters) or any("..." in parameter for parameter in parameters))


def _signature(definition: OperatorDefinition) -> str:
    return ", ".join(f"GM_ADDR {name}" for name in argument_names(definition))
