"""What run_example prints and writes about a run: the verdict, JSON, SARIF and a profile."""

import argparse
import sys
from contextlib import ExitStack
from pathlib import Path

from opsrepo.build.context import BuildContext
from opsrepo.cli.device_options import chosen_checks, reservations
from opsrepo.cli.report_files import ReportFiles
from opsrepo.model.errors import UsageError
from opsrepo.profiles.folder import present_profile as present_profile
from opsrepo.verify.example import ExampleRun
from opsrepo.verify.finding_reports import findings_of, run_report, sarif
from opsrepo.verify.profile.report import recording, require_replaceable


class ExampleOutput:
    """The reports are written even when the build fails, so that CI never reads an earlier run's."""

    def __init__(self, options: argparse.Namespace, context: BuildContext) -> None:
        self._files = ReportFiles(options)
        if options.noexec and any((options.json, options.sarif, options.profile, options.gdb)):
            raise UsageError("--noexec runs nothing, so it does not go with --json, --sarif, --profile or --gdb.")
        if options.profile:
            require_replaceable(options.profile)
        self._options = options
        self._context = context
        self._runs: dict[Path, ExampleRun] = {}
        self._op_types: list[str] = []
        self._exits = ExitStack()
        self._recording = self._exits.enter_context(recording()) if options.profile else None
        self.variables = self._recording.variables if self._recording else {}
        self.stream = sys.stderr if self._files.stream is sys.stderr else None
        """Where the example prints, if standard output is taken."""

    def judge(self, source: Path, run: ExampleRun, op_types: list[str]) -> bool:
        self._runs[source], self._op_types = run, op_types
        if problem := run.problem(op_types):
            print(f"FAILED {source.name}: {problem}.", file=sys.stderr)
            if run.journal.built_ins or run.journal.fallbacks:
                print(run.launches_text(), file=sys.stderr)
            return False
        count = len(run.journal.launches)
        launches = f"{count} launch{'es' if count > 1 else ''}"
        notes = reservations(self._options, run.journal.findings)
        print(f"PASSED {source.name}: {launches} on an emulated {self._context.soc}{notes}.", file=self.stream)
        others = [launch for launch in run.journal.launches if launch.op_type not in op_types]
        if others or run.journal.built_ins or run.journal.fallbacks:
            print(run.launches_text(), file=self.stream)
        return True

    def __enter__(self) -> "ExampleOutput":
        return self

    def __exit__(self, kind: object, error: BaseException | None, trace: object) -> None:
        self._exits.close()
        if self._options.json:
            reason = None if error is None else str(error) or "interrupted"
            report = run_report(self._runs, self._op_types, reason)
            self._files.write_json("json", {**report, "checks": chosen_checks(self._options)})
        if self._options.sarif:
            self._files.write_json("sarif", sarif(findings_of(self._runs.values()), self._context.root, error is None))
        if self._recording and self._recording.longest:
            print(present_profile(self._recording.longest, self._options.profile), file=self.stream)
