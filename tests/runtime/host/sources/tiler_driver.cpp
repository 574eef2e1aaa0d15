// Reads one request from each line, as calls with their numbers, and prints GetTiling's status and answer.
#include <iostream>
#include <sstream>

#include "tiling/tiling_api.h"

using namespace matmul_tiling;

int main()
{
    for (std::string line; std::getline(std::cin, line);) {
        MultiCoreMatmulTiling tiler(*platform_ascendc::PlatformAscendCManager::GetInstance());
        std::istringstream calls(line);
        for (std::string name; calls >> name;) {
            int v[6] = {};
            for (int& number : v) {
                calls >> number;
            }
            const auto at = TPosition(v[0]);
            const auto format = CubeFormat(v[1]);
            const auto dtype = DataType(v[2]);
            if (name == "a") tiler.SetAType(at, format, dtype, v[3]);
            if (name == "b") tiler.SetBType(at, format, dtype, v[3]);
            if (name == "c") tiler.SetCType(at, format, dtype);
            if (name == "bias") tiler.SetBiasType(at, format, dtype), tiler.EnableBias(true);
            if (name == "shape") tiler.SetShape(v[0], v[1], v[2]);
            if (name == "org") tiler.SetOrgShape(v[0], v[1], v[2], v[3]);
            if (name == "dim") tiler.SetDim(v[0]);
            if (name == "fix") tiler.SetFixSplit(v[0], v[1], v[2]);
            if (name == "single") tiler.SetSingleShape(v[0], v[1], v[2]);
            if (name == "single_range") tiler.SetSingleRange(v[0], v[1], v[2], v[3], v[4], v[5]);
            if (name == "base_range") tiler.SetSplitRange(v[0], v[1], v[2], v[3], v[4], v[5]);
            if (name == "align") tiler.SetAlignSplit(v[0], v[1], v[2]);
            if (name == "space") tiler.SetBufferSpace(v[0], v[1]);
            if (name == "split_k") tiler.EnableMultiCoreSplitK(true);
            if (name == "schedule") tiler.SetMatmulConfigParams(1, false, ScheduleType(v[0]));
            if (name == "traverse") tiler.SetTraverse(MatrixTraverse(v[0]));
        }
        optiling::TCubeTiling recorded;
        int32_t fields[50];
        std::cout << tiler.GetTiling(recorded);
        recorded.SaveToBuffer(fields, sizeof fields);
        for (int32_t field : fields) {
            std::cout << ' ' << field;
        }
        std::cout << '\n';
    }
}
