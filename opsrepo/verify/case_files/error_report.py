"""msopst's error reports: every element of a failed case that differs from the reference, as CSV."""

import csv
import io
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from opsrepo.files import write_file
from opsrepo.verify.cases.compare import WrongElements, element_text

FOLDER = "st_error_reports"
ROWS_IN_A_FILE = 50_000

_HEADER = ("Index", "ExpectOut", "RealOut", "FpDiff", "RateDiff", "Output")
_REPORT_NAME = re.compile(r".*_error_report\d*\.csv")


class ErrorReports:
    """Those of one run. An earlier run's are removed, or they would be taken for this one's."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.written: list[Path] = []
        for path in folder.glob("*.csv"):
            if _REPORT_NAME.fullmatch(path.name) and _is_ours(path):
                path.unlink()

    def write(self, case: str, outputs: Sequence[WrongElements]) -> None:
        total, rows = sum(each.indices.size for each in outputs), _rows(outputs)
        stem = re.sub(r"[^\w.-]", "_", case)[:50]
        while any(self.folder.glob(f"{stem}_error_report*.csv")):
            stem += "_"
        for number in range(-(-total // ROWS_IN_A_FILE)):
            text = io.StringIO()
            part = (row for _, row in zip(range(ROWS_IN_A_FILE), rows, strict=False))
            csv.writer(text, lineterminator="\n").writerows([_HEADER, *part])
            self.written.append(self.folder / f"{stem}_error_report{number if total > ROWS_IN_A_FILE else ''}.csv")
            write_file(self.written[-1], text.getvalue())


def _is_ours(path: Path) -> bool:
    with path.open("rb") as file:
        return file.readline(100).rstrip() == ",".join(_HEADER).encode()


def _rows(outputs: Sequence[WrongElements]) -> Iterator[tuple[str, ...]]:
    for each in outputs:
        with np.errstate(all="ignore"):
            sizes = (np.abs(values.astype(np.complex128)) for values in (each.actual, each.expected))
            rates = each.errors / np.maximum(*sizes)
        for at, index in enumerate(each.indices):
            expected, actual = (element_text(values[at : at + 1]) for values in (each.expected, each.actual))
            # msopst counts from 1.
            yield f"{index + 1:08}", expected, actual, f"{each.errors[at]:.7g}", f"{rates[at]:.7g}", each.output
