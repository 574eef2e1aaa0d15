"""The race checkers against brute force. RACE_PROGRAMS sets how many programs are tried."""

import os
import random

import numpy as np
import pytest

from opsrepo.device.checks import pipe_race
from opsrepo.device.options import DeviceOptions
from opsrepo.device.order import core_history
from opsrepo.model.soc import soc_named
from tests.support import race_oracle
from tests.support.kernels import inout
from tests.support.race_oracle import S, V, encode, narrowed, races, random_program

PROGRAMS = int(os.environ.get("RACE_PROGRAMS", "120"))
OPTIONS = DeviceOptions(checks=frozenset({"pipe-race", "core-overlap"}))


@pytest.fixture(scope="module", params=["ascend910b", "ascend950"])
def kernels(build_kernels, request):
    return build_kernels(race_oracle.KERNEL, soc=soc_named(request.param))


def found(kernels, steps, cores):
    memories = (inout(np.zeros(256, np.float32)), inout(np.zeros(256, np.int32)), inout(np.zeros(256, np.int32)))
    blocks = {"cores": cores} if cores % 2 else {"cores": cores // 2, "kernel_type": "KERNEL_TYPE_MIX_AIC_1_2"}
    outcome = kernels.launch("interpret", encode(steps, cores), *memories, options=OPTIONS, auto_sync=False, **blocks)
    assert outcome.completed, str(outcome)
    # That warning is a hint, which does not claim that anything races.
    return {finding.kind for finding in outcome.findings if "does not wait for an earlier copy" not in finding.message}


def without(steps, indices):
    return [step for index, step in enumerate(steps) if index not in indices]


@pytest.mark.parametrize("is_cramped", [False, True])
def test_the_checkers_find_each_race_and_no_other(kernels, monkeypatch, is_cramped):
    """Each program is cut down until it has no race. Then single accesses are put back, so that none hides another."""
    if is_cramped:
        # These short programs then go through what long loops do.
        monkeypatch.setattr(pipe_race, "DEPTH", 1)
        monkeypatch.setattr(pipe_race, "_FOLD_EVERY", 2)
        monkeypatch.setattr(core_history, "_FEWEST_TO_TIDY", 1)
    verdicts, is_950 = set(), kernels.soc.isa == "ascend950"
    in_order = (S, V) if is_950 else (S,)
    for seed in range(is_cramped, PROGRAMS, 2):
        chance = random.Random(seed)
        cores = chance.randint(2, 4)
        steps, cut = random_program(chance, cores, chance.choice([30, 80, 160])), set()
        steps = narrowed(chance, steps) if is_950 else steps
        for _, *pair in races(steps, cores, in_order):
            if cut.isdisjoint(pair):
                cut.add(chance.choice(pair))
        for kept in [None, *chance.sample(sorted(cut), min(3, len(cut)))]:
            program = without(steps, cut - {kept})
            expected = {kind for kind, _, _ in races(program, cores, in_order)}
            assert found(kernels, program, cores) == expected, f"seed {seed}, with step {kept} put back"
            verdicts.add(frozenset(expected))
    assert len(verdicts) == 4
