"""Unit test results as text in GoogleTest's manner, as JSON, as JUnit XML and as a web page."""

import textwrap
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from typing import Any

from opsrepo.codegen.render import render
from opsrepo.verify.coverage.lines import Coverage
from opsrepo.verify.reports.junit import JunitCase, Outcome, junit_xml
from opsrepo.verify.unit.results import CaseResult, ProgramResult

FORMAT = 1
_OUTPUT_LINES = 30
_LABELS = {"passed": "[       OK ]", "failed": "[  FAILED  ]", "skipped": "[  SKIPPED ]"}
_JUNIT_OUTCOMES: dict[str, Outcome] = {"passed": "passed", "failed": "failure", "skipped": "skipped"}


def program_lines(result: ProgramResult, verbose: bool) -> Iterator[str]:
    """What several cases share, such as a compiler's message, is said once."""
    if result.cases:
        yield f"[----------] {_count(len(result.cases), 'test')} from {result.operator}: {result.name}"
    said: set[str] = set()
    for case in result.cases:
        warnings = [str(finding) for finding in case.findings if finding.severity != "error"]
        printed = case.output.rstrip() if verbose else _tail(case.output) if case.problems else ""
        for text in (textwrap.indent(printed, "  | "), *warnings, *(problem.text for problem in case.problems)):
            if text and (text not in said or (case.problems and "\n" not in text)):
                said.add(text)
                yield text
        note = f": {case.skipped}" if case.outcome == "skipped" else f" ({case.seconds * 1000:.0f} ms)"
        yield f"{_LABELS[case.outcome]} {case.name}{note}"


def summary_lines(results: Sequence[ProgramResult]) -> Iterator[str]:
    cases = [(result, case) for result in results for case in result.cases]
    total = Counter(case.outcome for _, case in cases)
    kinds = Counter(result.kind for result, _ in cases)
    passed = Counter(result.kind for result, case in cases if case.outcome == "passed")
    shares = ", ".join(f"{kind}: {passed[kind]} of {count} passed" for kind, count in sorted(kinds.items()))
    yield f"[==========] {_count(len(cases), 'test')}. {shares}."
    yield f"[  PASSED  ] {_count(total['passed'], 'test')}."
    for outcome in ("skipped", "failed"):
        if chosen := [(result, case) for result, case in cases if case.outcome == outcome]:
            yield f"{_LABELS[outcome]} {_count(len(chosen), 'test')}, listed below:"
            for result, case in chosen:
                causes = dict.fromkeys(problem.cause for problem in case.problems)
                yield f"{_LABELS[outcome]} {case.name} ({', '.join([result.operator, *causes])})"
    if passed["op_api"]:
        yield "The op_api cases check arguments and control flow. As in CANN's build, they run no kernel."


def json_report(
    results: Sequence[ProgramResult], soc: str, error: str | None, coverage: Coverage | None = None
) -> dict[str, Any]:
    cases = [
        {"operator": result.operator, "kind": result.kind, "program": result.name, "outcome": case.outcome}
        | asdict(case)
        for result in results
        for case in result.cases
    ]
    return {
        "format": FORMAT,
        "soc": soc,
        "passed": _is_pass(results, error),
        "error": error,
        "cases": cases,
        **({"coverage": coverage.to_json()} if coverage else {}),
    }


def html_report(results: Sequence[ProgramResult], soc: str, error: str | None, coverage: Coverage | None) -> str:
    from opsrepo.verify.reports.html import TEMPLATES

    values = {
        "results": results,
        "soc": soc,
        "error": error,
        "coverage": coverage,
        "summary": [*summary_lines(results)],
    }
    return render("unit_tests.html.j2", TEMPLATES, passed=_is_pass(results, error), **values)


def _is_pass(results: Sequence[ProgramResult], error: str | None) -> bool:
    return error is None and (not results or all_passed(results))


def junit_report(results: Sequence[ProgramResult], error: str | None) -> str:
    suites = {f"{result.operator}/{result.name}": list(map(_junit_case, result.cases)) for result in results}
    return junit_xml(suites | ({"opsrepo": [JunitCase("ut", "error", error)]} if error else {}))


def all_passed(results: Sequence[ProgramResult]) -> bool:
    """Nothing failed, and something ran."""
    outcomes = {case.outcome for result in results for case in result.cases}
    return "passed" in outcomes and "failed" not in outcomes


def _junit_case(case: CaseResult) -> JunitCase:
    texts = [problem.text for problem in case.problems]
    message = texts[0].partition("\n")[0] if texts else case.skipped or ""
    text = "\n".join([*texts, _tail(case.output)]) if texts else ""
    return JunitCase(case.name, _JUNIT_OUTCOMES[case.outcome], message, text, case.seconds)


def _tail(output: str) -> str:
    return "\n".join(output.rstrip().splitlines()[-_OUTPUT_LINES:])


def _count(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"
