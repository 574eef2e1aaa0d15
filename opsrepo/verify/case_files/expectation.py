"""msopst's calc_expect_func: a reference that takes each tensor as a dictionary."""

import inspect
from pathlib import Path, PureWindowsPath
from typing import Any

from opsrepo.api.built import Arrays
from opsrepo.runtime.python_api.calls import OperatorCall
from opsrepo.verify.cases.calling import Subject
from opsrepo.verify.cases.reference import Reference, split_reference
from opsrepo.verify.cases.user_code import function_in, load_module


class Expectation(Reference):
    def _evaluate(self, operator: Subject, call: OperatorCall, inputs: Arrays, case_name: str) -> Any:
        definition, arguments = operator.definition, []
        tensors = zip(definition.parameters, [*call.inputs, *call.outputs], strict=True)
        for index, (parameter, specs) in enumerate(tensors):
            for member, spec in enumerate(specs or [None]):
                name = parameter.name + (str(member) if parameter.presence == "dynamic" else "")
                described: Any = spec and {"name": name, "shape": list(spec.shape), "format": spec.format}
                if spec and described:
                    described |= {"dtype": spec.dtype.name, "type": spec.dtype.name, "ori_shape": list(spec.shape)}
                    described |= {"value": inputs[index][member].copy()} if index < len(inputs) else {}
                arguments.append((name, described))
        arguments += [(each.name, value) for each, value in zip(definition.attributes, call.attributes, strict=True)]
        places = inspect.signature(self.function).parameters
        named = dict(reversed(arguments))
        needed = [
            name
            for name, p in places.items()
            if p.default is p.empty and p.kind not in (p.VAR_KEYWORD, p.VAR_POSITIONAL)
        ]
        if not all(name in named for name in needed):
            # The case file may call the tensors something else than the definition does.
            return self.function(*(value for _, value in arguments[: len(places)]))
        return self.function(**{name: value for name, value in named.items() if self.takes(name)})


def find_expectation(text: str, case_file: Path) -> Reference:
    """Such paths are often another machine's, so a missing file is also looked for beside the case file."""
    file, function = split_reference(text)
    paths = [case_file.parent / file, Path(file), case_file.parent / PureWindowsPath(file).name]
    path = next(filter(Path.is_file, paths), paths[0]).absolute()
    function = function or "calc_expect_func"
    return Expectation(f"{path.name}:{function}", function_in(load_module(path), function, path))
