"""Steps that take much memory leave half of the workers to the others."""

import contextlib
import random
import threading
import time

import pytest

from opsrepo.build.context import BuildContext
from opsrepo.build.engine.runner import BuildFailed, run_steps
from opsrepo.build.engine.step import Step
from opsrepo.model.errors import OpsrepoError
from opsrepo.model.soc import DEFAULT_SOC
from opsrepo.project.repository import Repository
from opsrepo.toolchain.compiler import Compiler


def context_in(folder, jobs):
    return BuildContext(Repository.open(folder), DEFAULT_SOC, Compiler(jobs))


def test_a_small_step_passes_the_large_ones_that_wait(tmp_path):
    small_ran, waited = threading.Event(), []
    steps = [Step("large", name, lambda: waited.append(small_ran.wait(30)), large=True) for name in "abc"]
    run_steps(context_in(tmp_path, 2), [*steps, Step("small", "a", small_ran.set)])
    assert waited == [True] * 3


@pytest.mark.parametrize("seed", range(20))
def test_every_step_runs_once_and_within_the_limit(tmp_path, seed):
    chance = random.Random(seed)
    jobs, running, counts, ran = chance.choice([1, 2, 3, 4, 8]), set(), [0], []
    large, fails = ([chance.random() < share for _ in range(30)] for share in (0.5, 0.1))
    needs = [chance.sample(range(index), min(index, chance.randrange(3))) for index in range(30)]

    def work(index):
        running.add(index)
        counts.append(sum(large[each] for each in running.copy()))
        time.sleep(0.001 * (index % 3))
        running.remove(index)
        ran.append(index)
        if fails[index]:
            raise OpsrepoError(f"step {index}")

    steps = [
        Step(
            "s", str(index), lambda index=index: work(index), after=[f"s:{each}" for each in after], large=large[index]
        )
        for index, after in enumerate(needs)
    ]
    with pytest.raises(BuildFailed) if any(fails) else contextlib.nullcontext():
        run_steps(context_in(tmp_path, jobs), steps, keep_going=True)

    possible = []
    for index, after in enumerate(needs):
        if all(each in possible and not fails[each] for each in after):
            possible.append(index)
    assert sorted(ran) == possible
    assert max(counts) <= max(1, jobs // 2)
