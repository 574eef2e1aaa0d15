"""Findings for machines: opsrepo's own JSON, and SARIF for code-scanning services."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any
from urllib.parse import quote

from opsrepo.model.finding import Finding
from opsrepo.model.version import VERSION
from opsrepo.verify.example import ExampleRun

RUN_REPORT_FORMAT = 1


def run_report(runs: Mapping[Path, ExampleRun], op_types: list[str], error: str | None = None) -> dict[str, Any]:
    """`error` is why the examples could not be run."""
    examples = [
        {
            "source": str(source),
            "passed": run.problem(op_types) is None,
            "problem": run.problem(op_types),
            "exit_status": run.exit_status,
            "launches": [asdict(launch) for launch in run.journal.launches],
            "built_ins": [asdict(record) for record in run.journal.built_ins],
        }
        for source, run in runs.items()
    ]
    return {
        "format": RUN_REPORT_FORMAT,
        "passed": error is None and bool(examples) and all(example["passed"] for example in examples),
        "error": error,
        "examples": examples,
        "findings": [asdict(finding) for finding in findings_of(runs.values())],
    }


def findings_of(runs: Iterable[ExampleRun]) -> list[Finding]:
    return list(dict.fromkeys(finding for run in runs for finding in run.journal.findings))


def sarif(findings: Iterable[Finding], root: Path, complete: bool = True) -> dict[str, Any]:
    """SARIF 2.1.0. Files inside `root` are named relative to it, as code scanning wants."""
    results = [
        {
            "ruleId": finding.kind,
            "level": finding.severity,
            "message": {"text": "\n".join([finding.message, *finding.details])},
            "locations": [
                {
                    "physicalLocation": {
                        "artifactLocation": _artifact(root / finding.file, root),
                        "region": {"startLine": max(finding.line, 1)},
                    }
                }
            ],
        }
        for finding in findings
    ]
    rules = [{"id": kind} for kind in sorted({str(result["ruleId"]) for result in results})]
    run = {
        "tool": {"driver": {"name": "opsrepo", "version": VERSION, "rules": rules}},
        "invocations": [{"executionSuccessful": complete}],
        "originalUriBaseIds": {"SRCROOT": {"uri": f"{root.as_uri().rstrip('/')}/"}},
        "results": results,
    }
    return {"$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0", "runs": [run]}


def _artifact(path: Path, root: Path) -> dict[str, str]:
    if path.is_relative_to(root):
        return {"uri": quote(os.fsencode(path.relative_to(root))), "uriBaseId": "SRCROOT"}
    return {"uri": path.as_uri()}
