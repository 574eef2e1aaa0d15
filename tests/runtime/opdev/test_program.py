from opsrepo.model.dtype import dtype_named
from opsrepo.runtime.opdev.program import BuiltInStep, Program


def test_an_output_is_dropped_only_if_nothing_reads_it_and_its_launch_has_another_use():
    program = Program(session=None)
    x, variance, mean, count, result, forgotten = (program.allocate(dtype_named("float32"), [4]) for _ in range(6))
    x.storage.address, result.storage.address = 0x1000, 0x2000
    count.storage.target = result.storage
    for inputs, outputs in (([x], [variance, mean, count]), ([variance], [result]), ([x], [forgotten])):
        program.steps.append(BuiltInStep(inputs, outputs, "Step", "", None))
    assert program.dropped() == {mean.storage}
