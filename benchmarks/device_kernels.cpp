// The kernels that device_speed.py times. Each takes x, y, z and three numbers: a length, a number of rounds, a tile.
#include "kernel_operator.h"
#include "opsrepo/kernel_entry.h"

using namespace AscendC;

namespace {

struct Numbers {
    int64_t length, rounds, tile;
};

template <class T>
struct Arguments : Numbers {
    explicit Arguments(unsigned char** pointers) : Numbers(*reinterpret_cast<Numbers*>(pointers[3]))
    {
        x.SetGlobalBuffer(reinterpret_cast<T*>(pointers[0]));
        y.SetGlobalBuffer(reinterpret_cast<T*>(pointers[1]));
        z.SetGlobalBuffer(reinterpret_cast<T*>(pointers[2]));
    }
    GlobalTensor<T> x, y, z;
};

template <class T>
LocalTensor<T> NewTensor(TPipe& pipe, uint32_t count)
{
    TBuf<> buffer;
    pipe.InitBuffer(buffer, count * sizeof(T));
    return buffer.Get<T>();
}

// The usual shape of an operator: each core takes its share of the tiles through three queues.
template <class T, class Compute>
void Tiled(const Arguments<T>& given, TPipe& pipe, int buffers, Compute compute)
{
    TQue<TPosition::VECIN, 2> xQueue, yQueue;
    TQue<TPosition::VECOUT, 2> zQueue;
    const uint32_t tile = given.tile;
    pipe.InitBuffer(xQueue, buffers, tile * sizeof(T));
    pipe.InitBuffer(yQueue, buffers, tile * sizeof(T));
    pipe.InitBuffer(zQueue, buffers, tile * sizeof(T));
    const int64_t tiles = given.length / tile, share = (tiles + GetBlockNum() - 1) / GetBlockNum();
    for (int64_t at = GetBlockIdx() * share; at < tiles && at < (GetBlockIdx() + 1) * share; ++at) {
        LocalTensor<T> x = xQueue.AllocTensor<T>(), y = yQueue.AllocTensor<T>();
        DataCopy(x, given.x[at * tile], tile);
        DataCopy(y, given.y[at * tile], tile);
        xQueue.EnQue(x);
        yQueue.EnQue(y);
        x = xQueue.DeQue<T>(), y = yQueue.DeQue<T>();
        LocalTensor<T> z = zQueue.AllocTensor<T>();
        compute(z, x, y);
        zQueue.EnQue(z);
        xQueue.FreeTensor(x);
        yQueue.FreeTensor(y);
        z = zQueue.DeQue<T>();
        DataCopy(given.z[at * tile], z, tile);
        zQueue.FreeTensor(z);
    }
}

template <class T>
void TiledAdd(unsigned char** pointers)
{
    const Arguments<T> given(pointers);
    TPipe pipe;
    Tiled(given, pipe, 2, [&](auto& z, auto& x, auto& y) { Add(z, x, y, given.tile); });
}

void OneInstruction(unsigned char** pointers)
{
    const Arguments<float> given(pointers);
    TPipe pipe;
    Tiled(given, pipe, 1, [&](auto& z, auto& x, auto& y) {
        for (int64_t round = 0; round < given.rounds; ++round) Add(z, x, y, given.tile);
    });
}

// Each round's sum goes `tile` elements further into a buffer.
void NewOffsets(unsigned char** pointers)
{
    Arguments<float> given(pointers);
    const int64_t step = given.tile;
    TPipe pipe;
    const auto sums = NewTensor<float>(pipe, 8 * given.rounds + given.length);
    given.tile = given.length;
    Tiled(given, pipe, 1, [&](auto& z, auto& x, auto& y) {
        for (int64_t round = 0; round < given.rounds; ++round) Add(sums[round * step], x, y, given.length);
        Add(z, x, y, given.length);
    });
}

void ScalarLoopInUb(unsigned char** pointers)
{
    const Arguments<float> given(pointers);
    TPipe pipe;
    Tiled(given, pipe, 2, [&](auto& z, auto& x, auto& y) {
        for (int64_t round = 0; round < given.rounds; ++round) {
            for (int64_t i = 0; i < given.tile; ++i) z.SetValue(i, x.GetValue(i) + y.GetValue(i));
        }
    });
}

void ScalarLoopInGlobalMemory(unsigned char** pointers)
{
    const Arguments<float> given(pointers);
    for (int64_t i = 0; i < given.length; ++i) given.z.SetValue(i, given.x.GetValue(i) + given.y.GetValue(i));
}

void PointerLoop(unsigned char** pointers)
{
    const int64_t length = reinterpret_cast<Numbers*>(pointers[3])->length;
    const auto x = reinterpret_cast<__gm__ float*>(pointers[0]), y = reinterpret_cast<__gm__ float*>(pointers[1]);
    const auto z = reinterpret_cast<__gm__ float*>(pointers[2]);
    for (int64_t i = 0; i < length; ++i) z[i] = x[i] + y[i];
}

}  // namespace

OPSREPO_KERNEL_TABLE({0, TiledAdd<float>}, {1, TiledAdd<half>}, {2, TiledAdd<bfloat16_t>}, {3, OneInstruction},
                     {4, ScalarLoopInUb}, {5, ScalarLoopInGlobalMemory}, {6, PointerLoop}, {7, NewOffsets})

// The baselines, built with the same flags, but with no access logged.
#pragma GCC visibility push(default)

extern "C" __attribute__((no_sanitize_thread)) void CallBack(void (*callback)(), int64_t rounds)
{
    for (int64_t round = 0; round < rounds; ++round) callback();
}

// Its speed changes by half with where it lies in a cache line.
extern "C" __attribute__((no_sanitize_thread, aligned(64))) void PlainLoop(const float* x, const float* y, float* z, int64_t length, int64_t rounds)
{
    for (int64_t round = 0; round < rounds; ++round) {
        for (int64_t i = 0; i < length; ++i) z[i] = x[i] + y[i];
    }
}

#pragma GCC visibility pop
