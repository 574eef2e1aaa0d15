"""Reads msopst's JSON case files."""

import itertools
import json
import math
import random
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from opsrepo.files import read_text
from opsrepo.model.errors import UsageError, did_you_mean
from opsrepo.project.located_json import without_comments
from opsrepo.verify.case_files.listed import (
    MAX_CASES,
    ListedCase,
    ListedTensor,
    as_list,
    is_number,
    read_dtype,
    read_format,
    read_shape,
)
from opsrepo.verify.cases.user_code import function_in, load_module
from opsrepo.verify.cases.values import DISTRIBUTIONS, Values
from opsrepo.verify.literals import LiteralError, read_literal

MAX_VARIANTS = 2000
"""Of one entry."""
SIDES = ("input_desc", "output_desc")
_CASE_KEYS = (
    *SIDES, "case_name", "op", "attr", "calc_expect_func_file", "error_threshold", "expect", "fuzz_impl",
    "fuzz_case_num", "st_mode", "run_torch_api", "compile_flag",
)  # fmt: skip
_TENSOR_KEYS = (
    "name", "format", "type", "shape", "ori_format", "ori_shape", "typical_shape", "shape_range", "is_const",
    "data_distribute", "value_range", "value",
)  # fmt: skip


def read_msopst(path: Path, seed: int = 0) -> list[ListedCase]:
    entries = _document(path)
    cases: list[ListedCase] = []
    for number, entry in enumerate(entries if isinstance(entries, list) else [entries], 1):
        place = f"{path}: case {number}"
        try:
            cases += _cases(_object(entry, _CASE_KEYS, "a case"), path, place, number, seed)
        except UsageError as error:
            raise UsageError(f"{place}: {error}") from None
        if len(cases) > MAX_CASES:
            raise UsageError(f"{path}: holds more than {MAX_CASES:,} cases. Split it.")
    if not cases:
        raise UsageError(f"{path}: holds no case.")
    return cases


def read_threshold(value: Any) -> tuple[float, float]:
    try:
        pair = read_literal(value) if isinstance(value, str) else value
    except LiteralError:
        pair = None
    if not (isinstance(pair, list) and len(pair) == 2 and all(is_number(each) and 0 <= each <= 1 for each in pair)):
        raise UsageError(f"the error threshold is {value!r:.80}. Give two numbers from 0 to 1, such as [0.01, 0.05].")
    return pair[0], pair[1]


def _document(path: Path) -> Any:
    def without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        found: dict[str, Any] = {}
        for key, value in pairs:
            if found.setdefault(key, value) != value:
                raise UsageError(f"{path}: an object has two values for '{key}'. Remove one.")
        return found

    text = without_comments(read_text(path))
    try:
        return json.loads(text, object_pairs_hook=without_repeats)
    except json.JSONDecodeError as error:
        raise UsageError(f"{path}:{error.lineno}: is not JSON: {error.msg} (column {error.colno}).") from None
    except (RecursionError, ValueError):
        raise UsageError(f"{path}: is nested too deeply, or holds too long a number.") from None


def _object(value: Any, known: Sequence[str], what: str) -> dict[str, Any]:
    """A misspelt key would silently drop a reference or a threshold, so one that is near a known key is refused."""
    if not isinstance(value, dict):
        raise UsageError(f"{what} must be an object, with the keys {', '.join(known[:4])} and so on.")
    entry = {key.strip().lower(): each for key, each in value.items() if each is not None}
    for key in entry:
        if key not in known and (hint := did_you_mean(key[:80], set(known) - set(entry))):
            raise UsageError(f"{what} has the unknown key '{key}'.{hint}")
    return entry


def _cases(entry: dict[str, Any], path: Path, place: str, number: int, seed: int) -> list[ListedCase]:
    for key in ("op", "output_desc"):
        if not entry.get(key):
            raise UsageError(f"has no '{key}'.")
    expect = str(entry.get("expect", "success")).strip().lower()
    if expect not in ("success", "failed"):
        raise UsageError(f"'expect' is '{expect}'. Write success or failed.")
    name = str(entry.get("case_name") or f"case {number}").strip()
    threshold = read_threshold(entry["error_threshold"]) if "error_threshold" in entry else None
    common = ListedCase(name, place, str(entry["op"]).strip(), (), (), threshold=threshold, is_msopst=True, family=name)
    common = replace(
        common, expectation=str(entry.get("calc_expect_func_file", "")).strip(), expects_failure=expect == "failed"
    )
    cases = []
    for each in _fuzzed(entry, path, seed):
        inputs, outputs = (
            [_object(d, _TENSOR_KEYS, f"an entry of {side}") for d in as_list(each.get(side))] for side in SIDES
        )
        attributes = dict(map(_attribute, as_list(each.get("attr"))))
        for tensors in _variants([*inputs, *outputs], path):
            cases.append(
                replace(common, inputs=tensors[: len(inputs)], outputs=tensors[len(inputs) :], attributes=attributes)
            )
    return cases if len(cases) == 1 else [replace(case, name=f"{name}_{n:03}") for n, case in enumerate(cases, 1)]


def _rows(value: Any) -> list[Any]:
    """One list of numbers, or several."""
    return value if isinstance(value, list) and value and all(isinstance(each, list) for each in value) else [value]


def _attribute(value: Any) -> tuple[str, Any]:
    entry = _object(value, ("name", "type", "value"), "an entry of attr")
    if "name" not in entry or "value" not in entry:
        raise UsageError("an entry of attr needs a name and a value.")
    return str(entry["name"]).strip(), entry["value"]


def _variants(descriptions: Sequence[Mapping[str, Any]], path: Path) -> Iterator[list[list[ListedTensor]]]:
    """Every combination of type, format, shape, distribution and range. Tensors step through their lists together."""
    options = {
        "type": [as_list(each.get("type")) for each in descriptions],
        "format": [as_list(each.get("format")) or ["ND"] for each in descriptions],
        "shape": [_rows(each.get("typical_shape", each.get("shape"))) for each in descriptions],
        "data_distribute": [as_list(each.get("data_distribute")) or ["uniform"] for each in descriptions],
        "value_range": [_rows(each.get("value_range", [0.1, 1.0])) for each in descriptions],
    }
    counts = {key: max(map(len, lists)) for key, lists in options.items()}
    for key, lists in options.items():
        if not all(len(each) in (1, counts[key]) for each in lists) or not counts[key]:
            raise UsageError(f"every tensor needs one '{key}', or as many as the others have.")
    # As in a definition, lists of formats and types of one length are its columns.
    paired = counts["format"] == counts["type"]
    ranges = [range(1 if key == "format" and paired else count) for key, count in counts.items()]
    if math.prod(map(len, ranges)) > MAX_VARIANTS:
        raise UsageError(f"its lists make more than {MAX_VARIANTS:,} combinations. Split it.")
    seen = set()
    for indices in itertools.product(*ranges):
        at = {**dict(zip(options, indices, strict=True)), **({"format": indices[0]} if paired else {})}
        chosen = [
            {**each, **{key: options[key][tensor][index % len(options[key][tensor])] for key, index in at.items()}}
            for tensor, each in enumerate(descriptions)
        ]
        if (identity := repr([[each[key] for key in options] for each in chosen])) not in seen:
            seen.add(identity)
            yield [_tensor(each, at["shape"], path) for each in chosen]


def _tensor(chosen: Mapping[str, Any], shape_index: int, path: Path) -> list[ListedTensor]:
    if str(chosen["type"]).upper() == "UNDEFINED" or str(chosen["format"]).upper() in ("UNDEFINED", "RESERVED"):
        return []
    name, value, bounds = str(chosen.get("name", "")).strip(), chosen.get("value"), chosen["value_range"]
    if "fuzz" in [each for each in chosen.values() if isinstance(each, str)]:
        raise UsageError(f"'{name}' has a value of \"fuzz\" that no fuzz_impl function filled in.")
    if isinstance(chosen["shape"], list) and any(each in (-1, -2) for each in chosen["shape"]):
        raise UsageError(f"'{name}' has the dynamic shape {chosen['shape']}. Add the typical_shape to test with.")
    shape = None if chosen["shape"] is None else read_shape(chosen["shape"])
    originals = _rows(chosen.get("ori_shape"))
    original = originals[shape_index % len(originals)]
    distribution = str(chosen["data_distribute"]).strip().lower()
    if distribution not in DISTRIBUTIONS:
        raise UsageError(f"unknown data_distribute '{distribution}'.{did_you_mean(distribution, DISTRIBUTIONS)}")
    if not (isinstance(bounds, list) and len(bounds) == 2 and all(map(is_number, bounds)) and bounds[0] <= bounds[1]):
        raise UsageError(f"the value_range of '{name}' is {bounds!r:.80}. Write [low, high].")
    tensor = ListedTensor(read_dtype(chosen["type"]), shape, read_format(chosen["format"]), name=name)
    tensor = replace(
        tensor, original_shape=None if original is None or -1 in as_list(original) else read_shape(original)
    )
    if isinstance(value, str):
        return [replace(tensor, data_file=path.parent / value.replace("\\", "/"))]
    return [replace(tensor, values=Values(bounds[0], bounds[1], distribution, exact=value))]


def _fuzzed(entry: dict[str, Any], path: Path, seed: int) -> Iterator[dict[str, Any]]:
    """The entry itself; or, if it names a fuzz function, a copy for each call of that."""
    if "fuzz_impl" not in entry:
        yield entry
        return
    file, _, name = str(entry["fuzz_impl"]).partition(":")
    count = entry.get("fuzz_case_num")
    if not (isinstance(count, int) and 1 <= count <= MAX_VARIANTS):
        raise UsageError(f"fuzz_impl needs a fuzz_case_num from 1 to {MAX_VARIANTS}.")
    function = function_in(load_module(path.parent / file), name or "fuzz_branch", file)
    # Such functions draw from the global generators.
    random.seed(seed)
    np.random.seed(seed % 2**32)
    for _ in range(count):
        try:
            drawn = function()
            filled = {
                key: [_filled(each, drawn.get(key, {})) for each in as_list(entry.get(key))] for key in (*SIDES, "attr")
            }
        except Exception as error:
            raise UsageError(f"its fuzz function {entry['fuzz_impl']} failed: {error!r}.") from None
        yield {**entry, **filled}


def _filled(description: Mapping[str, Any], drawn: Mapping[str, Any]) -> dict[str, Any]:
    given = drawn.get(description.get("name", ""), {})
    return {**description, **{key: np.asarray(value).tolist() for key, value in given.items()}}
