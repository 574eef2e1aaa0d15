"""The unit tests and the case file of a generated operator."""

import csv
import io
from collections.abc import Sequence

from opsrepo.codegen.kernel_entry import KernelUnit
from opsrepo.model.definition import Parameter
from opsrepo.model.formats import PLAIN_FORMATS
from opsrepo.model.names import snake_case
from opsrepo.model.soc import Soc, soc_named
from opsrepo.scaffold.example_call import ExampleCall, example_value
from opsrepo.scaffold.rendering import rendered
from opsrepo.scaffold.starter import Starter


def operator_tests(starter: Starter, socs: Sequence[Soc], expected: str, mode: int | None = None) -> dict[str, str]:
    """The template folder `expected` says what the kernel should give. `mode` is the kernel's template argument."""
    definition = starter.definition
    macros = KernelUnit(definition, 0, "").macros
    files = rendered(
        "tested",
        starter,
        call=ExampleCall(definition, starter.shapes, ragged=True),
        socs=socs,
        chip=soc_named("ascend910b"),
        expected=expected,
        mode=mode,
        flags=[f"-D{name}={value}" for name, value in macros.items() if name.startswith("DTYPE_")],
    )
    return files | {f"tests/st/ttk_kernel_{snake_case(definition.type)}.csv": _case_file(starter)}


def _case_file(starter: Starter) -> str:
    """Two cases for each column."""
    definition, rows = starter.definition, []
    attributes = {each.name: example_value(each) for each in definition.attributes if each.required}
    for column in range(definition.column_count):
        for ragged in (False, True):
            first = definition.parameters[0].dtypes[column]
            is_only = [each for each in definition.parameters[0].dtypes if each == first] == [first]
            row = {
                "testcase_name": f"{first}{'' if is_only else f'_{column}'}_{'ragged' if ragged else 'aligned'}",
                "op_name": snake_case(definition.type),
            }
            for side, parameters in (("input", definition.inputs), ("output", definition.outputs)):
                row[f"{side}_shapes"] = repr(tuple(_shapes(starter, each, ragged) for each in parameters))
                row[f"{side}_dtypes"] = repr(tuple(each.dtypes[column].name for each in parameters))
                if any({*each.formats} != {"ND"} for each in definition.parameters):
                    row[f"{side}_formats"] = repr(tuple(each.formats[column] for each in parameters))
            if all(each.formats[column] in PLAIN_FORMATS for each in definition.parameters) or not ragged:
                rows.append(row | {"attributes": repr(attributes)})
    text = io.StringIO()
    writer = csv.DictWriter(text, rows[0], lineterminator="\n")
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue()


def _shapes(starter: Starter, parameter: Parameter, ragged: bool) -> object:
    members = starter.shapes.in_example(parameter, ragged)
    return members if parameter.presence == "dynamic" else next(iter(members), None)
