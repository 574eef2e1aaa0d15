"""op_host/config/<soc>/<op>_binary.json. Where it exists, CANN builds the kernels that it lists, and no others."""

import json
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from opsrepo.files import line_matching, read_text
from opsrepo.model.definition import OperatorDefinition
from opsrepo.model.dtype import DTYPE_BY_NAME
from opsrepo.model.finding import Finding
from opsrepo.model.soc import Soc

_Dtypes = dict[int, str]
"""What one binary accepts, by the parameter's place among inputs and outputs. One that is absent takes anything."""
_NZ = "FRACTAL_NZ"
_MALFORMED = (ValueError, KeyError, TypeError, AttributeError, RecursionError)


def binary_configs(folder: Path, soc: Soc) -> list[Path]:
    return sorted((folder / "op_host" / "config" / soc.name).glob("[!.]*_binary.json"))


def unlisted_columns(config: Path, definition: OperatorDefinition) -> Finding | None:
    """The columns that run here, and would have no kernel on the chip."""
    try:
        listed = _listed(config, definition)
        if listed is None:
            return None
        binaries = [_dtypes_of(binary, definition) for binary in listed]
    except _MALFORMED as error:
        return _warning(
            config, f"expected a JSON object with op_type and op_list ({error})", line=getattr(error, "lineno", 0)
        )
    columns = dict.fromkeys(map(definition.binary_column, range(definition.column_count)))
    missing = [column for column in columns if not any(_serves(each, definition, column) for each in binaries)]
    if not missing:
        return None
    return _warning(
        config,
        f"CANN builds only the kernels listed here, so on an NPU {definition.type} would have none for:",
        *map(definition.describe_column, missing),
        "fix: list them, or delete this file, and CANN builds every dtype combination of the definition",
    )


def places_of_any_format(folder: Path, soc: Soc, definition: OperatorDefinition) -> tuple[int, ...]:
    """The parameters that are listed as ND. A level-0 launch goes by this list, and not by the definition."""
    places: set[int] = set()
    for config in binary_configs(folder, soc):
        with suppress(*_MALFORMED):  # The kernel's build warns of it.
            tensors = (each for binary in _listed(config, definition) or () for each in _tensors(binary, definition))
            places.update(place for place, tensor in tensors if str(tensor.get("format")).strip().upper() == "ND")
    return tuple(at for at, each in enumerate(definition.parameters) if at in places and set(each.formats) != {"ND"})


def with_listed_columns(folder: Path, soc: Soc, definition: OperatorDefinition) -> OperatorDefinition:
    """With the listed kernels that it lacks, for their dtypes or for FRACTAL_NZ. A level-0 launch finds them."""
    for config in binary_configs(folder, soc):
        with suppress(*_MALFORMED):  # The kernel's build warns of it.
            # Those for ND first, or a new column for fractals would seem to serve them.
            for binary in sorted(_listed(config, definition) or (), key=lambda each: json.dumps(each).count(_NZ)):
                definition = _with_column_of(binary, definition)
    return definition


def _with_column_of(binary: Any, definition: OperatorDefinition) -> OperatorDefinition:
    parameters, dtypes = definition.parameters, _dtypes_of(binary, definition)
    formats = {at: str(tensor.get("format")).strip().upper() for at, tensor in _tensors(binary, definition)}
    is_exact = formats.keys() == dtypes.keys() and set(formats.values()) <= {"ND", _NZ}
    if not is_exact or (len(binary["inputs"]), len(binary["outputs"])) != (
        len(definition.inputs),
        len(definition.outputs),
    ):
        return definition
    # An optional tensor does not choose the kernel.
    needed = {at: dtype for at, dtype in dtypes.items() if parameters[at].presence != "optional"}
    columns = [column for column in range(definition.column_count) if _serves(needed, definition, column)]
    if any(all(parameters[at].formats[each] != "ND" for at in formats if formats[at] == _NZ) for each in columns):
        return definition
    if any(each.initial_patterns for each in parameters) or not definition.column_count:
        return definition
    extended = tuple(
        replace(
            each,
            dtypes=(*each.dtypes, DTYPE_BY_NAME[dtypes[at]] if at in dtypes else each.dtypes[0]),
            formats=(*each.formats, formats.get(at, each.formats[0])),
        )
        for at, each in enumerate(parameters)
    )
    inputs, binaries = len(definition.inputs), definition.binary_columns
    binaries = binaries and (*binaries, definition.column_count)
    return replace(definition, inputs=extended[:inputs], outputs=extended[inputs:], binary_columns=binaries)


def _listed(config: Path, definition: OperatorDefinition) -> list[Any] | None:
    """None if the file is for another operator."""
    document = json.loads(read_text(config))
    return list(document["op_list"]) if document["op_type"].strip().lower() == definition.type.lower() else None


def _tensors(binary: Any, definition: OperatorDefinition) -> Iterator[tuple[int, Any]]:
    for first, parameters in ((0, binary["inputs"]), (len(definition.inputs), binary["outputs"])):
        for place, parameter in enumerate(parameters, first):
            if tensor := parameter[0] if isinstance(parameter, list) and parameter else parameter:
                yield place, tensor


def _dtypes_of(binary: Any, definition: OperatorDefinition) -> _Dtypes:
    accepted = {}
    for place, tensor in _tensors(binary, definition):
        dtype = str(tensor.get("dtype")).strip().lower()
        # A match mode lets one binary serve other dtypes, by rules that are CANN's.
        if dtype in DTYPE_BY_NAME and not tensor.get("dtype_match_mode"):
            accepted[place] = dtype
    return accepted


def _serves(binary: _Dtypes, definition: OperatorDefinition, column: int) -> bool:
    parameters = enumerate(definition.parameters)
    return all(each.dtypes[column].name == binary[place] for place, each in parameters if place in binary)


def _warning(config: Path, message: str, *details: str, line: int = 0) -> Finding:
    return Finding(
        str(config), line or line_matching(config, '"op_list"'), "warning", "binary-config", message, details
    )
