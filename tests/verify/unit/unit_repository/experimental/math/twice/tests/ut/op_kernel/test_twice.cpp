#include <fstream>

#include "gtest/gtest.h"
#include "run_tiling.h"
#include "tikicpulib.h"

using namespace AscendC;

extern "C" __global__ __aicore__ void twice(GM_ADDR x, GM_ADDR y, GM_ADDR tiling);

// In place, which is safe only because these are not the real sources.
const std::string IN_DATA = "cd ../../../../experimental/math/twice/tests/ut/op_kernel/twice_data && ";
const std::string DATA = "../../../../experimental/math/twice/tests/ut/op_kernel/twice_data/";

struct Kernel : testing::Test {
    static void SetUpTestSuite()
    {
        system("chmod 755 no_such_folder");
        system((IN_DATA + "python3 data.py make").c_str());
    }

    void Launch(uint64_t key, size_t outputBytes = 256)
    {
        const Tiled tiled = RunTiling("Twice", 64, 2);
        auto *x = (uint8_t*)GmAlloc(256), *y = (uint8_t*)GmAlloc(outputBytes), *tiling = (uint8_t*)GmAlloc(4);
        std::ifstream(DATA + "x.bin").read((char*)x, 256);
        memcpy(tiling, tiled.data.data(), 4);
        ICPU_SET_TILING_KEY(key);
        ICPU_RUN_KF(twice, tiled.blocks, x, (uint8_t*)(y), tiling);
        printf("host code printed %d\n", 42);
        std::ofstream(DATA + "y.bin").write((char*)y, outputBytes);
    }
};

TEST_F(Kernel, Overruns) { Launch(5, 128); }
TEST_F(Kernel, OverrunsAgain) { Launch(5, 128); }
TEST_F(Kernel, FailsItsScript) { Launch(6), system((IN_DATA + "python3 data.py 3").c_str()); }
TEST_F(Kernel, IsOnlyToldSo) { Launch(6), system((IN_DATA + "python3 data.py 0").c_str()); }
TEST_F(Kernel, CrashesOnTheDevice) { ICPU_RUN_KF(twice, 1, nullptr, nullptr, nullptr); }
TEST_F(Kernel, CrashesOnTheHost) { *(volatile int*)nullptr = 1; }  // crashes
TEST_F(Kernel, FreesTwice) { void* once = GmAlloc(8); GmFree(once), GmFree(once); }
TEST_F(Kernel, Doubles) { Launch(5), system((IN_DATA + "python3 data.py 3").c_str()); }
