"""The translation units that wrap an operator's unmodified kernel source."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from opsrepo.codegen.render import render
from opsrepo.model.definition import OperatorDefinition
from opsrepo.model.kernel import Instance, KernelPlan, Place


def argument_names(definition: OperatorDefinition) -> list[str]:
    """What a kernel's entry function receives, in order."""
    shapes = ["shape_out"] if any(output.shape_depends_on_compute for output in definition.outputs) else []
    return [*(parameter.name for parameter in definition.parameters), *shapes, "workspace", "tiling"]


@dataclass(frozen=True)
class KernelUnit:
    """A kernel's source, seen with the dtypes and formats of one column."""

    definition: OperatorDefinition
    column: int
    include: str
    """The name under which the source is included."""
    struct_definitions: str = ""

    @property
    def macros(self) -> dict[str, str]:
        definition = self.definition
        named = [(p.name, p) for p in definition.inputs]
        named += [(f"{p.name}_ref" if p.name in definition.in_place_names else p.name, p) for p in definition.outputs]
        macros = dict(definition.kernel_macros)
        for name, parameter in named:
            dtype = parameter.dtypes[self.column]
            if dtype.kernel_type:
                macros[f"DTYPE_{name.upper()}"] = dtype.kernel_type
            macros[f"ORIG_DTYPE_{name.upper()}"] = dtype.ge_name
            macros[f"FORMAT_{name.upper()}"] = f"FORMAT_{parameter.formats[self.column]}"
        return macros

    def for_scan(self) -> str:
        return render("kernel/scan.cpp.j2", unit=self)

    def for_constants(self, expressions: Mapping[str, Place], tiling_struct: str | None) -> str:
        return render("kernel/constants.cpp.j2", unit=self, expressions=expressions, tiling_struct=tiling_struct)

    def for_library(self, plan: KernelPlan) -> str:
        """Every instance, and the table of them."""
        return self._entries(plan, plan.instances, constant_key=False)

    def for_keys(self, plan: KernelPlan, instances: Sequence[Instance], is_cube: bool = False) -> str:
        """Instances with one tiling struct; a lone one has TILING_KEY_VAR as a constant. `key_table` lists them."""
        return self._entries(plan, tuple(instances), constant_key=True, is_cube=is_cube)

    def _entries(
        self, plan: KernelPlan, instances: tuple[Instance, ...], constant_key: bool, is_cube: bool = False
    ) -> str:
        return render(
            "kernel/entry.cpp.j2",
            unit=self,
            plan=plan,
            instances=instances,
            constant_key=constant_key,
            prefix="opsrepo_cube_entry_" if is_cube else "opsrepo_entry_",
            argument_names=argument_names(self.definition),
        )


def key_table(plan: KernelPlan, on_cubes: Sequence[Instance] = ()) -> str:
    return render("kernel/table.cpp.j2", instances=plan.instances, on_cubes=on_cubes)
