"""Measures the build and the emulator, as median ratios to baselines taken in the same run.

    python benchmarks/speed.py [--repeats N] [--only WORD] [--survey DIR]

It prints the table of docs/internals/performance.md, which gives the method.
"""

import argparse
import contextlib
import importlib.util
import json
import os
import re
import shlex
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
import zipfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import atvoss_speed
import device_speed
import loop_speed
from device_speed import ABOUT_TENFOLD, GROWTH, Row

from opsrepo.build.context import BuildContext
from opsrepo.build.runs.working_tree import define
from opsrepo.model.soc import DEFAULT_SOC
from opsrepo.package.installer.trees import MANIFEST_NAME
from opsrepo.project.repository import Repository
from opsrepo.toolchain.cache import steps_folder
from opsrepo.toolchain.compiler import Compiler

HERE = Path(__file__).resolve().parent
OPERATORS = "ops/experimental/math"
SLOW_REPEATS = 3
"""At most, for work that takes more than a few seconds."""
UNIT_PROGRAM = """#include <iostream>
#include <map>
#include <string>
#include <vector>
int main() { std::map<std::string, std::vector<int>> m; m["a"].push_back(1);
  std::cout << m.size() << "\\n"; }
"""

_SESSION, _RESIDENT_PAGES = 3, 21
"""Fields of /proc/PID/stat, counted from the one after the name."""

Work = Callable[[], object]


@dataclass(frozen=True)
class Usage:
    seconds: float
    mebibytes: float
    """The peak of the largest process."""


class Bench:
    def __init__(self, scratch: Path, repeats: int, survey: Path | None) -> None:
        self.scratch, self.repeats, self.survey = scratch, repeats, survey
        self.repository = scratch / "repository"
        self.cache = scratch / "cache"
        for name in [name for name in os.environ if name.startswith(("ASCEND", "OPSREPO"))]:
            del os.environ[name]
        os.environ.update(OPSREPO_CACHE=str(self.cache), OPSREPO_HOME=str(scratch / "home"))
        shutil.copytree(HERE.parent / OPERATORS / "arange", self.repository / OPERATORS / "arange")
        (scratch / "unit.cpp").write_text(UNIT_PROGRAM)

    def run(self, command: list[str], statuses: tuple[int, ...] = (0,)) -> Usage:
        start = time.perf_counter()
        with subprocess.Popen(command, cwd=self.scratch, stdout=subprocess.PIPE, stderr=subprocess.STDOUT) as process:
            printed = process.stdout.read()
            _, status, usage = os.wait4(process.pid, 0)
        if os.waitstatus_to_exitcode(status) not in statuses:
            sys.exit(f"{' '.join(command)} failed:\n{printed.decode(errors='replace')}")
        return Usage(time.perf_counter() - start, usage.ru_maxrss / 1024)

    def opsrepo(self, arguments: str, repository: Path | None = None, statuses: tuple[int, ...] = (0,)) -> Usage:
        start = [sys.executable, "-m", "opsrepo", "-C", str(repository or self.repository)]
        return self.run([*start, *arguments.split()], statuses)

    def unit(self) -> float:
        return self.run(["g++", "-std=c++17", "-O2", "unit.cpp", "-o", "unit"]).seconds

    def row(self, name: str, target: float, work: Work, prepare: Work = lambda: None, repeats: int = 0) -> Row:
        """U is taken beside each run, since a machine's speed drifts."""
        times, units = [], [self.unit()]
        for _ in range(min(repeats or self.repeats, self.repeats)):
            prepare()
            start = time.perf_counter()
            work()
            times.append(time.perf_counter() - start)
            units.append(self.unit())
        return Row(name, statistics.median(times), statistics.median(units), "U", target)

    def cold_checkout(self, name: str) -> Path:
        """A copy of the checkout, with nothing built or cached."""
        left_out = {self.survey / each for each in (".git", "build", "build_out")}
        copy = self.scratch / name
        shutil.copytree(self.survey, copy, True, lambda top, names: [n for n in names if Path(top, n) in left_out])
        shutil.rmtree(self.cache, ignore_errors=True)
        return copy

    def forget(self, *folders: Path) -> None:
        for folder in (self.repository / "build", self.repository / "build_out", *folders):
            shutil.rmtree(folder, ignore_errors=True)


def first_run(bench: Bench) -> Iterator[Row]:
    name = "First `run_example arange eager` on a new machine, toolkit build included"
    yield bench.row(
        name, 12, lambda: bench.opsrepo("run_example arange eager"), lambda: bench.forget(bench.cache), SLOW_REPEATS
    )


def one_kernel(bench: Bench) -> Iterator[Row]:
    yield _compile_kernel(bench, bench.repository, "arange", 0.6)


def matmul_kernel(bench: Bench) -> Iterator[Row]:
    repository, name = bench.scratch / "with_matmul", "matmul_leaky_relu"
    shutil.copytree(bench.repository, repository, ignore=shutil.ignore_patterns("build*", "arange"))
    shutil.copytree(HERE.parent / OPERATORS / name, repository / OPERATORS / name)
    yield _compile_kernel(bench, repository, name, 1.2)


def _compile_kernel(bench: Bench, repository: Path, name: str, target: float) -> Row:
    context = BuildContext(Repository.open(repository), DEFAULT_SOC, Compiler())
    (build,) = define(context, [context.repository.find(name)], None)
    (step,) = build.kernels.column_steps(build.kernels.columns()[:1])
    return bench.row(f"Compile one dtype of `{name}`'s kernel", target, step.action)


def atvoss(bench: Bench) -> Iterator[Row]:
    yield from atvoss_speed.rows(bench.scratch, bench.repeats, bench.row)


def edit_loop(bench: Bench) -> Iterator[Row]:
    kernel = bench.repository / OPERATORS / "arange/op_kernel/arange.h"
    bench.opsrepo("run_example arange eager")
    name = "Edit `arange`'s kernel, then `run_example` to its verdict: five dtypes, checks on"
    yield bench.row(
        name,
        2.5,
        lambda: bench.opsrepo("run_example arange eager"),
        lambda: kernel.write_text("\n" + kernel.read_text()),
    )


def tuning_loop(bench: Bench) -> Iterator[Row]:
    yield from loop_speed.commands(bench.scratch, bench.row)


def python_calls(bench: Bench) -> Iterator[Row]:
    yield from loop_speed.large_call(bench.scratch, bench.repeats)
    yield from loop_speed.small_call(bench.scratch, bench.repeats)


def program_loop(bench: Bench) -> Iterator[Row]:
    project = shutil.copytree(HERE.parent / "docs/examples/scale", bench.scratch / "scale")
    source, set_up = project / "scale.asc", f'eval "$({shlex.quote(sys.executable)} -m opsrepo env)"'
    bench.run(["sh", "-ec", f"{set_up}; cd scale; cmake -B build; make -C build"])
    yield bench.row(
        "Edit a program of the ASC language, then `make` and `./demo`: checks on",
        3,
        lambda: bench.run(["sh", "-ec", "cd scale/build; make; ./demo"]),
        lambda: source.write_text("\n" + source.read_text()),
    )


def package(bench: Bench) -> Iterator[Row]:
    def pkg() -> None:
        bench.opsrepo("pkg --ops arange")

    pkg()
    name = "`pkg --ops arange`, toolkit built, nothing else cached"
    yield bench.row(name, 8, pkg, lambda: bench.forget(steps_folder()), SLOW_REPEATS)
    yield bench.row("The same in a new checkout, with the cache of another", 8, pkg, bench.forget, SLOW_REPEATS)


def many_operators(bench: Bench) -> Iterator[Row]:
    bench.opsrepo("pkg --ops arange")
    small, large = (bench.scratch / f"operators{count}" for count in (50, 500))
    built, planned = [], []
    for root, count in ((small, 50), (large, 500)):
        built.append(bench.run([sys.executable, str(HERE / "many_operators.py"), str(root), str(count)]))
        # Any change makes pkg look at every step.
        (root / "notes.txt").touch()
        planned.append(bench.opsrepo("pkg", root))
    yield bench.row("No-op `pkg` of all 500 operators of a repository", 2, lambda: bench.opsrepo("pkg", large))
    bench.opsrepo("pkg --ops filler007", large)
    yield bench.row("No-op `pkg` of one of them", 0.6, lambda: bench.opsrepo("pkg --ops filler007", large))
    for name, (few, many) in (("a first `pkg`, less the compiler", built), ("a `pkg` that plans every step", planned)):
        yield Row(f"Time of {name}, 500 operators", many.seconds, few.seconds, GROWTH, ABOUT_TENFOLD)
        yield Row(f"Peak MiB of {name}, 500 operators", many.mebibytes, few.mebibytes, GROWTH, ABOUT_TENFOLD)


def npu_calls(bench: Bench) -> Iterator[Row]:
    if not importlib.util.find_spec("torch"):
        return
    shutil.copytree(HERE.parent / OPERATORS / "add_custom", bench.scratch / "torch" / OPERATORS / "add_custom")
    script = 'eval "$("$0" -m opsrepo env)" && "$0" "$@"'
    bench.run(["bash", "-c", script, sys.executable, str(HERE / "npu_calls.py"), "torch", "npu.json"])
    on_npu, plain, later, earlier = json.loads((bench.scratch / "npu.json").read_bytes())
    yield Row("A call on 128-element npu tensors of PyTorch", on_npu, plain, "× `repo.op`", 1)
    yield Row("MiB of Python and its device after 10,000 such calls", later, earlier, "× that after 1,000", 1.02)


def full_package(bench: Bench) -> Iterator[Row]:
    copy, peaks = bench.cold_checkout("packed"), []
    command = [sys.executable, "-m", "opsrepo", "-C", str(copy), "pkg", "--skip-unsupported"]
    whole = bench.row("", 0, lambda: peaks.append(_peak(command, sum)), repeats=1)
    with zipfile.ZipFile(next((copy / "build_out").glob("*.run"))) as packed:
        manifest = next(name for name in packed.namelist() if name.endswith(MANIFEST_NAME))
        operators = json.loads(packed.read(manifest))["operators"].values()
    count = len({each["folder"] for each in operators})
    name = f"The full package of ops-math: cold, toolkit build included, for each of its {count} operators"
    yield Row(name, whole.seconds / count, whole.baseline, "U", 6)
    yield Row("Peak MiB of that build, all processes together", peaks[0], 1024, "GiB", 2)


def _peak(command: list[str], combine: Callable[[list[int]], int], statuses: tuple[int, ...] = (0,)) -> float:
    """Of its processes' MiB, sampled. A page that processes share counts for each."""
    peak = 0
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(command, start_new_session=True, **quiet) as process:
        while process.poll() is None:
            rows = (line.rpartition(")")[2].split() for line in _process_states())
            pages = [int(row[_RESIDENT_PAGES]) for row in rows if int(row[_SESSION]) == process.pid]
            peak = max(peak, combine([0, *pages]))
            time.sleep(0.2)
    if process.returncode not in statuses:
        sys.exit(f"{' '.join(command)} failed")
    return peak * os.sysconf("SC_PAGE_SIZE") / 2**20


def _process_states() -> Iterator[str]:
    for path in Path("/proc").glob("[0-9]*/stat"):
        with contextlib.suppress(OSError):
            yield path.read_text()


def survey(bench: Bench) -> Iterator[Row]:
    copy = bench.cold_checkout("surveyed")
    shutil.copytree(HERE / "references", bench.scratch / "references")
    for name, target, flag in (
        ("`survey` of the experimental operators: cold, toolkit build included", 1000, ""),
        ("The same, warm, with every example run again (`--fresh`)", 200, "--fresh"),
        ("The same, warm, with verdicts kept", 200, ""),
    ):
        # It exits with 1 if an operator fails.
        command = f"survey --experimental --references references {flag}"
        yield bench.row(name, target, lambda command=command: bench.opsrepo(command, copy, (0, 1)), repeats=1)


def main_tree(bench: Bench) -> Iterator[Row]:
    copy, peaks = bench.cold_checkout("main-tree"), []
    for script in copy.glob("**/tests/assets/*.py"):
        # A few references connect to other hosts, or start programs.
        if re.search(rb"\b(socket|subprocess)\b", script.read_bytes()):
            script.unlink()
    command = [sys.executable, "-m", "opsrepo", "-C", str(copy), "survey", "--soc", "ascend950"]
    command += ["--json", str(report := bench.scratch / "main-tree.json")]
    row = bench.row("", 2500, lambda: peaks.append(_peak(command, max, (0, 1))), repeats=1)
    # A survey that fails early would be quick too.
    ran = json.loads(report.read_bytes())["stages"]["ran"]
    yield replace(
        row, work=f"`survey` of the main tree for ascend950: cold, toolkit build included; {ran} operators run"
    )
    yield Row("Peak MiB of its largest process", peaks[0], 1024, "GiB", 2)


GROUPS = (first_run, one_kernel, matmul_kernel, atvoss, edit_loop, tuning_loop, program_loop)
GROUPS += (package, many_operators, python_calls, npu_calls)
CHECKOUT_GROUPS = (full_package, survey, main_tree)


def rows(bench: Bench, only: str) -> Iterator[Row]:
    for group in GROUPS:
        yield from group(bench) if only in group.__name__ else ()
    yield from device_speed.rows(bench.scratch, bench.repeats, only)
    for group in CHECKOUT_GROUPS:
        yield from group(bench) if bench.survey and only in group.__name__ else ()


def main() -> None:
    names = ", ".join(group.__name__ for group in (*GROUPS, *device_speed.GROUPS, *CHECKOUT_GROUPS))
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--repeats", type=int, default=5)
    parser.add_argument("--only", default="", metavar="WORD", help=f"the groups whose name holds it: {names}")
    parser.add_argument("--survey", type=Path, metavar="DIR", help="a checkout of ops-math; a copy of it is built")
    options = parser.parse_args()
    if options.repeats < 1 or options.only not in names:
        parser.error(f"--repeats must be at least 1, and --only part of one of: {names}")
    needs_checkout = options.survey or options.only in (group.__name__ for group in CHECKOUT_GROUPS)
    if needs_checkout and not (options.survey and options.survey.is_dir()):
        parser.error("the rows about ops-math need --survey DIR, with a checkout in DIR")
    with tempfile.TemporaryDirectory(prefix="opsrepo-speed-") as scratch:
        bench = Bench(Path(scratch), options.repeats, options.survey)
        unit = statistics.median(bench.unit() for _ in range(3))
        print(f"U = {unit:.2f} s, on {len(os.sched_getaffinity(0))} cores\n")
        print("| Work | Measured | Target | Seconds or MiB |\n|---|--:|--:|--:|")
        for row in rows(bench, options.only):
            ratio = f"{row.seconds / row.baseline:.2f} {row.unit}"
            ratio = f"**{ratio}**" if row.seconds / row.baseline > row.target else ratio
            print(f"| {row.work} | {ratio} | {row.target:g} | {row.seconds:.3f} |", flush=True)


if __name__ == "__main__":
    main()
