"""Random programs for several cores, and their races by brute force over a graph of what happens before what.

It follows docs/reference/findings.md and shares nothing with the checkers: there are no clocks here, only edges.
"""

import itertools
from collections import Counter, defaultdict
from typing import NamedTuple

S, V, MTE2, MTE3 = PIPES = range(4)
(END, COPY_IN, COPY_OUT, COMPUTE, GET, PUT, SET, WAIT, BARRIER, BARRIER_ALL, SYNC_ALL, SYNC_TWO, CROSS_SET, CROSS_WAIT,
 IB_SET, IB_WAIT) = range(16)  # fmt: skip
PIPE_OF = {COPY_IN: MTE2, COPY_OUT: MTE3, COMPUTE: V, GET: S, PUT: S}
SLOTS = 6
SIBLINGS_FLAG = 2

KERNEL = """
#if __NPU_ARCH__ == 3510
template <pipe_t Trigger, pipe_t Waiter> constexpr SyncAllConfig BETWEEN = {Trigger, Waiter};
template <pipe_t Trigger>
void Meet(int waiter) {
    if (waiter == 0) SyncAll<true, BETWEEN<Trigger, PIPE_ALL>>();
    if (waiter == 2) SyncAll<true, BETWEEN<Trigger, PIPE_MTE2>>();
    if (waiter == 3) SyncAll<true, BETWEEN<Trigger, PIPE_MTE3>>();
}
#else
template <pipe_t> void Meet(int) { SyncAll(); }
#endif
KERNEL(interpret) {
    TPipe pipe;
    TBuf<> buffer;
    pipe.InitBuffer(buffer, 2048);
    auto ub = buffer.Get<float>();
    auto work = ub[256].ReinterpretCast<int32_t>();
    auto gm = Global<float>(b);
    const pipe_t pipes[] = {PIPE_S, PIPE_V, PIPE_MTE2, PIPE_MTE3};
    for (int at = Int(a, GetBlockIdx()); Int(a, at); at += 4) {
        const int x = Int(a, at + 1), y = Int(a, at + 2), z = Int(a, at + 3);
        switch (Int(a, at)) {
        case 1: DataCopy(ub[32 * x], gm[32 * y], DataCopyParams(2, 1, z, 0)); break;
        case 2:
            if (z == 1) SetAtomicAdd<float>();
            if (z == 2) SetAtomicMax<float>();
            DataCopy(gm[32 * x], ub[32 * y], DataCopyParams(2, 1, 0, x % 2)), SetAtomicNone();
            break;
        case 3: Adds(ub[32 * x], ub[32 * y], 1.0f, 16); break;
        case 4: ub.GetValue(32 * x); break;
        case 5: ub.SetValue(32 * x, 1); break;
        case 6: set_flag(pipes[x], pipes[y], z); break;
        case 7: wait_flag(pipes[x], pipes[y], z); break;
        case 8: pipe_barrier(pipes[x]); break;
        case 9: pipe_barrier(PIPE_ALL); break;
        case 10: y == 0 ? Meet<PIPE_ALL>(z) : y == 2 ? Meet<PIPE_MTE2>(z) : Meet<PIPE_MTE3>(z); break;
        case 11: SyncAll(Global<int32_t>(c), work, 2); break;
        case 12:
            if (x == 1) y == 2 ? CrossCoreSetFlag<1, PIPE_V>(y) : CrossCoreSetFlag<0, PIPE_V>(y);
            if (x == 2) y == 2 ? CrossCoreSetFlag<1, PIPE_MTE2>(y) : CrossCoreSetFlag<0, PIPE_MTE2>(y);
            if (x == 3) y == 2 ? CrossCoreSetFlag<1, PIPE_MTE3>(y) : CrossCoreSetFlag<0, PIPE_MTE3>(y);
            break;
        case 13:
            if (y == 0) CrossCoreWaitFlag(x);
            if (y == 1) CrossCoreWaitFlag<0, PIPE_V>(x);
            if (y == 2) CrossCoreWaitFlag<0, PIPE_MTE2>(x);
            if (y == 3) CrossCoreWaitFlag<0, PIPE_MTE3>(x);
            break;
        case 14: IBSet(Global<int32_t>(d), work, x, y); break;
        case 15: IBWait(Global<int32_t>(d), work, x, y); break;
        }
    }
}
"""


class Step(NamedTuple):
    core: int
    what: int
    x: int = 0
    y: int = 0
    z: int = 0


def _group(core, flag, cores):
    return (core & ~1, core | 1) if flag == SIBLINGS_FLAG else range(cores)


def random_program(chance, cores, length):
    """In an order in which it can run, so that it has no deadlock."""
    steps, raised, counts = [], set(), Counter()
    weights = [chance.choice(each) for each in ([8], [2, 6], [0, 1], [0, 0, 0.3], [0, 3, 6], [0, 2])]
    while len(steps) < length:
        core, kind = chance.randrange(cores), chance.choices(range(6), weights)[0]
        if kind == 0:
            what = chance.choice([COPY_IN, COPY_OUT] * 3 + [COMPUTE, COMPUTE, GET, PUT])
            z = {COPY_IN: chance.randrange(2), COPY_OUT: chance.choice([0, 0, 1, 1, 2])}.get(what, 0)
            steps.append(Step(core, what, chance.randrange(SLOTS), chance.randrange(SLOTS), z))
        elif kind == 1:
            pending = sorted(flag for flag in raised if len(flag) == 4)
            flag = (core, *chance.sample(PIPES, 2), chance.randrange(2))
            flag = chance.choice(pending) if pending and chance.random() < 0.5 else flag
            steps.append(Step(flag[0], WAIT if flag in raised else SET, *flag[1:]))
            raised ^= {flag}
        elif kind == 2:
            steps.append(Step(core, chance.choice([BARRIER, BARRIER, BARRIER_ALL]), chance.randrange(1, 4)))
        elif kind == 3:
            what, count = chance.choice([(SYNC_ALL, cores), (SYNC_TWO, 2)])
            steps += [Step(each, what, len(steps)) for each in range(count)]
        elif kind == 4:
            flag = chance.randrange(2 if cores % 2 else 3)
            if all(counts[each, flag, SET] > counts[core, flag, WAIT] for each in _group(core, flag, cores)):
                counts[core, flag, WAIT] += 1
                steps.append(Step(core, CROSS_WAIT, flag))
            elif counts[core, flag, SET] < counts[core, flag, WAIT] + 2:
                counts[core, flag, SET] += 1
                steps.append(Step(core, CROSS_SET, chance.randrange(1, 4), flag))
        else:
            pair = core, chance.choice([each for each in range(cores) if each != core])
            steps.append(Step(pair[1], IB_WAIT, *pair) if pair in raised else Step(core, IB_SET, *pair))
            raised ^= {pair}
    return steps


def narrowed(chance, steps):
    """For ascend950: a wait for other cores may hold up one pipe, and a SyncAll may follow only one."""
    result = []
    for step in steps:
        if step.what == CROSS_WAIT:
            step = step._replace(y=chance.choice(PIPES))
        elif step.what == SYNC_ALL:
            step = step._replace(y=chance.choice([S, MTE2, MTE3]), z=chance.choice([S, MTE2, MTE3]))
        result.append(step)
    return result


def encode(steps, cores):
    """Where each core's steps start, and then the steps."""
    words = [0] * cores
    for core in range(cores):
        words[core] = len(words)
        words += [word for step in steps if step.core == core for word in step[1:]] + [END]
    return words


def _touched(step):
    """(memory, 32-byte blocks, how)"""
    ub = step.core

    def blocks(slot, gap=0):
        return {4 * slot, 4 * slot + 1 + gap}

    if step.what == COPY_IN:
        return [(ub, blocks(step.x), "write"), ("gm", blocks(step.y, step.z), "read")]
    if step.what == COPY_OUT:
        return [("gm", blocks(step.x, step.x % 2), ["write", "add", "max"][step.z]), (ub, blocks(step.y), "read")]
    if step.what == COMPUTE:
        return [(ub, blocks(step.x), "write"), (ub, blocks(step.y), "read")]
    return [(ub, {4 * step.x}, "read" if step.what == GET else "write")]


def _done_before(steps, cores):
    """For each access, the set of those that have ended when it starts."""
    issue = [set() for _ in range(cores)]
    gate, given = defaultdict(set), defaultdict(set)
    flags, rounds, counts, before = {}, defaultdict(set), Counter(), {}

    def idle(core, pipe):
        return issue[core] | gate[core, pipe] | given[core, pipe]

    def drain(core):
        issue[core].update(*(idle(core, pipe) for pipe in PIPES))
        return issue[core]

    def arrive(core, pipe):
        if pipe == S:
            return drain(core)
        gate[core, pipe] |= given[core, pipe]
        return idle(core, pipe) | idle(core, S)

    def held_up(core, pipe):
        return issue[core] if pipe == S else gate[core, pipe]

    for index, (core, what, x, y, z) in enumerate(steps):
        if what in PIPE_OF:
            before[index] = issue[core] | gate[core, PIPE_OF[what]]
            given[core, PIPE_OF[what]].add(index)
        elif what == SET:
            flags[core, x, y, z] = idle(core, x)
        elif what == WAIT:
            held_up(core, y).update(flags[core, x, y, z])
        elif what == BARRIER:
            gate[core, x] |= given[core, x]
        elif what == BARRIER_ALL:
            drain(core)
        elif what in (SYNC_ALL, SYNC_TWO):
            if x not in rounds:
                rounds[x].update(*(arrive(step.core, step.y) for step in steps if step[1:3] == (what, x)))
            held_up(core, z).update(rounds[x])
        elif what == CROSS_SET:
            counts[core, y, SET] += 1
            rounds[y, _group(core, y, cores), counts[core, y, SET]] |= idle(core, x) | idle(core, S)
        elif what == CROSS_WAIT:
            counts[core, x, WAIT] += 1
            held_up(core, y).update(rounds[x, _group(core, x, cores), counts[core, x, WAIT]])
        else:
            # Each of the pair polls for what the other last wrote to the flag.
            drain(core).update(flags.get((x, y), ()))
            flags[x, y] = set(issue[core])
    return before


def races(steps, cores, in_order=(S,)):
    """(kind, earlier step, later step). The pipes `in_order` order themselves."""
    before = _done_before(steps, cores)
    for first, second in itertools.combinations(before, 2):
        one, other = steps[first], steps[second]
        pipes = PIPE_OF[one.what], PIPE_OF[other.what]
        same_core = one.core == other.core
        if first in before[second] or (same_core and pipes[0] == pipes[1] in in_order):
            continue
        for (memory, blocks, how), (later_memory, later_blocks, later_how) in itertools.product(
            _touched(one), _touched(other)
        ):
            # A read is over before anything that the same pipe, or the scalar unit, starts after it.
            is_over = same_core and how == "read" and pipes[0] in (S, pipes[1])
            if memory == later_memory and blocks & later_blocks and not is_over and not how == later_how != "write":
                yield "pipe-race" if same_core else "core-overlap", first, second
