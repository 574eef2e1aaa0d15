"""The files of a TBE DSL project."""

import json
import keyword
from collections.abc import Iterator, Sequence
from pathlib import Path

from opsrepo.codegen.prototype import prototype_header
from opsrepo.codegen.render import render
from opsrepo.model.definition import Attribute, OperatorDefinition
from opsrepo.model.errors import UsageError
from opsrepo.model.names import lower_camel_case
from opsrepo.model.soc import Soc
from opsrepo.project.prototype_json import Requested
from opsrepo.project.repository import DSL_INFORMATION
from opsrepo.scaffold.ascend_c_project import shared_files
from opsrepo.scaffold.project_request import ProjectFiles, ProjectRequest
from opsrepo.scaffold.starter import Starter
from opsrepo.scaffold.starter_shapes import StarterShapes

_TEMPLATES = Path(__file__).parent / "templates" / "dsl_operator"
_TAKEN = ("tbe", "tvm", "para_check", "register_op_compute", "kernel_name", "schedule", "each")
_MULTIPLIED = {"float16", "float32", "int32", "int8", "uint8"}
_PRESENCE = {"required": "REQUIRED", "optional": "OPTION", "dynamic": "DYNAMIC"}


def dsl_files(request: ProjectRequest) -> ProjectFiles:
    if request.framework == "aclnn":
        raise UsageError("a TBE DSL operator has no aclnn functions. Leave out -f aclnn, or pass -lan cpp.")
    return ProjectFiles([_operator_files(each, request.socs) for each in request.operators], shared_files(request))


def _operator_files(requested: Requested, socs: Sequence[Soc]) -> dict[Path, str]:
    definition, name = requested.definition, requested.name
    if keyword.iskeyword(name) or name in _TAKEN:
        raise UsageError(f"{requested.place}: '{name}' cannot name a Python function. Try '{definition.type}Custom'.")
    starter, information = Starter(definition, StarterShapes(definition)), "\n".join([*_information(requested), ""])
    values = {"name": name, "definition": definition, "starter": starter, "leading": starter.leading}
    return {
        Path(f"tbe/impl/{name}.py"): render("tbe/impl/NAME.py.j2", _TEMPLATES, **values, **_python(definition, name)),
        Path(f"op_proto/{name}.cc"): render("op_proto/NAME.cc.j2", _TEMPLATES, **values),
        # Without the first line, which says that the file is generated: this one is for editing.
        Path(f"op_proto/{name}.h"): prototype_header(definition).partition("\n")[2],
        **{Path(DSL_INFORMATION, "ai_core", soc.name, f"{name}.ini"): information for soc in socs},
    }


def _information(requested: Requested) -> Iterator[str]:
    definition = requested.definition
    yield f"[{definition.type}]"
    for side, parameters in (("input", definition.inputs), ("output", definition.outputs)):
        for index, each in enumerate(parameters):
            dtypes = ",".join("float" if dtype.name == "float32" else dtype.name for dtype in each.dtypes)
            entries = {"name": each.name, "dtype": dtypes, "format": ",".join(each.formats), "paramType": each.presence}
            yield from (f"{side}{index}.{key}={value}" for key, value in entries.items())
    if definition.attributes:
        yield f"attr.list={','.join(each.name for each in definition.attributes)}"
    for attribute in definition.attributes:
        yield f"attr_{attribute.name}.type={'str' if attribute.type == 'string' else lower_camel_case(attribute.type)}"
        yield f"attr_{attribute.name}.value=all"
        yield f"attr_{attribute.name}.paramType={'required' if attribute.required else 'optional'}"
        if not attribute.required:
            yield f"attr_{attribute.name}.defaultValue={_default_text(attribute)}"
    yield from (f"{key}.value={requested.name}" for key in ("opFile", "opInterface"))


def _default_text(attribute: Attribute) -> str:
    is_word = attribute.type == "string" and attribute.default.isidentifier()
    return str(attribute.default) if is_word else json.dumps(attribute.default, separators=(",", ":"))


def _python(definition: OperatorDefinition, function: str) -> dict[str, object]:
    """The pieces of the implementation. As generated, it does what an Ascend C project's kernel does."""
    used = [*_TAKEN, f"{function}_compute"]

    def fresh(name: str) -> str:
        while keyword.iskeyword(name) or {name, f"data_{name}"} & {*used}:
            name += "_"
        used.extend((name, f"data_{name}"))
        return name

    inputs, outputs = ([(p, fresh(p.name)) for p in side] for side in (definition.inputs, definition.outputs))
    others = [*(name for _, name in outputs), *(fresh(each.name) for each in definition.attributes)]
    results, listed = {}, [_listed(each.presence, f"data_{name}") for each, name in inputs]
    copied = Starter(definition, StarterShapes(definition)).copied
    for at, (output, name) in enumerate(outputs):
        zeros = 'tbe.broadcast(0, {0}["shape"], {0}["dtype"])'.format
        formula = {
            "required": zeros(name),
            "optional": f"{name} and {zeros(name)}",
            "dynamic": f"[{zeros('each')} for each in {name}]",
        }[output.presence]
        if at == 0 and copied and {dtype.name for dtype in copied.dtypes} <= _MULTIPLIED:
            formula = f"tbe.vmuls({inputs[0][1]}, 1)"
        results[result := fresh(f"res_{name}" if at else "res")] = formula
        listed.append(_listed(output.presence, result))
    kinds = [f"{_PRESENCE[p.presence]}_{side}" for side, ps in (("INPUT", inputs), ("OUTPUT", outputs)) for p, _ in ps]
    for each in definition.attributes:
        kinds.append(f"{'REQUIRED' if each.required else 'OPTION'}_ATTR_{each.type.upper().replace('STRING', 'STR')}")
    scheduled = ", ".join(listed[len(inputs) :])
    return {
        "signature": ", ".join([*(name for _, name in inputs), *others, f'kernel_name="{function}"']),
        "inputs": inputs,
        "passed": [*(f"data_{name}" for _, name in inputs), *others],
        "results": results,
        "kinds": kinds,
        "scheduled": scheduled if scheduled.isidentifier() else f"[{scheduled}]",
        "listed": f"[{', '.join(listed)}]",
        "has_bools": any(dtype.name == "bool" for each in definition.parameters for dtype in each.dtypes),
    }


def _listed(presence: str, name: str) -> str:
    return {"required": name, "optional": f"*filter(None, [{name}])", "dynamic": f"*{name}"}[presence]
