import os
from unittest import mock

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from opsrepo.device.memory import global_memory
from opsrepo.device.memory.bitmap import Bitmap
from opsrepo.device.memory.footprints import overlap
from opsrepo.device.memory.global_memory import GUARD, POISON, BadDeviceAddress, GlobalMemory, OutOfDeviceMemory
from opsrepo.device.plan import Access, Rows
from opsrepo.device.values import LocalTensor, Site
from opsrepo.model.soc import DEFAULT_SOC, soc_named


@pytest.fixture
def memory():
    return GlobalMemory(DEFAULT_SOC)


def test_allocations_are_rounded_poisoned_and_apart(memory):
    first, second = memory.allocate(33), memory.allocate(33, padded=False)
    assert (memory.allocation_at(first).capacity, memory.allocation_at(second).capacity) == (96, 64)
    assert (memory.view(first, 96) == POISON).all()
    assert first % 64 == 0
    assert second - first > 2 * GUARD
    assert memory.allocation_at(first + 96) is None
    assert memory.allocation_near(first + 96).address == first


def test_only_the_start_of_a_huge_allocation_takes_ram_and_no_old_value_survives_its_reuse(memory, monkeypatch):
    monkeypatch.setattr(global_memory, "MOST_POISONED", GUARD)
    address = memory.allocate(100 * GUARD)
    assert os.fstat(memory.fd).st_blocks * 512 < 20 * GUARD
    edge = memory.view(address + GUARD - 2, 4)
    for renew in (memory.reuse, lambda *place: memory.refresh(*place, is_filled=False)):
        edge[:] = 7
        renew(address, 100 * GUARD)
        assert edge.tolist() == [POISON, POISON, 0, 0]


def test_a_copy_carries_what_was_never_written(memory):
    source, destination = memory.allocate(20), memory.allocate(20)
    memory.mark_written(source + 3, 5)
    memory.mark_written(destination, 20)
    memory.copy(destination + 1, source, 10)
    assert np.flatnonzero(~memory.written.read(destination, destination + 20)).tolist() == [1, 2, 3, 9, 10]


def test_freeing_forgets_everything_and_only_works_once(memory):
    address = memory.allocate(100_000)
    memory.mark_written(address, 100_000)
    memory.free(address)
    assert (memory.used, memory.allocation_near(address)) == (0, None)
    assert not memory.written.any(address, address + 100_000)
    with pytest.raises(BadDeviceAddress):
        memory.free(address)


def test_addresses_are_reused_once_they_run_out(memory):
    memory.size = 30 * GUARD
    kept = [memory.allocate(1) for _ in range(3)]
    for _ in range(40):
        address = memory.allocate(GUARD + 1)
        assert all(abs(address - other) >= 3 * GUARD for other in kept)
        assert address + 3 * GUARD <= memory.base + memory.size
        memory.free(address)


def test_freed_addresses_rest_but_a_long_run_stays_in_a_small_window(memory):
    addresses = []
    for _ in range(3000):
        addresses.append(memory.allocate(1))
        memory.free(addresses[-1])
    assert len(set(addresses[:500])) == 500
    assert max(addresses) - memory.base < 2**30


def test_more_than_there_is_is_refused(memory):
    with pytest.raises(OutOfDeviceMemory):
        memory.allocate(DEFAULT_SOC.memory_bytes + 1)
    with pytest.raises(BadDeviceAddress):
        memory.view(memory.base - 1, 2)


OPERATIONS = st.sampled_from(["set", "set", "set", "clear", "write", "runs", "holes", "add"])


@pytest.mark.parametrize("most_ranges", [1, 512])
@given(st.lists(st.tuples(OPERATIONS, st.integers(0, 40), st.integers(0, 23) | st.integers(0, 3))))
def test_a_bitmap_behaves_like_an_array_of_bools(most_ranges, operations):
    with mock.patch("opsrepo.device.memory.bitmap.MAX_RANGES", most_ranges):
        compare_with_bools(operations)


def compare_with_bools(operations):
    bitmap, model = Bitmap(4096, 128), np.zeros(128, bool)
    for operation, start, length in operations:
        part, low, high = slice(start, start + length), 4096 + start, 4096 + start + length
        assert (bitmap.all(low, high), bitmap.any(low, high)) == (model[part].all(), model[part].any())
        for first, count in ((start, length), (start & ~7, length & ~7)):
            if count:
                wanted = model[first:][:count].any() or model[first + 32 :][:count].any()
                assert bitmap.any_at(4096 + np.array([first + 32, first]), count) == wanted
        if operation == "write":
            model[part] = np.arange(length) % 3 == 0
            bitmap.write(low, model[part])
        elif operation == "runs":
            model[part] = model[start + 32 :][:length] = True
            bitmap.set_at(np.array([low, low + 32]), length)
        elif operation == "holes":
            model[part][::2] = False
            bitmap.clear_at(np.arange(low, high, 2))
        elif operation == "add":
            other, model[part] = Bitmap(4096, 128), True
            other.set(low, low + length // 2)
            other.set_at(np.arange(low + length // 2, high))
            bitmap.add(other, low, high)
        else:
            model[part] = operation == "set"
            getattr(bitmap, operation)(low, high)
        assert bitmap.read(4096, 4096 + 128).tolist() == model.tolist()
        assert bitmap.read_at(4096 + np.arange(128)).tolist() == model.tolist()


ROWS = st.tuples(st.integers(0, 12), st.integers(1, 4), st.integers(1, 4), st.sampled_from([4, 8, 9]))


@given(ROWS, ROWS)
def test_strided_footprints_overlap_when_they_share_a_byte(first, second):
    accesses, covered = [], []
    for start, count, nbytes, pitch in (first, second):
        tensor = LocalTensor("x", np.dtype(np.uint8), start, 64)
        accesses.append(Access(tensor, Rows(count, nbytes, pitch), Site("", 0), reads=True, writes=False))
        covered.append({start + row * pitch + byte for row in range(count) for byte in range(nbytes)})
    a, b = accesses
    assert (a.start < b.end and b.start < a.end and overlap(a, a.start, b, b.start)) == bool(covered[0] & covered[1])


@pytest.mark.parametrize(("soc", "capacity"), [("ascend910b", 96), ("ascend950", 64)])
def test_the_documented_padding(soc, capacity):
    memory = GlobalMemory(soc_named(soc))
    assert memory.allocation_at(memory.allocate(33)).capacity == capacity


@pytest.mark.parametrize("seed", range(3))
def test_bitmaps_with_bits_far_apart_are_added(seed):
    rng, base, size = np.random.default_rng(seed), 1 << 20, 1 << 23
    first, second, third, expected = *(Bitmap(base, size) for _ in range(3)), np.zeros(size, np.bool_)
    for start in rng.integers(0, size - 50_000, 10).tolist():
        first.write(base + start, np.ones(50_000, np.bool_))
        expected[start : start + 50_000] = True
    singles = rng.integers(0, size, 20)
    first.set_at(base + singles)
    expected[singles] = True
    for start in range(size // 2, size // 2 + 600_000, 1000):
        first.set(base + start, base + start + 3)
        expected[start : start + 3] = True
    second.add(first, base, base + size)
    third.add(second, base + 8, base + size)
    assert np.array_equal(third.read(base + 8, base + size), expected[8:])
    assert third.any(base, base + size) and not third.all(base, base + size)
    for value in (False, True):
        third.write(base, np.full(size, value))
        assert third.any(base, base + size) == third.all(base, base + size) == value


NEAR_A_STEP = st.tuples(st.integers(1, 7), st.integers(-40, 40)).map(lambda pair: (pair[0] << 20) + pair[1])
CHANGES = st.sampled_from(["set", "clear", "write", "runs", "holes", "add"])


@settings(max_examples=40)
@given(st.lists(st.tuples(CHANGES, NEAR_A_STEP, st.sampled_from([1, 9, 64, 70_000])), max_size=8))
def test_a_bitmap_that_grows_behaves_like_an_array_of_bools(operations):
    base, size = 1 << 30, 1 << 23
    bitmap, model = Bitmap(base, size, grows=True), np.zeros(size, bool)
    for operation, start, length in operations:
        part, low, high = slice(start, start + length), base + start, base + start + length
        assert (bitmap.all(low, high), bitmap.any(low, high)) == (model[part].all(), model[part].any())
        if operation == "write":
            model[part] = np.arange(length) % 3 == 0
            bitmap.write(low, model[part])
        elif operation == "holes":
            model[part][::2] = False
            bitmap.clear_at(np.arange(low, high, 2))
        elif operation == "add":
            other = Bitmap(base, size, grows=True)
            other.set_at(np.array([low, high - 1]))
            bitmap.add(other, base, base + size)
            model[[start, start + length - 1]] = True
        else:
            model[part] = operation != "clear"
            bitmap.set_at(np.array([low]), length) if operation == "runs" else getattr(bitmap, operation)(low, high)
        assert (bitmap.all(low, high), bitmap.any(low, high)) == (model[part].all(), model[part].any())
    assert np.array_equal(bitmap.read(base, base + size), model)
    starts = np.array([start for _, start, _ in operations], np.int64)
    assert np.array_equal(bitmap.read_at(base + starts), model[starts])
    assert all(bitmap.any_at(np.array([base + at]), 16) == model[at : at + 16].any() for at in starts.tolist())
