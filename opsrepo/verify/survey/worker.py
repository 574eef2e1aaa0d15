"""Examines one operator, in a process group of its own that the survey can end at any moment."""

import contextlib
import json
import os
import time
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from opsrepo.build.context import BuildContext
from opsrepo.build.engine.runner import BuildFailed
from opsrepo.build.runs.graph_examples import build_graph_examples
from opsrepo.build.runs.on_demand import OnDemand
from opsrepo.build.runs.program_environment import device_environment
from opsrepo.build.runs.working_tree import BuiltExamples, build_eager_examples, define
from opsrepo.checksummed import read_checksummed, write_checksummed
from opsrepo.files import decode_text, write_file
from opsrepo.fingerprints import digest_of, fingerprint, stamp
from opsrepo.model.definition import OperatorDefinition
from opsrepo.model.errors import OpsrepoError
from opsrepo.project.examples import Mode
from opsrepo.project.operator import Operator
from opsrepo.toolchain.parts import PACKAGE
from opsrepo.verify.example import run_example
from opsrepo.verify.survey import causes
from opsrepo.verify.survey.evidence import fallback_for, other_evidence
from opsrepo.verify.survey.job import LOG_FILE, VERDICT_FILE, Job
from opsrepo.verify.survey.verdict import Cause, Outcome, Stage, Verdict

_LOG_TAIL_BYTES = 4000
_EXAMPLE_SHARE = 0.8
"""Of the time that is left. The rest is for comparing what an example launched before it was stopped."""


class Examination:
    def __init__(self, job: Job, context: BuildContext) -> None:
        self._job = job
        self._deadline = time.monotonic() + job.seconds
        self._scratch = Path(job.scratch)
        self._context = context
        self._verdict = Verdict(job.name, job.folder)
        self._cut_short = False

    def run(self) -> None:
        try:
            self._verdict.cause = self._examine()
        except OpsrepoError as error:
            self._verdict.cause = causes.of_build(error, self._context.root)
        write_file(self._scratch / VERDICT_FILE, json.dumps([None, self._verdict.to_json()]))

    def _reach(self, stage: Stage, activity: str) -> None:
        """Leaves word of how far it got, in case it gets no further."""
        self._verdict.stage = stage
        write_file(self._scratch / VERDICT_FILE, json.dumps([activity, self._verdict.to_json()]))

    def _examine(self) -> Cause | None:
        context, job = self._context, self._job
        self._reach("found", "reading the definition")
        operator = context.repository.find(job.folder)
        is_graph = job.settings.mode == "graph"
        definitions = [each.definition for each in define(context, [operator], None)[0].definitions()]
        if not definitions and not (is_graph and operator.aicpu_sources):
            return Cause("skipped", f"not configured for {context.soc}")
        self._reach("configured", "compiling")
        operators = context.repository.select([str(operator.folder)], job.settings.experimental)
        build = build_graph_examples if is_graph else build_eager_examples
        kernels = build(context, operators, [], all_columns=job.settings.all_dtypes).kernels
        self._verdict.fallback = None if is_graph else fallback_for(operator, context.soc)
        try:
            cause = self._judge(operators, definitions)
            if cause and cause.summary == causes.NO_LAUNCH and not is_graph:
                cause = self._judge_by_other_evidence(operators, definitions, cause)
        except OpsrepoError as error:
            self._verdict.stage = "configured"
            if not _is_own_kernel(error, operator):
                self._show_compiled(kernels)
            raise
        if not self._verdict.reached("compiled"):
            self._show_compiled(kernels)
        return next(map(causes.of_finding, kernels.host_code()), cause)

    def _judge(self, operators: Sequence[Operator], definitions: Sequence[OperatorDefinition]) -> Cause | None:
        if self._verdict.fallback == "case files":
            return self._run_case_files(operators[0])
        return self._examine_examples(operators, definitions)

    def _judge_by_other_evidence(
        self, operators: Sequence[Operator], definitions: Sequence[OperatorDefinition], idle: Cause
    ) -> Cause | None:
        """Its examples were served by other kernels. Their verdict stands unless something else launches its own."""
        first = self._verdict
        for fallback in other_evidence(operators[0], self._context.soc):
            if fallback != first.fallback:
                self._verdict = Verdict(first.name, first.folder, first.stage, fallback=fallback)
                with contextlib.suppress(OpsrepoError):
                    cause = self._judge(operators, definitions)
                    if self._verdict.launches:
                        return cause
        self._verdict = first
        return idle

    def _show_compiled(self, kernels: OnDemand) -> None:
        """Its own code counts, whatever became of its examples."""
        self._reach("configured", "compiling")
        kernels.compile_one()
        self._reach("compiled", "finishing")

    def _run_case_files(self, operator: Operator) -> Cause | None:
        from opsrepo.api.workbench import Workbench
        from opsrepo.verify.case_files.run import FileOptions, case_files
        from opsrepo.verify.cases.compare import Tolerances
        from opsrepo.verify.survey.listed_cases import judge_by_cases

        context, settings = self._context, self._job.settings
        self._reach("configured", "running case files")
        given = Path(settings.references, f"{operator.name}.py") if settings.references else None
        reference = str(given) if given and given.is_file() else None
        options = FileOptions(reference, tolerances=Tolerances(settings.rtol, settings.atol))
        with Workbench(context, settings.experimental) as bench:
            built = bench.op(operator.relative_folder).built
            return judge_by_cases(self._verdict, built, case_files(operator, context.soc), options)

    def _examine_examples(
        self, operators: Sequence[Operator], definitions: Sequence[OperatorDefinition]
    ) -> Cause | None:
        context, job, operator = self._context, self._job, operators[0]
        is_graph = job.settings.mode == "graph" or self._verdict.fallback == "graph example"
        mode: Mode = "graph" if is_graph else "eager"
        if not (sources := operator.examples_to_run(mode, context.soc)):
            return Cause("not compared", "it has no example")
        self._reach("configured", "compiling an example")
        build = build_graph_examples if is_graph else build_eager_examples
        built = build(context, operators, sources, all_columns=job.settings.all_dtypes)

        kept = context.build_dir / "survey" / job.folder / f"{mode}{'-instead' * bool(self._verdict.fallback)}.json"
        # A run compiles the columns that it launches, so what was built is keyed after it, and its sources before.
        sources_key = self._key(each.folder for each in operators)
        folders = [folder.parent if is_graph else folder for folder in built.packages]
        key, within_limit = sources_key + self._key(folders), f" within {job.seconds} s"
        if not job.fresh and (earlier := read_checksummed(kept, key) or read_checksummed(kept, key + within_limit)):
            self._verdict = replace(Verdict.from_json(json.loads(earlier)), reused=True)
            return self._verdict.cause
        started = time.monotonic()
        self._verdict.cause = self._run_examples(operator, definitions, built)
        share_of_limit = (time.monotonic() - started - built.kernels.seconds) / job.seconds
        if would_recur(self._verdict.outcome, self._cut_short, share_of_limit):
            key = sources_key + self._key(folders) + (within_limit if self._cut_short else "")
            write_checksummed(kept, json.dumps(self._verdict.to_json()).encode(), key)
        return self._verdict.cause

    def _key(self, folders: Iterable[Path]) -> str:
        """The build has just run, so a change in any source that matters shows in the stamp of what it made."""
        settings = self._job.settings
        files = sorted(os.path.join(top, name) for each in folders for top, _, names in os.walk(each) for name in names)
        files += sorted(map(str, Path(settings.references).rglob("*.py"))) if settings.references else []
        variables = sorted(item for item in os.environ.items() if item[0].startswith(("OPSREPO_", "ASCEND_")))
        return digest_of(settings, variables, fingerprint((PACKAGE,)), [(file, stamp(file)) for file in files])

    def _run_examples(
        self, operator: Operator, definitions: Sequence[OperatorDefinition], built: BuiltExamples
    ) -> Cause | None:
        from opsrepo.runtime.recording import RECORD_VARIABLE, read_recordings
        from opsrepo.verify.cases.compare import Tolerances
        from opsrepo.verify.survey.values import Comparer

        context, verdict, settings = self._context, self._verdict, self._job.settings
        self._reach("compiled", "running an example")
        environment = device_environment(context, built.packages)
        generated_api = not operator.api_sources
        failures, idle, recordings, ran = [], [], [], True
        for number, (source, executable) in enumerate(built.executables.items()):
            folder, example = self._scratch / str(number), str(source.relative_to(context.root))
            logged = (self._scratch / LOG_FILE).stat().st_size
            environment[RECORD_VARIABLE] = str(folder)
            seconds = _EXAMPLE_SHARE * (self._deadline - time.monotonic())
            with built.kernels.serving(environment) as served:
                run = run_example(executable, served, context.root / "build", timeout=seconds)
            self._cut_short |= run.exit_status is None
            recorded = list(read_recordings(folder))
            failure = causes.of_run(run, built.op_types, example, log_tail(self._scratch, logged), generated_api)
            verdict.findings += [each for each in run.journal.findings if each not in verdict.findings]
            # One example may show a path that needs no kernel, as long as another launches one.
            if failure and failure.summary == causes.NO_LAUNCH:
                idle.append(failure)
                continue
            ran = ran and run.exit_status is not None and not run.journal.unfinished
            ran = ran and all(each.completed for each in recorded)
            failures += [failure] if failure else []
            recordings += [(each, example) for each in recorded]
            verdict.launches += sum(launch.op_type in built.op_types for launch in run.journal.launches)
        if not verdict.launches:
            self._show_compiled(built.kernels)
            return [*failures, *idle][0]

        self._reach("compiled" if not ran else "ran" if failures else "clean", "in the reference")
        references = Path(settings.references) if settings.references else None
        comparer = Comparer(operator, definitions, context.soc, references, Tolerances(settings.rtol, settings.atol))
        for recording, example in recordings:
            comparer.add(recording, example)
        verdict.values = comparer.values if comparer.values.elements else None
        verdict.mismatch = comparer.mismatch.message if comparer.mismatch else None
        if comparer.obstacle:
            verdict.not_compared = f"{comparer.obstacle.summary}. {comparer.obstacle.message}"
        if failures:
            # Wrong values explain an example that only says that it failed.
            return comparer.mismatch if comparer.mismatch and failures[0].outcome == "undecided" else failures[0]
        cause = comparer.cause(verdict.launches)
        if cause is None or cause is comparer.mismatch:
            verdict.stage = "compared"
        return cause


def _is_own_kernel(error: OpsrepoError, operator: Operator) -> bool:
    steps = error.failures if isinstance(error, BuildFailed) else ()
    return any(f"{step}/".startswith(f"kernel:{operator.relative_folder}/") for step in steps)


def would_recur(outcome: Outcome, cut_short: bool, examples_share_of_limit: float) -> bool:
    """If building used up the limit, the next survey gets further. If the examples did, it would only wait again."""
    return examples_share_of_limit > 0.5 if cut_short else outcome != "undecided"


def log_tail(scratch: Path, start: int = 0) -> str:
    with (scratch / LOG_FILE).open("rb") as log:
        log.seek(max(start, os.fstat(log.fileno()).st_size - _LOG_TAIL_BYTES))
        return decode_text(log.read(_LOG_TAIL_BYTES)).strip()
