"""Joins the JSON reports of a run's shards into the report of the whole run."""

import json
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from opsrepo.files import read_text
from opsrepo.model.errors import UsageError
from opsrepo.verify.reports.data import REPORT_FORMAT
from opsrepo.verify.reports.report import Verdict as CaseVerdict
from opsrepo.verify.shard import Shard
from opsrepo.verify.survey.report import SURVEY_FORMAT, Survey
from opsrepo.verify.survey.verdict import Verdict

MAX_REPORT_BYTES = 256 * 1024 * 1024
Document = dict[str, Any]

_WORST_FIRST = (
    CaseVerdict.FAILED,
    CaseVerdict.REFERENCE_FAULT,
    CaseVerdict.NO_EVIDENCE,
    CaseVerdict.NOT_COMPARED,
    CaseVerdict.PASSED,
    CaseVerdict.TILING_ONLY,
)


@contextmanager
def understood(*paths: Path) -> Iterator[None]:
    """A field that is missing or of the wrong type shows wherever it is used."""
    try:
        yield
    except (ValueError, TypeError, LookupError, AttributeError, RecursionError) as error:
        raise UsageError(
            f"{' or '.join(map(str, paths))}: is not a whole report of check, st or survey "
            f"({type(error).__name__}: {error}). Run that shard again with --json."
        ) from None


def read_shards(paths: Sequence[Path]) -> list[Document]:
    """Every shard of one run, in order. With one missing, a pass would be false."""
    found: dict[int, tuple[Path, Shard, Document]] = {}
    for path in dict.fromkeys(paths):
        with understood(path):
            document = json.loads(read_text(path, MAX_REPORT_BYTES))
            if document["format"] > (SURVEY_FORMAT if is_survey(document) else REPORT_FORMAT):
                raise UsageError(f"{path}: a newer opsrepo wrote it. Upgrade this one.")
            if "shard" not in document:
                raise UsageError(f"{path}: is not a shard's report. Only runs with --shard I/N can be merged.")
            shard = Shard(**document["shard"])
            if not 1 <= shard.index <= shard.count:
                raise ValueError(f"there is no {shard}")
            for earlier, other, _ in found.values():
                if (other.count, other.work) != (shard.count, shard.work):
                    raise UsageError(
                        f"{earlier} and {path} are shards of different runs. Give every shard the same sources and "
                        "the same options."
                    )
            if shard.index in found:
                raise UsageError(f"{found[shard.index][0]} and {path} are both {shard}. Pass only one of them.")
            found[shard.index] = path, shard, document
    if len(found) < shard.count:
        missing = next(index for index in range(1, len(found) + 2) if index not in found)
        raise UsageError(f"{Shard(missing, shard.count)} is missing: {len(found)} of {shard.count} reports were given.")
    return [found[index][2] for index in sorted(found)]


def is_survey(document: Document) -> bool:
    return "operators" in document


def merged_survey(shards: Sequence[Document]) -> Survey:
    verdicts: dict[str, Verdict] = {}
    for verdict in (Verdict.from_json(each) for shard in shards for each in shard["operators"]):
        # A shard that had nothing to survey took another's operator.
        if verdict.failed or verdict.folder not in verdicts:
            verdicts[verdict.folder] = verdict
    lacking = not all(shard["complete"] for shard in shards)
    return Survey(shards[0]["soc"], shards[0]["mode"], len(verdicts), [*verdicts.values()], lacks_verdicts=lacking)


def merged_cases(shards: Sequence[Document]) -> Document:
    parts: dict[tuple[str, str], list[Document]] = {}
    for report in (report for shard in shards for report in shard["reports"]):
        parts.setdefault((report["operator"], report["subject"]), []).append(report)
    reports = list(map(_merged_report, parts.values()))
    return {"format": REPORT_FORMAT, "passed": all(shard["passed"] is True for shard in shards), "reports": reports}


def _merged_report(parts: Sequence[Mapping[str, Any]]) -> Document:
    worst = min(parts, key=lambda part: _WORST_FIRST.index(CaseVerdict(part["verdict"])))
    cases = [case for part in parts for case in part["cases"] if not case.get("borrowed")]
    coverage = [part["keys"] for part in parts if part["keys"]]
    reached = {key for each in coverage for key in each["reached"]}
    missed = {key for each in coverage for key in each["never_reached"]} - reached
    return {
        # One shard's coverage is not the run's.
        **{key: value for key, value in worst.items() if key != "coverage"},
        "counts": dict(Counter(case["status"] for case in cases)),
        "keys": {"reached": sorted(reached), "never_reached": sorted(missed)} if coverage else None,
        "graph": "; ".join(part["graph"] for part in parts if part["graph"]) or None,
        "notes": list(dict.fromkeys(note for part in parts for note in part["notes"])),
        "cases": cases,
    }


def cases_text(document: Document) -> str:
    lines = []
    for report in document["reports"]:
        counts = ", ".join(f"{count} {status}" for status, count in report["counts"].items())
        lines.append(f"{report['operator']} ({report['subject']}): {report['verdict']}: {counts}")
        if report["keys"] and report["keys"]["never_reached"]:
            lines.append(f"    tiling keys never reached: {', '.join(map(str, report['keys']['never_reached']))}")
        if failure := report["failure"]:
            lines.append(f"    {failure['name']}: {failure['message']}")
            lines += [f"replay: {failure['replay']}"] if failure["replay"] else []
    return "\n".join([*lines, "PASSED" if document["passed"] else "FAILED"])
