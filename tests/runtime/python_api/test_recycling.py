import pytest
from hypothesis import given
from hypothesis import strategies as st

from opsrepo.device.memory.global_memory import GUARD, POISON, GlobalMemory, OutOfDeviceMemory
from opsrepo.model.soc import DEFAULT_SOC
from opsrepo.runtime.python_api.recycling import Recycler

MEMORY = GlobalMemory(DEFAULT_SOC)


@given(st.lists(st.lists(st.sampled_from([0, 5, 4096, 9000, 16000, 300_000, 520_000]), max_size=4), max_size=5))
def test_memory_that_is_used_again_shows_nothing_of_its_last_use(calls):
    recycler = Recycler(MEMORY)
    for sizes in calls:
        addresses = recycler.allocate(sizes)
        assert len(set(addresses)) == len(sizes) == len(MEMORY.allocations())
        for address, size in zip(addresses, sizes, strict=True):
            around = address - GUARD, size + 2 * GUARD
            assert (MEMORY.view(address, size + 32) == POISON).all() and 7 not in MEMORY.view(*around)
            assert not MEMORY.written.any(around[0], sum(around))
            MEMORY.view(*around)[:] = 7
            MEMORY.mark_written(*around)
        recycler.free(addresses)
    recycler.allocate([])
    assert MEMORY.used == 0


def test_a_request_that_fails_loses_nothing():
    recycler = Recycler(MEMORY)
    with pytest.raises(OutOfDeviceMemory):
        recycler.allocate([64, 1 << 50])
    recycler.allocate([])
    assert MEMORY.used == 0
