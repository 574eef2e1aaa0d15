"""What an AI CPU kernel takes, as its JSON file or its definition says."""

import json
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from opsrepo.files import read_text
from opsrepo.model.definition import Presence
from opsrepo.model.dtype import DTYPE_BY_CODE, dtype_named
from opsrepo.model.errors import UsageError
from opsrepo.model.prototype import AiCpuInfo, Port, Prototype, PrototypeAttribute

_PORT_KEY = re.compile(r"(?:(dynamic|optional)_)?(input|output)(\d{1,6})")
_PRESENCES: dict[Any, Presence] = {"optional": "optional", "dynamic": "dynamic", 1: "optional", 3: "dynamic"}
"""By the prefix of a JSON key, or by a definition's ParamType."""
_OPTIONAL = 1


def read_ai_cpu_json(path: Path, name: str) -> dict[str, AiCpuInfo]:
    """By operator type. `name` is the file's, from the repository's root."""
    try:
        document = json.loads(read_text(path))
    except json.JSONDecodeError as error:
        raise UsageError(f"{path}:{error.lineno}: not JSON: {error.msg}. Correct it.") from None
    except (RecursionError, ValueError):
        raise UsageError(f"{path}: nested too deeply, or holds too long a number. Correct it.") from None
    try:
        return {op_type: _entry(op_type, entry, name) for op_type, entry in _members(document, "the file").items()}
    except UsageError as error:
        raise UsageError(f"{path}: {error}") from None


def _members(value: Any, what: str) -> Mapping[str, Any]:
    if not isinstance(value, dict):
        raise UsageError(f'{what} must be an object. Write {{"Op": {{"opInfo": {{...}}, "input0": {{...}}}}}}.')
    return value


def _entry(op_type: str, entry: Any, file: str) -> AiCpuInfo:
    options: dict[str, str] = {}
    ports: dict[str, dict[int, Port]] = {"input": {}, "output": {}}
    for key, value in _members(entry, f'"{op_type}"').items():
        fields = _members(value, f'"{key}" of "{op_type}"')
        if key.strip().lower() == "opinfo":
            options = {option: str(setting) for option, setting in fields.items()}
        elif found := _PORT_KEY.fullmatch(key.strip().lower()):
            listed = fields.get("type", "")
            words = map(str, listed) if isinstance(listed, list) else re.split("[,，]", str(listed))
            dtypes = tuple(dict.fromkeys(dtype_named(word) for word in words if word.strip()))
            presence = _PRESENCES.get(found[1] or str(fields.get("paramType")).lower(), "required")
            ports[found[2]][int(found[3])] = Port(str(fields.get("name", key)).strip(), presence, dtypes)
        elif not key.startswith("attr"):
            raise UsageError(f'"{op_type}" has the key "{key}". Use opInfo, input0, input1... and output0...')
    inputs, outputs = (tuple(side[index] for index in sorted(side)) for side in ports.values())
    return AiCpuInfo(Prototype(op_type, inputs, outputs, file=file, line=1), options)


def read_ai_cpu_definition(recorded: Mapping[str, Any]) -> AiCpuInfo:
    """From the builder calls of an OpDef in op_kernel_aicpu. Its dtype lists are sets, and make no columns."""

    def port(record: Mapping[str, Any]) -> Port:
        codes = dict.fromkeys(record.get("DataType") or record.get("DataTypeList") or ())
        dtypes = tuple(DTYPE_BY_CODE[code] for code in codes if code in DTYPE_BY_CODE)
        return Port(record["name"], _PRESENCES.get(record.get("ParamType"), "required"), dtypes)

    attributes = tuple(
        PrototypeAttribute(
            each["name"], each.get("type", "int"), each.get("AttrType") != _OPTIONAL, each.get("default")
        )
        for each in recorded["attributes"]
    )
    calls = recorded["calls"]
    inputs, outputs = (tuple(map(port, recorded[side])) for side in ("inputs", "outputs"))
    options = {key.removeprefix("opInfo."): str(value) for key, value in recorded["ai_cpu"].items()}
    return AiCpuInfo(Prototype(calls["name"], inputs, outputs, attributes, calls["file"], calls["line"]), options)


def ai_cpu_json(info: AiCpuInfo) -> dict[str, Any]:
    """An entry as packages list it."""
    entry: dict[str, Any] = {"opInfo": dict(info.options)}
    for side, ports in (("input", info.signature.inputs), ("output", info.signature.outputs)):
        for index, port in enumerate(ports):
            key = f"{side}{index}" if port.presence == "required" else f"{port.presence}_{side}{index}"
            entry[key] = {"name": port.name, "type": ",".join(dtype.ge_name for dtype in port.dtypes)}
    return entry
