#include "matmul_policy.h"

#include <algorithm>
#include <array>
#include <numeric>
#include <tuple>

#include "matmul_variant.h"

namespace opsrepo::host {
namespace {

using namespace matmul_tiling;
using Request = MatmulApiTilingBase;
using Tiling = AscendC::tiling::TCubeTiling;
using Sizes = std::array<int64_t, 3>;
enum Axis { M, N, K };

constexpr int64_t FRACTAL = 16, LARGEST_BASE = 4095, ANY = INT32_MAX;
constexpr int64_t RESIDENT_TILES = 3;  // along M and K, in the schedule N_BUFFER_33

// A variant's preferences. Each gives way to the request and to the rules.
struct Taste {
    enum { EVEN, ALONG_M, ALONG_N, RAGGED } split;
    int64_t mostCores;
    Sizes base;
    int32_t order, copiesInL0c;
    int64_t stepKa, stepKb, stepAcross;
};

// With few cores and small bases, even a small product has several tiles along each axis.
constexpr Taste TASTES[TILER_VARIANTS] = {
    {Taste::EVEN, ANY, {128, 256, 256}, 0, 1, 4, 4, 1},
    {Taste::ALONG_N, 3, {16, 32, 16}, 1, 2, 1, 1, 1},
    {Taste::ALONG_M, ANY, {256, 128, ANY}, 1, 1, ANY, ANY, 2},
    {Taste::RAGGED, 6, {48, 16, 48}, 0, 2, 2, ANY, 2},
};

int64_t RoundUp(int64_t size, int64_t unit) { return Pieces(size, unit) * unit; }
int64_t Bits(const MatTilingType& matrix) { return DTYPE_BIT_TAB.at(matrix.dataType); }
int64_t PerBlock(const MatTilingType& matrix) { return 256 / Bits(matrix); }
int64_t SquareSide(const MatTilingType& matrix) { return std::max(FRACTAL, PerBlock(matrix)); }
bool IsNz(const MatTilingType& matrix) { return matrix.type == CubeFormat::NZ; }
bool IsInL1(const MatTilingType& matrix) { return matrix.pos == TPosition::TSCM; }
bool IsTransposed(const MatTilingType& matrix) { return matrix.isTrans != (matrix.type == CubeFormat::COLUMN_MAJOR); }

// All that the request says about one of M, N and K.
struct Dimension {
    int64_t extent, fixedShare, leastShare, mostShare;
    int64_t shareUnit;  // of a share that is not the whole
    int64_t leastBase, mostBase, baseUnit;
    int64_t fullUnit;  // a base that is no multiple of it is padded

    bool HasFixedBase() const { return leastBase == mostBase; }
};

class Chooser {
public:
    Chooser(const Request& request, const Taste& taste) : r_(request), taste_(taste)
    {
        const MatTilingType &a = r_.aType_, &b = r_.bType_;
        const int64_t fullM = IsTransposed(a) ? SquareSide(a) : FRACTAL;
        const int64_t fullN = std::max(IsTransposed(b) ? FRACTAL : SquareSide(b), IsNz(r_.cType_) ? SquareSide(r_.cType_) : 1);
        int64_t unitK = std::max({PerBlock(a), PerBlock(b), !IsTransposed(a) && IsTransposed(b) ? 1 : FRACTAL});
        unitK = std::max<int64_t>(unitK, r_.isSparse_ || r_.madType_ == MatrixMadType::MXMODE ? 64 : 1);
        const auto unit = [](int64_t asked, bool isFractal, int64_t side) { return std::lcm(asked, isFractal ? side : 1); };
        const auto& bases = r_.adjust_;
        dims_[M] = {Given(r_.singleM, r_.orgM), r_.singleCoreM, r_.minSingleM, r_.maxSingleM,
                    unit(r_.alignSingleM, IsNz(a) || IsNz(r_.cType_) || Bits(a) < 8, fullM),
                    bases.minBaseM, bases.maxBaseM, FRACTAL, fullM};
        dims_[N] = {Given(r_.singleN, r_.orgN), r_.singleCoreN, r_.minSingleN, r_.maxSingleN,
                    unit(r_.alignSingleN, IsNz(b) || IsNz(r_.cType_) || Bits(b) < 8, fullN),
                    bases.minBaseN, bases.maxBaseN, FRACTAL, fullN};
        dims_[K] = {Given(r_.singleK, r_.orgKa), r_.singleCoreK, r_.minSingleK, r_.maxSingleK,
                    unit(r_.alignSingleK, true, unitK), bases.minBaseK, bases.maxBaseK, unitK, unitK};
    }

    const char* Choose(int64_t cores, Tiling& tiling) const
    {
        const bool isFixed = r_.singleCoreM != -1 || r_.singleCoreN != -1 || r_.singleCoreK != -1;
        const char* reason = "no split over the cores of SetDim keeps to SetSingleRange and SetAlignSplit";
        for (const Sizes& share : isFixed ? std::vector{FixedShare()} : Shares(cores)) {
            if ((reason = Cut(share, tiling)) == nullptr) {
                // Who fixes the shares also deals them out, to all the cores that they named.
                tiling.usedCoreNum = isFixed ? cores : CoresFor(share);
                return nullptr;
            }
        }
        if (KeepsAResident() && !isFixed) {
            // The kernels of this schedule loop where there are more shares than cores.
            Sizes share = FixedShare();
            share[M] = std::min(share[M], RESIDENT_TILES * std::min<int64_t>(dims_[M].mostBase, 128));
            if (r_.enableSplitK_) {
                share[K] = std::min(share[K], RESIDENT_TILES * std::min(dims_[K].mostBase, 4 * PerBlock(r_.aType_)));
            }
            tiling.usedCoreNum = std::min(cores, CoresFor(share));
            return Cut(share, tiling);
        }
        return reason;
    }

private:
    bool KeepsAResident() const { return r_.scheduleType == ScheduleType::N_BUFFER_33; }
    bool IsOuterProduct() const { return r_.scheduleType == ScheduleType::OUTER_PRODUCT; }
    int64_t Count(const Sizes& share, Axis axis) const { return Pieces(dims_[axis].extent, share[axis]); }
    int64_t CoresFor(const Sizes& share) const { return Count(share, M) * Count(share, N) * Count(share, K); }

    Sizes FixedShare() const
    {
        const auto of = [&](Axis axis) { return Given(dims_[axis].fixedShare, dims_[axis].extent); };
        return {of(M), of(N), of(K)};
    }

    // The sizes that a share may have along one axis.
    std::vector<int64_t> ShareSizes(Axis axis, int64_t cores) const
    {
        const Dimension& d = dims_[axis];
        std::vector<int64_t> sizes;
        for (int64_t count = 1; count <= std::min(cores, d.extent); ++count) {
            const int64_t least = std::max({Pieces(d.extent, count), d.leastShare, d.leastBase - d.baseUnit + 1});
            for (int64_t unit : {d.shareUnit, std::lcm(d.shareUnit, Grain(axis))}) {
                const int64_t size = std::min(RoundUp(least, unit), d.extent);
                if (size <= d.mostShare || d.mostShare <= 0) {
                    sizes.push_back(size);
                }
            }
        }
        std::sort(sizes.begin(), sizes.end());
        sizes.erase(std::unique(sizes.begin(), sizes.end()), sizes.end());
        return sizes;
    }

    // Shares are preferably made of these.
    int64_t Grain(Axis axis) const
    {
        const Dimension& d = dims_[axis];
        return d.HasFixedBase() && d.leastBase > 0 && taste_.split == Taste::EVEN ? d.leastBase : d.fullUnit;
    }

    // Lower is better.
    auto Rank(const Sizes& share) const
    {
        double work = 1;
        int64_t tails = 0, offGrain = 0, slivers = 0;
        for (Axis axis : {M, N, K}) {
            const bool isCut = share[axis] < dims_[axis].extent;
            work *= RoundUp(share[axis], dims_[axis].fullUnit);
            tails += dims_[axis].extent % share[axis] != 0;
            offGrain += isCut && share[axis] % Grain(axis) != 0;
            slivers += isCut && Count(share, axis) > Pieces(dims_[axis].extent, dims_[axis].fullUnit);
        }
        const double alongM = Count(share, M), alongN = Count(share, N), alongK = Count(share, K);
        const double unwanted = slivers + (CoresFor(share) > taste_.mostCores);
        const double keepsK = r_.enableSplitK_ && alongK == 1;
        switch (taste_.split) {
            case Taste::EVEN:  // kernels that were written for round sizes often handle no tail
                return std::array{unwanted + offGrain, keepsK, work * (tails != 0 ? 1.6 : 1), alongK,
                                  dims_[N].extent < taste_.base[N] ? alongM : share[N] < taste_.base[N], 2.0 * share[M] + share[N]};
            case Taste::ALONG_M:
                return std::array{unwanted + offGrain, alongK, -alongM, -alongN, work, 0.0};
            case Taste::ALONG_N:
                return std::array{unwanted + offGrain, keepsK, -alongN, -alongM, work, 0.0};
            default:
                return std::array{unwanted, keepsK, -double(tails), -double(offGrain), -std::min(alongM, alongN), work};
        }
    }

    // Every way to share the work out, the best first.
    std::vector<Sizes> Shares(int64_t cores) const
    {
        std::vector<std::pair<std::array<double, 6>, Sizes>> ranked;
        // Kernels load an operand in TSCM whole, so the other one is split, unless both are there.
        const bool keepsA = IsInL1(r_.aType_) && !IsInL1(r_.bType_), keepsB = IsInL1(r_.bType_) && !IsInL1(r_.aType_);
        const auto ms = ShareSizes(M, keepsA ? 1 : cores), ns = ShareSizes(N, keepsB ? 1 : cores);
        const auto ks = ShareSizes(K, r_.enableSplitK_ ? cores : 1);
        for (int64_t m : ms) {
            for (int64_t n : ns) {
                for (auto k = ks.rbegin(); k != ks.rend() && CoresFor({m, n, *k}) <= cores; ++k) {
                    ranked.push_back({Rank({m, n, *k}), {m, n, *k}});
                }
            }
        }
        std::sort(ranked.begin(), ranked.end());
        std::vector<Sizes> shares;
        for (const auto& entry : ranked) {
            shares.push_back(entry.second);
        }
        return shares;
    }

    // The bases that may cut a share, from the smallest.
    std::vector<int64_t> Bases(Axis axis, int64_t share) const
    {
        const Dimension& d = dims_[axis];
        const int64_t padded = RoundUp(share, d.fullUnit);
        // The toolkit ignores a wish for baseK, so it may not be the cause of a refusal.
        int64_t least = std::max<int64_t>(axis == K ? std::min(d.leastBase, padded) : d.leastBase, 1);
        const int64_t wished = axis == K ? RoundUp(d.mostBase, d.baseUnit) : d.mostBase;
        if (KeepsAResident() && axis != N) {
            least = std::max(least, Pieces(share, RESIDENT_TILES));
        } else if (IsOuterProduct() && axis == K && (r_.mmConfigType == 1 || r_.batchNum > 0)) {
            least = std::max(least, share);
        }
        const int64_t most = std::min({wished, LARGEST_BASE, padded});
        std::vector<int64_t> bases;
        for (int64_t base = RoundUp(least, d.baseUnit); base <= most; base += d.baseUnit) {
            bases.push_back(base);
        }
        return bases;
    }

    int64_t Favourite(Axis axis, const std::vector<int64_t>& fitting) const
    {
        const int64_t wanted = std::min(taste_.base[axis], fitting.back());
        const auto rank = [&](int64_t base) {
            return std::tuple(base % dims_[axis].fullUnit != 0, base > wanted, std::abs(base - wanted));
        };
        return *std::min_element(fitting.begin(), fitting.end(), [&](int64_t a, int64_t b) { return rank(a) < rank(b); });
    }

    int64_t L1Bytes(const Tiling& t) const
    {
        int64_t bytes = (IsInL1(r_.aType_) ? 0 : BytesOfA(r_, t.baseM, t.baseK) * t.depthA1) +
                        (IsInL1(r_.bType_) ? 0 : BytesOfB(r_, t.baseN, t.baseK) * t.depthB1);
        if (r_.madType_ == MatrixMadType::MXMODE) {  // a byte of scale for 32 elements
            bytes += (RoundUp(t.baseM, 32) * t.depthA1 + RoundUp(t.baseN, 32) * t.depthB1) * Pieces(t.baseK, 32);
        }
        bytes += r_.isBias && !IsInL1(r_.biasType_) ? t.baseN * Bits(r_.biasType_) / 8 : 0;
        return bytes + (r_.deqType == DequantType::TENSOR ? int64_t(t.baseN) * sizeof(uint64_t) : 0);
    }

    const char* Overflow(const Tiling& t) const
    {
        const BufferPool& room = r_.bufferPool_;
        return BytesOfA(r_, t.baseM, t.baseK) * t.dbL0A > room.l0ASize   ? "baseM x baseK does not fit into L0A"
               : BytesOfB(r_, t.baseN, t.baseK) * t.dbL0B > room.l0BSize ? "baseK x baseN does not fit into L0B"
               : int64_t(t.baseM) * t.baseN * FP32_BYTES * t.dbL0C > room.l0CSize ? "baseM x baseN does not fit into L0C"
               : r_.isBias && t.baseN * FP32_BYTES > room.btSize ? "the bias of baseN columns does not fit into the bias table"
               : L1Bytes(t) > room.l1Size                        ? "the base tiles do not fit into L1"
                                                                 : nullptr;
    }

    // With the fewest tiles in L1 that the request allows.
    Tiling Plain(const Sizes& share, const Sizes& base, int32_t copies) const
    {
        Tiling t;
        t.singleCoreM = share[M], t.singleCoreN = share[N], t.singleCoreK = share[K];
        t.baseM = base[M], t.baseN = base[N], t.baseK = base[K];
        t.dbL0A = t.dbL0B = copies, t.dbL0C = IsOuterProduct() ? 2 : 1;
        const bool holdsA = IsInL1(r_.aType_) || KeepsAResident(), holdsB = IsInL1(r_.bType_);
        t.stepM = holdsA ? Pieces(share[M], base[M]) : 1;
        t.stepN = holdsB ? Pieces(share[N], base[N]) : 1;
        t.stepKa = holdsA ? Pieces(share[K], base[K]) : 1;
        t.stepKb = holdsB || KeepsAResident() ? Pieces(share[K], base[K]) : 1;
        t.depthA1 = std::min(int64_t(t.stepM) * t.stepKa, ANY), t.depthB1 = std::min(int64_t(t.stepN) * t.stepKb, ANY);
        return t;
    }

    const char* Cut(const Sizes& share, Tiling& tiling) const
    {
        const std::vector<int64_t> bases[] = {Bases(M, share[M]), Bases(N, share[N]), Bases(K, share[K])};
        if (bases[M].empty() || bases[N].empty() || bases[K].empty()) {
            return "SetFixSplit, SetSplitRange or the schedule asks for a base larger than a core's share";
        }
        Sizes base = {bases[M][0], bases[N][0], bases[K][0]};
        if (const char* reason = Overflow(Plain(share, base, 1))) {
            return reason;
        }
        const int32_t copies = Overflow(Plain(share, base, 2)) == nullptr ? 2 : 1;
        for (Axis axis : {M, N, K}) {
            std::vector<int64_t> fitting;
            for (int64_t size : bases[axis]) {
                base[axis] = size;
                if (Overflow(Plain(share, base, copies)) == nullptr) {
                    fitting.push_back(size);
                }
            }
            base[axis] = Favourite(axis, fitting);
        }
        Tiling t = Plain(share, base, copies);
        Deepen(t);
        if (!BatchFits(t)) {
            return "the matrices of one batch do not fit into L1";
        }
        t.usedCoreNum = tiling.usedCoreNum;
        t.iterateOrder = r_.traverse_ != MatrixTraverse::NOSET ? r_.traverse_ == MatrixTraverse::FIRSTN : taste_.order;
        t.shareL1Size = L1Bytes(t), t.shareL0CSize = t.baseM * t.baseN * FP32_BYTES;
        t.mxTypePara = r_.madType_ == MatrixMadType::MXMODE ? 0x01010101 : 0;
        tiling = t;
        return nullptr;
    }

    // Spends the room that is left on double buffers and on longer loads.
    void Deepen(Tiling& t) const
    {
        const auto attempt = [&](auto change) {
            Tiling changed = t;
            change(changed);
            const bool fits = Overflow(changed) == nullptr;
            t = fits ? changed : t;
            return fits;
        };
        attempt([](Tiling& c) { c.dbL0A = 2; });
        attempt([](Tiling& c) { c.dbL0B = 2; });
        attempt([&](Tiling& c) { c.dbL0C = std::max(c.dbL0C, taste_.copiesInL0c); });
        if (KeepsAResident()) {
            return;
        }
        const int64_t tilesK = Pieces(t.singleCoreK, t.baseK);
        const bool loadsA = !IsInL1(r_.aType_), loadsB = !IsInL1(r_.bType_);
        // The two steps along K must divide each other, so they are equal, or one of them is all of K.
        const auto load = [&](int64_t stepKa, int64_t stepKb) {
            return attempt([&](Tiling& c) {
                if (loadsA) {
                    c.stepKa = stepKa, c.depthA1 = stepKa * (stepKa < tilesK ? 2 : 1);
                }
                if (loadsB) {
                    c.stepKb = stepKb, c.depthB1 = stepKb * (stepKb < tilesK ? 2 : 1);
                }
            });
        };
        int64_t step = std::min({tilesK, taste_.stepKa, taste_.stepKb, int64_t(r_.bufferPool_.l1Size) / 512});
        while (step > 0 && !load(step, step)) {
            --step;
        }
        if (step > 0 && taste_.stepKb > taste_.stepKa) {
            load(step, tilesK);
        }
        // Only what holds all of K may hold several tiles across.
        const int64_t across = IsOuterProduct() ? 2 : taste_.stepAcross;
        if (loadsA && t.stepKa == tilesK) {
            attempt([&](Tiling& c) { c.depthA1 *= c.stepM = std::min(across, Pieces(c.singleCoreM, c.baseM)); });
        }
        if (loadsB && t.stepKb == tilesK) {
            attempt([&](Tiling& c) { c.depthB1 *= c.stepN = std::min(across, Pieces(c.singleCoreN, c.baseN)); });
        }
    }

    // Only the NORMAL layout can be loaded a part at a time.
    bool BatchFits(const Tiling& t) const
    {
        const double elements = (double(t.singleCoreM) + t.singleCoreN) * t.singleCoreK + (r_.isBias ? t.singleCoreN : 0);
        return r_.isBMNKBmm || elements * r_.batchNum * Bits(r_.aType_) / 8 <= r_.bufferPool_.l1Size;
    }

    const Request& r_;
    const Taste& taste_;
    Dimension dims_[3];
};

}  // namespace

int64_t BytesOfA(const Request& request, int64_t m, int64_t k)
{
    const MatTilingType& a = request.aType_;
    return RoundUp(m, IsTransposed(a) ? SquareSide(a) : FRACTAL) * k * Bits(a) / 8;
}

int64_t BytesOfB(const Request& request, int64_t n, int64_t k)
{
    const MatTilingType& b = request.bType_;
    return RoundUp(n, IsTransposed(b) ? FRACTAL : SquareSide(b)) * k * Bits(b) / 8;
}

const char* ChooseTiling(const Request& request, int32_t cores, int32_t variant, Tiling& tiling)
{
    return Chooser(request, TASTES[variant]).Choose(cores, tiling);
}

}  // namespace opsrepo::host
