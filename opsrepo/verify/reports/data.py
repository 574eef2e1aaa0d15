"""Reports for programs: JSON, and JUnit XML."""

import json
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from opsrepo.shapes.writing import value_text
from opsrepo.verify.cases.result import CaseResult, Status
from opsrepo.verify.reports.junit import JunitCase, Outcome, junit_xml
from opsrepo.verify.reports.report import Report, Verdict, exit_status
from opsrepo.verify.reports.text import case_lines
from opsrepo.verify.shard import Shard

REPORT_FORMAT = 1

_OUTCOMES: dict[Status, Outcome] = {
    Status.PASSED: "passed",
    Status.NOT_COMPARED: "passed",
    Status.FAILED: "failure",
    Status.REFERENCE_FAULT: "error",
}


def json_text(reports: Sequence[Report], shard: Shard | None = None) -> str:
    document = {"format": REPORT_FORMAT, "passed": exit_status(reports) == 0, "reports": list(map(_report, reports))}
    return json.dumps({**document, **({"shard": asdict(shard)} if shard else {})}, indent=1, allow_nan=False) + "\n"


def _report(report: Report) -> dict[str, Any]:
    featured, keys = report.featured, report.keys
    return {
        "operator": report.operator,
        "soc": report.soc,
        "subject": report.subject,
        "verdict": report.verdict.value,
        "reference": report.reference,
        "counts": {status.value: count for status, count in report.counts.items()},
        "keys": keys and {"reached": keys.reached, "never_reached": list(keys.missed)},
        "graph": report.graph or None,
        "notes": report.all_notes,
        "assumed": report.assumed.partition("\n")[2] or None,
        "caveats": report.caveats,
        "warnings": [asdict(finding) for finding in report.warnings],
        **({"coverage": report.coverage.to_json()} if report.coverage else {}),
        "failure": _case(featured) if featured and featured.status != Status.PASSED else None,
        "cases": list(map(_case, report.results)),
    }


def _case(result: CaseResult) -> dict[str, Any]:
    call, tiling = result.call, result.tiling
    tensors = {
        side: call and [[{"dtype": s.dtype.name, "shape": s.shape} for s in each] for each in getattr(call, side)]
        for side in ("inputs", "outputs")
    }
    return {
        "name": result.name,
        "status": result.status.value,
        "message": result.message,
        "reason": result.reason,
        **tensors,
        "attributes": call and [value_text(value) for value in call.attributes],
        "launched": result.launched,
        "key": tiling and tiling.key,
        "block_dim": tiling and tiling.block_dim,
        "findings": [asdict(finding) for finding in result.findings],
        "comparisons": [
            {"output": c.output, "elements": c.total, "wrong": c.wrong, "largest_error": c.largest_error}
            for c in result.comparisons
        ],
        "replay": result.replay or None,
        **({"borrowed": True} if result.borrowed else {}),
    }


def junit_text(reports: Sequence[Report]) -> str:
    return junit_xml({f"{report.operator} ({report.subject})": _junit_cases(report) for report in reports})


def _junit_cases(report: Report) -> list[JunitCase]:
    def case(result: CaseResult) -> JunitCase:
        outcome = _OUTCOMES.get(result.status, "skipped")
        lines = [*case_lines(result), f"replay: {result.replay}"] if result.replay else []
        message = f"{result.status.value}: {result.message}" if outcome == "skipped" else result.message
        return JunitCase(result.name, outcome, message, "\n".join(lines), result.seconds)

    # A suite of nothing but skipped cases would show as green.
    nothing = [JunitCase("a kernel ran", "failure", report.headline)] * (report.verdict == Verdict.NO_EVIDENCE)
    return [*map(case, report.results), *nothing]
