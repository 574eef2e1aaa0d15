"""--cov and --lcov, for the commands that measure which lines ran."""

import argparse
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from opsrepo.cli.options import build_compiler, open_repository, wants_coverage
from opsrepo.cli.report_files import ReportFiles

if TYPE_CHECKING:
    from opsrepo.verify.coverage.lines import Coverage
    from opsrepo.verify.coverage.measurement import Measurement

_DEFAULT_FILE = Path("build", "coverage.info")


def add_coverage_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("coverage")
    group.add_argument("--cov", action="store_true", help="list the operator's lines that never ran")
    group.add_argument(
        "--lcov", type=Path, metavar="FILE", help=f"--cov, with its lcov file here and not in {_DEFAULT_FILE}"
    )


@contextmanager
def measuring(options: argparse.Namespace, files: ReportFiles) -> Iterator["Measurement | None"]:
    """None without --cov. A run that stops leaves no earlier run's lcov file."""
    if not wants_coverage(options):
        yield None
        return
    from opsrepo.toolchain.coverage import CoverageCompiler
    from opsrepo.verify.coverage.measurement import Measurement

    files.default("lcov", open_repository(options).root / _DEFAULT_FILE)
    files.clear("lcov")
    compiler = build_compiler(options)
    assert isinstance(compiler, CoverageCompiler)
    with tempfile.TemporaryDirectory(prefix="opsrepo-counts-") as folder:
        yield Measurement(Path(folder), compiler)


def with_lcov(coverage: "Coverage", files: ReportFiles) -> "Coverage":
    """Writes the file, and adds a note of where it is."""
    from dataclasses import replace

    files.write("lcov", coverage.lcov_text())
    return replace(coverage, notes=[*coverage.notes, f"lcov: {files.place('lcov')}"])
