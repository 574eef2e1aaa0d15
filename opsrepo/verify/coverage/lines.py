"""The result of a measurement, and its forms for the terminal, JSON and lcov."""

import itertools
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any


@dataclass(frozen=True)
class FileCoverage:
    path: Path
    name: str
    """Relative to the repository."""
    text: Sequence[str]
    counts: Mapping[int, int]
    """By line, for those that have code."""

    @property
    def missed(self) -> list[int]:
        return sorted(line for line, count in self.counts.items() if not count)

    @property
    def ran(self) -> int:
        return len(self.counts) - len(self.missed)

    @property
    def missed_ranges(self) -> str:
        """A range passes over lines that have no code."""
        groups = itertools.groupby(sorted(self.counts), lambda line: self.counts[line] > 0)
        ranges = (list(lines) for ran, lines in groups if not ran)
        return ", ".join("-".join(map(str, dict.fromkeys((lines[0], lines[-1])))) for lines in ranges)


@dataclass(frozen=True)
class Coverage:
    files: Sequence[FileCoverage] = ()
    unmeasured: Sequence[str] = ()
    """Sources with functions of which the compiler made no code."""
    notes: Sequence[str] = ()

    @property
    def headline(self) -> str:
        ran, total = sum(each.ran for each in self.files), sum(len(each.counts) for each in self.files)
        # Rounded down, so that 100% leaves no line out.
        share = f"{ran:,} of {total:,} lines ran ({100 * ran // total}%)" if total else "no line was measured"
        lacking = len(self.unmeasured)
        return share + f", and none of {lacking} more file{'s' * (lacking != 1)}" * bool(lacking)

    def text_lines(self) -> Iterator[str]:
        yield f"coverage: {self.headline}"
        for each in self.files:
            missed = f"; never ran: {each.missed_ranges}" * bool(each.missed)
            yield f"  {each.name}: {each.ran} of {len(each.counts)}{missed}"
        yield from (f"  {remark}" for remark in self.remarks())

    def remarks(self) -> Iterator[str]:
        yield from (f"{name}: never ran, and is not counted: no code was compiled from it" for name in self.unmeasured)
        yield from self.notes

    def to_json(self) -> dict[str, Any]:
        files = [{"file": each.name, "lines": len(each.counts), "never_ran": each.missed} for each in self.files]
        return {"files": files, "not_compiled": list(self.unmeasured)}

    def lcov_text(self) -> str:
        def record(file: FileCoverage) -> Iterator[str]:
            yield from ("TN:", f"SF:{file.path}")
            yield from (f"DA:{line},{count}" for line, count in sorted(file.counts.items()))
            yield from (f"LF:{len(file.counts)}", f"LH:{file.ran}", "end_of_record")

        return "".join(f"{line}\n" for file in self.files for line in record(file))
