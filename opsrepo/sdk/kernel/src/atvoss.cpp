// The parts of ATVOSS's schedules that are the same for every graph.
#include "kernel_operator.h"
#include "opsrepo/atvoss/runner.h"

namespace opsrepo::atvoss {

void Lock(pipe_t pipe, uint32_t buffers, Site site)
{
    for (; buffers; buffers &= buffers - 1) isa::Lock(pipe, __builtin_ctz(buffers), site);
}

void Unlock(pipe_t pipe, uint32_t buffers, Site site)
{
    for (; buffers; buffers &= buffers - 1) isa::Unlock(pipe, __builtin_ctz(buffers), site);
}

Tile Tile::Flat(int64_t start, int64_t count)
{
    return {1, {start}, {static_cast<uint32_t>(count)}, count, start};
}

void Tile::AddAxes(const int64_t* dims, int axes, int cut, int64_t length, int64_t number)
{
    int64_t step = 1;
    for (int axis = axes - 1; axis >= 0; step *= dims[axis--]) {
        const int64_t most = axis > cut ? dims[axis] : axis == cut ? length : 1, pieces = (dims[axis] - 1) / most + 1;
        const int64_t from = first[rank + axis] = number % pieces * most;
        count *= shape[rank + axis] = dims[axis] - from < most ? dims[axis] - from : most;
        start += rank ? 0 : from * step;
        number /= pieces;
    }
    rank += axes;
}

void Tile::Load(const AscendC::LocalTensor<uint8_t>& to, uint8_t* from, const int64_t* strides, int bits, bool repeats, Site site) const
{
    uint32_t sizes[MAX_RANK];
    int64_t steps[MAX_RANK], offset = 0, elements = 1;
    bool isDense = true;
    for (int axis = rank - 1; axis >= 0; --axis) {
        sizes[axis] = strides[axis] || repeats ? shape[axis] : 1;
        isDense &= sizes[axis] == 1 || strides[axis] == elements;
        steps[axis] = elements;
        offset += first[axis] * strides[axis], elements *= sizes[axis];
    }
    AscendC::GlobalTensor<uint8_t> source;
    source.SetGlobalBuffer(from + offset * bits / 8);
    if (isDense) return AscendC::DataCopyPad(to, source, {1, static_cast<uint32_t>(elements * bits / 8), 0, 0, 0}, {}, site);
    isa::CopyInBrc(to, source.address_, bits, rank, sizes, steps, strides, site);
}

Workplace::Workplace(Site where) : site(where) {}

void Workplace::Allocate(Pool& pipe, uint32_t bytes, int slotCount, int total)
{
    const int most = 2 * slotCount < MAX_BUFFERS ? 2 * slotCount : MAX_BUFFERS, used = total < most ? total : most;
    slots = slotCount, twins = used - slotCount;
    for (int number = 0; number < used; ++number) buffers[number] = Take(pipe, bytes);
    if (total > used) Take(pipe, (total - used) * bytes);
}

Buffer Workplace::Take(Pool& pipe, uint32_t bytes) const
{
    AscendC::TBuf<AscendC::TPosition::VECCALC> buffer;
    pipe.InitBuffer(buffer, bytes, site);
    return BufferOf(buffer.Get<uint8_t>().GetBufferHandle());
}

int Workplace::BufferFor(int slot) const { return isOdd && slot < twins ? slots + slot : slot; }

void Workplace::Load(int slot, int input, int bits, bool repeats) const
{
    const int number = BufferFor(slot);
    Lock(PIPE_MTE2, 1u << number, site);
    tile.Load(AscendC::LocalTensor<uint8_t>(buffers[number]), ports[input], strides + input * stridesPerInput, bits,
              repeats || repeatsAll, site);
    Unlock(PIPE_MTE2, 1u << number, site);
}

void Workplace::Store(int slot, int output, int bits) const
{
    const int number = BufferFor(slot);
    AscendC::GlobalTensor<uint8_t> target;
    target.SetGlobalBuffer(ports[inputs + output] + tile.start * bits / 8);
    Lock(PIPE_MTE3, 1u << number, site);
    AscendC::DataCopyPad(target, AscendC::LocalTensor<uint8_t>(buffers[number]),
                         {1, static_cast<uint32_t>(tile.count * bits / 8), 0, 0, 0}, site);
    Unlock(PIPE_MTE3, 1u << number, site);
}

uint32_t Workplace::BuffersOf(uint32_t slotBits) const
{
    const uint32_t moved = isOdd ? slotBits & ((1u << twins) - 1) : 0;
    return (slotBits ^ moved) | moved << slots;
}

void Workplace::Keep(int slot, uint32_t inputBits, bool onlyIfSingle)
{
    if (!stridesPerInput || (onlyIfSingle && !repeatsAll)) return;
    for (; inputBits; inputBits &= inputBits - 1) {
        const int input = __builtin_ctz(inputBits);
        for (int axis = 0; axis < tile.rank; ++axis) {
            if (strides[input * stridesPerInput + axis]) continue;
            keepsAny = true;
            return isa::KeepBroadcast(AscendC::LocalTensor<uint8_t>(buffers[BufferFor(slot)]), input, site);
        }
    }
}

void Workplace::EndNode()
{
    if (keepsAny) isa::EndNode(site);
    keepsAny = false;
}

void Workplace::SetVariable(int index, const void* value, int bytes)
{
    opsrepo_copy_unlogged(&variables[index], value, bytes);
    variablesSet |= 1u << index;
}

void Workplace::UnpackVariables(const char* packed, int room, const int* bytes)
{
    for (int index = 0, at = 0; index < MAX_PORTS && at + bytes[index] <= room; at += bytes[index++]) {
        SetVariable(index, packed + at, bytes[index]);
    }
}

const void* Workplace::Variable(int index)
{
    if (!(variablesSet >> index & 1)) variables[index] = isa::ReadUnsetVar(index, site);
    return &variables[index];
}

}  // namespace opsrepo::atvoss
