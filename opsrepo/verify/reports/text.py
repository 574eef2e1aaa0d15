"""A report for the terminal."""

from collections import Counter
from collections.abc import Iterator, Sequence

from opsrepo.verify.cases.result import CaseResult, Status
from opsrepo.verify.reports.report import Report

_LISTED = 4
_LISTED_KEYS = 12
_PRINTED_LINES = 10


def report_text(report: Report) -> str:
    sections = (
        [f"{report.operator} on an emulated {report.soc}, {report.subject}; reference: {report.reference or 'none'}"],
        _table(summary_rows(report)) if report.results else [],
        list(remarks(report)),
        list(report.coverage.text_lines()) if report.coverage else [],
        [str(finding) for finding in report.warnings[: 2 * _LISTED]],
        list(unvalidated_lines(report)),
        list(_featured(report)),
        [report.headline],
    )
    return "\n\n".join("\n".join(section) for section in sections if section)


def summary_rows(report: Report) -> list[list[str]]:
    """With a heading. Outcomes that no case had get no column."""
    counts = report.counts
    shown = [status for status in Status if counts[status] or status == Status.FAILED]
    rows = [["dtypes", "cases", *(status.value for status in shown), "keys", "blocks", "largest"]]
    for group, results in report.groups().items():
        tally, ran = Counter(result.status for result in results), [each for each in results if each.launched]
        keys = sorted({each.tiling.key for each in ran if each.tiling})
        blocks = sorted({each.tiling.block_dim for each in ran if each.tiling})
        sizes = [spec.size for each in ran if each.call for s in (*each.call.inputs, *each.call.outputs) for spec in s]
        rows.append(
            [
                group or "-",
                str(len(results)),
                *(str(tally[status]) for status in shown),
                (",".join(map(str, keys)) if len(keys) <= _LISTED else f"{len(keys)} keys") or "-",
                "-".join(map(str, dict.fromkeys(blocks[:1] + blocks[-1:]))) or "-",
                f"{max(sizes):,}" if sizes else "-",
            ]
        )
    return rows


def remarks(report: Report) -> Iterator[str]:
    if keys := report.keys:
        missed = [*keys.missed.values()]
        missed[_LISTED_KEYS:] = [f"and {len(missed) - _LISTED_KEYS} more"] * (len(missed) > _LISTED_KEYS)
        total = len(keys.reached) + len(keys.missed)
        yield f"tiling keys: {len(keys.reached)} of {total} reached" + (
            f"; never reached: {', '.join(missed)}" * bool(missed)
        )
    if report.graph:
        yield f"graph mode: {report.graph}"
    for status in (Status.REFUSED, Status.TOO_LARGE, Status.SKIPPED):
        yield from _examples(status.value, [result for result in report.results if result.status == status])
    idle = [group for group, results in report.groups().items() if group and not any(r.launched for r in results)]
    if idle and any(result.launched for result in report.results):
        yield f"note: no kernel ran for {'; '.join(idle)}"
    yield from (
        f"note: {result.name}: {result.message}"
        for result in report.results
        if result.status == Status.PASSED and result.message
    )
    yield from (f"note: {note}" for note in report.all_notes)
    if report.assumed:
        yield report.assumed


def unvalidated_lines(report: Report) -> Iterator[str]:
    """One case for each cause."""
    alike: dict[object, list[CaseResult]] = {}
    for result in (each for each in report.results if each.status == Status.UNVALIDATED):
        alike.setdefault((result.reason, result.cause), []).append(result)
    if alike:
        yield "unvalidated input, which may be illegal. If it is, make tiling refuse it; if not, these are bugs:"
    for first, *more in list(alike.values())[:_LISTED]:
        yield f"  {first.name}{f' and {len(more)} more' if more else ''} ({first.reason}): {first.message}"
        yield from (f"    {line}" for line in (*first.arguments, f"to repeat it: {first.replay}"))
    if len(alike) > _LISTED:
        yield f"  and others, for {len(alike) - _LISTED} more reasons"


def case_lines(result: CaseResult) -> Iterator[str]:
    """Everything about one case, but its replay."""
    errors = [finding for finding in result.findings if finding.severity == "error"]
    yield from map(str, errors[:_LISTED]) if errors else [result.message]
    yield from result.details
    yield from result.arguments
    if result.tiling:
        blocks = f"{result.tiling.block_dim} block{'s' * (result.tiling.block_dim != 1)}"
        yield f"tiling: key {result.tiling.key}, {blocks}" + (
            f", {result.tiling_fields}" if result.tiling_fields else ""
        )
    yield from (f"printed: {line}" for line in result.printed.splitlines()[-_PRINTED_LINES:])


def _featured(report: Report) -> Iterator[str]:
    result = report.featured
    if result is None or result.status == Status.PASSED:
        return
    yield f"{result.status.value}: {result.name}" + (f" ({result.reason})" if result.reason else "")
    yield from case_lines(result)
    if result.replay:
        yield f"replay: {result.replay}"
    others = [each for each in report.results if each.status == result.status and each.name != result.name]
    if others:
        yield ""
        yield from _examples("also failed" if result.status == Status.FAILED else "also", others)


def _examples(label: str, results: Sequence[CaseResult]) -> Iterator[str]:
    """One line for each distinct reason."""
    alike: dict[object, list[CaseResult]] = {}
    for result in results:
        wording = "".join(letter for letter in result.message if letter.isalpha())[:60]
        alike.setdefault(result.cause if result.status == Status.FAILED else wording, []).append(result)
    for first, *more in list(alike.values())[:_LISTED]:
        yield f"{label}: {first.name}{f' and {len(more)} more' if more else ''}: {first.message}"
    if len(alike) > _LISTED:
        yield f"{label}: and others, for {len(alike) - _LISTED} more reasons"


def _table(rows: list[list[str]]) -> list[str]:
    first, *widths = (max(map(len, column)) for column in zip(*rows, strict=True))
    return [
        "  ".join([row[0].ljust(first), *(cell.rjust(width) for cell, width in zip(row[1:], widths, strict=True))])
        for row in [[cell.upper() for cell in rows[0]], *rows[1:]]
    ]
