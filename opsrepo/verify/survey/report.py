"""A survey's totals and ranked causes, as text, JSON, JUnit and HTML."""

from collections import Counter
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from opsrepo.codegen.render import render
from opsrepo.model.version import VERSION
from opsrepo.verify.reports import junit
from opsrepo.verify.shard import Shard
from opsrepo.verify.survey.verdict import OUTCOMES, STAGES, Outcome, Verdict

SURVEY_FORMAT = 1
_NAMES_SHOWN = 6
_TEMPLATES = Path(__file__).parent / "templates"


@dataclass
class Survey:
    soc: str
    mode: str
    selected: int | None = None
    """None until the operators are known."""
    verdicts: list[Verdict] = field(default_factory=list)
    shard: Shard | None = None
    narrowed: bool = False
    """By --changed, which may leave nothing that applies."""
    lacks_verdicts: bool = False
    """It was merged from a shard that ended early, whose report does not say how many operators it had."""

    @property
    def started(self) -> bool:
        return self.selected is not None

    @property
    def complete(self) -> bool:
        return len(self.verdicts) == self.selected and not self.lacks_verdicts

    @property
    def vacuous(self) -> bool:
        return self.complete and not self.narrowed and self.outcomes["skipped"] == self.selected

    @property
    def passed(self) -> bool:
        return self.complete and not self.vacuous and not any(verdict.failed for verdict in self.verdicts)

    @property
    def in_order(self) -> list[Verdict]:
        return sorted(self.verdicts, key=lambda verdict: verdict.folder)

    @property
    def stages(self) -> dict[str, int]:
        return {stage: sum(verdict.reached(stage) for verdict in self.verdicts) for stage in STAGES}

    @property
    def outcomes(self) -> dict[Outcome, int]:
        count = Counter(verdict.outcome for verdict in self.verdicts)
        return {outcome: count[outcome] for outcome in OUTCOMES}

    @property
    def values(self) -> dict[str, int]:
        """Operators with findings count here too, though they stop short of the stage "compared"."""
        compared = [verdict.values for verdict in self.verdicts if verdict.values]
        return {
            "compared": len(compared),
            "agree": sum(not each.wrong for each in compared),
            "differ": sum(bool(each.wrong) for each in compared),
            "uniform_inputs": sum(each.uniform_inputs for each in compared),
        }

    @property
    def causes(self) -> list[tuple[Outcome, str, list[str]]]:
        """Each with the operators that it blocks. Those that block most come first."""
        blocked: dict[tuple[Outcome, str], list[str]] = {}
        for verdict in self.in_order:
            if verdict.cause and verdict.outcome != "skipped":
                blocked.setdefault((verdict.outcome, verdict.cause.summary), []).append(verdict.name)
        return sorted(((*cause, names) for cause, names in blocked.items()), key=lambda row: (-len(row[2]), row[:2]))

    @property
    def skipped(self) -> Counter[str]:
        """By reason."""
        return Counter(each.cause.summary for each in self.verdicts if each.cause and each.outcome == "skipped")

    def to_json(self) -> dict[str, Any]:
        return {
            "format": SURVEY_FORMAT,
            "opsrepo": VERSION,
            "soc": self.soc,
            "mode": self.mode,
            "complete": self.complete,
            "passed": self.passed,
            "stages": self.stages,
            "outcomes": self.outcomes,
            "values": self.values,
            "causes": [
                {"outcome": outcome, "summary": summary, "count": len(names), "operators": names}
                for outcome, summary, names in self.causes
            ],
            "operators": [verdict.to_json() for verdict in self.in_order],
            **({"shard": asdict(self.shard)} if self.shard else {}),
        }

    def to_junit(self) -> str:
        cases = [
            junit.JunitCase(each.folder, _junit_outcome(each), f"{each.outcome}: {headline(each)}", detail(each))
            for each in self.in_order
        ]
        if not self.started:
            cases.append(junit.JunitCase("survey", "error", "it ended before it had chosen its operators"))
        elif not self.complete:
            cases.append(junit.JunitCase("survey", "error", "it ended before every operator had a verdict"))
        elif self.vacuous:
            cases.append(junit.JunitCase("survey", "error", "every operator was skipped"))
        return junit.junit_xml({f"survey.{self.soc}": cases})

    def to_html(self) -> str:
        return render("survey.html.j2", _TEMPLATES, survey=self, headline=headline, detail=detail)

    def to_text(self) -> str:
        lines = ["Causes, by the operators that they block:"] if self.causes else []
        for outcome, summary, names in self.causes:
            more = ", ..." if len(names) > _NAMES_SHOWN else ""
            lines.append(f"{len(names):>5}  {outcome:<16}  {summary}: {', '.join(names[:_NAMES_SHOWN])}{more}")
        lines += [f"Skipped {count}: {reason}" for reason, count in self.skipped.most_common()]
        values = self.values
        return "\n".join(
            [
                *lines,
                f"Stages on {self.soc}: " + ", ".join(f"{count} {stage}" for stage, count in self.stages.items()),
                f"Values: {values['agree']} agree with a reference, {values['differ']} differ",
                "Outcomes: " + ", ".join(f"{count} {outcome}" for outcome, count in self.outcomes.items() if count),
            ]
        )


def headline(verdict: Verdict) -> str:
    cause = verdict.cause
    parts = [cause.summary + (f" at {cause.place}" if cause.line else "")] if cause else []
    parts += [str(verdict.values)] if verdict.values else []
    parts += [f"judged by its {verdict.fallback}"] if verdict.fallback else []
    return "; ".join(parts)


def detail(verdict: Verdict) -> str:
    """The first cause in full, then the other findings."""
    cause = verdict.cause
    others = [
        str(each) for each in verdict.findings if not (cause and (each.file, each.line) == (cause.file, cause.line))
    ]
    others += (
        [f"Not compared: {verdict.not_compared}"] if verdict.not_compared and verdict.outcome != "not compared" else []
    )
    if cause and verdict.mismatch and verdict.mismatch != cause.message:
        others.append(verdict.mismatch)
    if cause is None or not cause.message:
        return "\n".join(others)
    return "\n".join([f"{cause.file}: {cause.message}" if cause.file and not cause.line else cause.message, *others])


def _junit_outcome(verdict: Verdict) -> junit.Outcome:
    if verdict.failed:
        return "failure" if verdict.outcome == "operator's fault" else "error"
    return "passed" if verdict.outcome == "passed" else "skipped"
