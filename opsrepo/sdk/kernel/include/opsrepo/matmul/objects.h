// MatmulImpl and MatmulClient. They hold only a handle: the state and the work are the device's (opsrepo/device/isa/matmul).
#pragma once

#include "opsrepo/matmul/static_tiling.h"

#ifndef OPSREPO_SCAN
namespace opsrepo::mm {

using AscendC::GlobalTensor;
using AscendC::LocalTensor;
using Callback = void (*)(Site);

// Lets the device do what the last call began, a stage at a time. It may ask for one of an object's callbacks.
OPSREPO_OUTLINE uint64_t Finish(Site site, const Callback* callbacks)
{
    for (;;) {
        const isa::MatmulProgress progress = isa::MatmulStage(nullptr, site);
        if (progress.isDone) return progress.value;
        if (progress.needsCallback) callbacks[progress.value](site);
    }
}

// The words are listed in opsrepo/device/isa/matmul/callbacks.py.
template <class Functions>
void CallBack(Site site)
{
    uint64_t w[13];
    for (uint32_t at = 0; at < 13; ++at) w[at] = isa::MatmulCallbackWord(at, site);
    const LocalTensor<int8_t> tile(w[0] ? AscendC::TPosition::A1 : AscendC::TPosition::CO1, w[1], w[2]);
    const void* global = reinterpret_cast<const void*>(w[3]);
    if (w[0]) return Functions::OpsrepoIn(w[0] == 1, tile, global, w[6], w[7], w[8], w[9], w[4], w[5]);
    AscendC::DataCopyOutParams params;
    params.curM = w[6], params.curN = w[7], params.cBurstNum = w[8], params.burstLen = w[9], params.dstStride = w[10];
    params.oriNSize = w[11], params.quantScalar = w[12];
    Functions::OpsrepoOut(global, tile, &params, w[4], w[5]);
}

template <class Functions>
constexpr Callback CallbackOf()
{
    if constexpr (std::is_same<Functions, AscendC::MatmulCallBackFunc<>>::value) return nullptr;
    else return CallBack<Functions>;
}

template <auto> struct Pointer;
template <auto Function>
inline constexpr bool isGiven = !std::is_same<Pointer<Function>, Pointer<static_cast<decltype(Function)>(nullptr)>>::value;

template <class Type, class = void> inline constexpr bool isSparse = false;
template <class Type> inline constexpr bool isSparse<Type, decltype(void(Type::indexPosition))> = true;

template <class Type>
constexpr isa::MatmulOperand OperandOf()
{
    return {Type::pos, static_cast<isa::MatmulFormat>(Type::format), dtypeOf<typename Type::T>, Type::isTrans,
            static_cast<isa::MatmulLayout>(Type::layout), Type::ibShare, isSparse<Type>, AscendC::PhyPosIsUB(Type::srcPos)};
}

template <MATMUL_POLICY_TEMPLATE_OF(Policy)>
constexpr isa::MatmulPolicyKind KindOf()
{
#define OPSREPO_IF_IT_IS(Name)                                                                                        \
    if (std::is_same<Policy<CFG_NORM, void, void, void, void, void>,                                                  \
                     AscendC::Impl::Detail::Name<CFG_NORM, void, void, void, void, void>>::value) return isa::MatmulPolicyKind::Name;
    OPSREPO_IF_IT_IS(MatmulPolicy) OPSREPO_IF_IT_IS(TrianUpperMatmulPolicy) OPSREPO_IF_IT_IS(TrianLowerMatmulPolicy)
    OPSREPO_IF_IT_IS(NBuffer33MatmulPolicy) OPSREPO_IF_IT_IS(SplitMMatmulPolicy) OPSREPO_IF_IT_IS(SplitNMatmulPolicy)
#undef OPSREPO_IF_IT_IS
    return isa::MatmulPolicyKind::OWN;
}

constexpr isa::MatmulOptions OptionsOf(const MatmulConfig& c)
{
    return {c.doMultiDataLoad, c.doSpecialMDL, c.intrinsicsCheck, c.isNBatch, static_cast<isa::MatmulBatchMode>(c.batchMode),
            c.isBiasBatch, c.enableSetBias, c.enableSetTail, c.enableQuantVector, c.enableGetTensorC, c.enableSetOrgShape,
            c.enableInit, c.iterateMode, c.intraBlockPartSum, static_cast<int32_t>(c.iterateOrder),
            c.scheduleType == ScheduleType::OUTER_PRODUCT, c.isPartialOutput, c.enableMixDualMaster, c.isEnableChannelSplit,
            c.enableRelu, c.decompMode != DecompressionMode::DECOMP_NONE, c.isCO1Shared * c.sharedCO1BufferSize,
            c.baseMN, c.enableEnd, c.doNorm, c.doBasicBlock, c.doSpecialBasicBlock, c.doIBShareNorm, c.basicM, c.basicN, c.basicK,
            c.singleCoreM, c.singleCoreN, c.singleCoreK, c.isA2B2Shared, c.enableSetDefineData,
            static_cast<isa::MatmulBatchOutput>(c.bmmOutMode)};
}

inline const TCubeTiling* Merged(const TCubeTiling* given, const MatmulConfig&, TCubeTiling&) { return given; }
inline const TCubeTiling* Merged(const TCubeTiling* given, const MatmulApiStaticTiling& fixed, TCubeTiling& merged)
{
    if (given) merged = *given;
#define OPSREPO_FIELD(name) if (fixed.name != -1) merged.name = fixed.name;
    OPSREPO_STATIC_TILING_FIELDS(OPSREPO_FIELD)
#undef OPSREPO_FIELD
    return given || fixed.singleCoreM != -1 ? &merged : nullptr;
}

template <class T>
OPSREPO_INLINE uint8_t* Bytes(const GlobalTensor<T>& tensor) { return (uint8_t*)tensor.address_; }
template <class T>
OPSREPO_INLINE LocalTensor<uint8_t> Bytes(const LocalTensor<T>& tensor) { return tensor.template ReinterpretCast<uint8_t>(); }

// What the two classes share.
template <bool IsClient, class A, class B, class C, class Bias, const auto& Config, class Functions, MATMUL_POLICY_TEMPLATE_OF(Policy)>
class Object {
protected:
    using Left = typename A::T;
    using Right = typename B::T;
    using Result = typename C::T;
    using Role = isa::MatmulRole;

public:
    using AType = A;
    using BType = B;
    using CType = C;
    using BiasType = Bias;
    using CallBack = Functions;
    static constexpr bool opsrepoIsDualMaster = AscendC::ToMatmulConfig(Config).enableMixDualMaster;
    static constexpr Callback opsrepoCallback = CallbackOf<Functions>();

    void Init(const TCubeTiling* tiling, AscendC::TPipe* = nullptr, OPSREPO_SITE) { OpsrepoInit(tiling, false, site); }
    void OpsrepoInit(const TCubeTiling* tiling, bool registers, Site site)
    {
        TCubeTiling merged;
        isa::MatmulInit(Open(site), reinterpret_cast<const int32_t*>(Merged(tiling, Config, merged)), registers, site);
    }

    void SetOrgShape(int m, int n, int k, OPSREPO_SITE) { SetOrgShape(m, n, k, k, 0, site); }
    void SetOrgShape(int m, int n, int ka, int kb, int kc = 0, OPSREPO_SITE) { isa::MatmulSetOrgShape(Id(site), m, n, ka, kb, kc, site); }
    void SetSingleShape(int m, int n, int k, OPSREPO_SITE) { SetTail(m, n, k, site); }
    void SetTail(int m = -1, int n = -1, int k = -1, OPSREPO_SITE) { isa::MatmulSetTail(Id(site), m, n, k, site); }
    void SetHF32(bool enable = false, int32_t rounding = 0, OPSREPO_SITE) { isa::MatmulSetHF32(Id(site), enable, rounding, site); }

    void SetTensorA(const GlobalTensor<Left>& a, bool transposed = false, OPSREPO_SITE) { Set(Role::A, Bytes(a), transposed, site); }
    void SetTensorA(const LocalTensor<Left>& a, bool transposed = false, OPSREPO_SITE) { Set(Role::A, Bytes(a), transposed, site); }
    void SetTensorA(Left scalar, OPSREPO_SITE) { isa::MatmulSetScalarA(Id(site), static_cast<float>(scalar), site); }
    void SetTensorB(const GlobalTensor<Right>& b, bool transposed = false, OPSREPO_SITE) { Set(Role::B, Bytes(b), transposed, site); }
    void SetTensorB(const LocalTensor<Right>& b, bool transposed = false, OPSREPO_SITE) { Set(Role::B, Bytes(b), transposed, site); }
    void SetTensorB(Right, OPSREPO_SITE) { isa::MatmulLacks("SetTensorB with a scalar", site); }
    void SetBias(const GlobalTensor<typename Bias::T>& bias, OPSREPO_SITE) { Set(Role::bias, Bytes(bias), false, site); }
    void SetBias(const LocalTensor<typename Bias::T>& bias, OPSREPO_SITE) { Set(Role::bias, Bytes(bias), false, site); }
    void DisableBias(OPSREPO_SITE) { isa::MatmulDisableBias(Id(site), site); }
    void ClearBias(OPSREPO_SITE) { DisableBias(site); }
    void SetQuantScalar(uint64_t word, OPSREPO_SITE) { isa::MatmulSetQuantScalar(Id(site), word, site); }
    void SetQuantVector(const GlobalTensor<uint64_t>& words, OPSREPO_SITE) { Set(Role::quantTensor, Bytes(words), false, site); }
    void SetQuantVector(const LocalTensor<uint64_t>& words, OPSREPO_SITE) { Set(Role::quantTensor, Bytes(words), false, site); }
    void SetSparseIndex(const GlobalTensor<uint8_t>& index, OPSREPO_SITE) { Set(Role::index, Bytes(index), false, site); }
    void SetAntiQuantScalar(Left, Left, OPSREPO_SITE) { isa::MatmulLacks("SetAntiQuantScalar", site); }
    void SetAntiQuantVector(const LocalTensor<Left>&, const LocalTensor<Left>&, OPSREPO_SITE) { isa::MatmulLacks("SetAntiQuantVector", site); }
    void SetUserDefInfo(uint64_t word, OPSREPO_SITE) { isa::MatmulSetUserDefInfo(Id(site), word, site); }
    void SetSelfDefineData(uint64_t word, OPSREPO_SITE) { isa::MatmulSetSelfDefineData(Id(site), word, site); }

    template <class T>
    void SetWorkspace(const T* address, int, OPSREPO_SITE) { isa::MatmulSetWorkspace(Id(site), (uint8_t*)address, site); }
    template <class T>
    void SetWorkspace(const GlobalTensor<T>& tensor, OPSREPO_SITE) { SetWorkspace(tensor.GetPhyAddr(), 0, site); }
    // Only chips whose cores have both units work in UB.
    void SetLocalWorkspace(const LocalTensor<uint8_t>&) {}

    template <bool Sync = true>
    bool Iterate(bool partialSum = false, OPSREPO_SITE) { return isa::MatmulIterate(Id(site), Sync, partialSum, site), Run(site); }
    template <bool Sync = true, class T>
    bool Iterate(bool partialSum, const LocalTensor<T>& sums, OPSREPO_SITE)
    {
        return isa::MatmulIterateInto(Id(site), partialSum, Bytes(sums), site), Run(site);
    }

    template <bool Sync = true>
    void IterateAll(const GlobalTensor<Result>& c, uint8_t atomic = 0, bool sequential = false, bool willWait = false,
                    bool isFake = false, OPSREPO_SITE)
    {
        isa::MatmulIterateAll(Id(site), Bytes(c), {Sync, atomic, sequential, willWait}, isFake, site), Run(site);
    }
    template <bool Sync = true>
    void IterateAll(const LocalTensor<Result>& c, uint8_t atomic = 0, bool sequential = false, bool willWait = false, OPSREPO_SITE)
    {
        isa::MatmulIterateAll(Id(site), Bytes(c), {Sync, atomic, sequential, willWait}, false, site), Run(site);
    }

    template <bool Sync = true>
    void GetTensorC(const GlobalTensor<Result>& c, uint8_t atomic = 0, bool sequential = false, OPSREPO_SITE)
    {
        isa::MatmulGetTensorC(Id(site), Bytes(c), {Sync, atomic, sequential, false}, site), Run(site);
    }
    template <bool Sync = true, bool Pad = false>
    void GetTensorC(const LocalTensor<Result>& c, uint8_t atomic = 0, bool sequential = false, uint32_t = 0, uint32_t = 0,
                    uint32_t = 0, uint32_t = 0, OPSREPO_SITE)
    {
        if (Pad) isa::MatmulLacks("GetTensorC with doPad", site);
        isa::MatmulGetTensorC(Id(site), Bytes(c), {Sync, atomic, sequential, false}, site), Run(site);
    }
    template <bool Sync = true>
    void GetTensorC(const GlobalTensor<Result>& c, const LocalTensor<Result>& copy, uint8_t atomic = 0, bool sequential = false, OPSREPO_SITE)
    {
        isa::MatmulGetTensorCTwice(Id(site), Bytes(c), Bytes(copy), {Sync, atomic, sequential, false}, site), Run(site);
    }

    template <bool = true>
    MatrixOffset GetOffsetC(OPSREPO_SITE) { return isa::MatmulLacks("GetOffsetC", site), MatrixOffset{}; }
    void End(OPSREPO_SITE) { isa::MatmulEnd(Id(site), site); }
    void SetSubBlockIdx(uint8_t index, OPSREPO_SITE) { isa::MatmulSetSubBlockIdx(Open(site), subBlock = index, site); }
    uint8_t GetSubBlockIdx() const { return subBlock; }

protected:
    OPSREPO_OUTLINE uint32_t Open(Site site)
    {
        static constexpr isa::MatmulSettings settings{
            IsClient, OperandOf<A>(), OperandOf<B>(), OperandOf<C>(), OperandOf<Bias>(), KindOf<Policy>(),
            isGiven<Functions::CopyA1Ptr>, isGiven<Functions::CopyB1Ptr>, isGiven<Functions::DataCopyOutPtr>,
            OptionsOf(AscendC::ToMatmulConfig(Config))};
        return handle = isa::MatmulOpen(handle, settings, site);
    }
    OPSREPO_OUTLINE uint32_t Id(Site site) { return handle ? handle : Open(site); }
    static uint64_t Run(Site site) { return Finish(site, &opsrepoCallback); }

    template <class Tensor>
    OPSREPO_OUTLINE void Set(Role role, const Tensor& tensor, bool transposed, Site site)
    {
        isa::MatmulSetTensor(Id(site), role, tensor, transposed, site);
        if (!std::is_pointer<Tensor>::value) Run(site);
    }

private:
    uint32_t handle = 0;
    uint8_t subBlock = 0;
};

}  // namespace opsrepo::mm

namespace AscendC {

template <class A, class B, class C, class Bias = C, const auto& Config = CFG_NORM, class Functions = MatmulCallBackFunc<>,
          MATMUL_POLICY_DEFAULT_OF(MatmulPolicy), class = void>
class MatmulImpl : public opsrepo::mm::Object<false, A, B, C, Bias, Config, Functions, MATMUL_POLICY> {
public:
    void SetBatchNum(int32_t a, int32_t b, OPSREPO_SITE) { opsrepo::isa::MatmulSetBatchNum(this->Id(site), a, b, site); }
    void SetNBatchOutNum(int32_t count, OPSREPO_SITE) { opsrepo::isa::MatmulSetNBatchOutNum(this->Id(site), count, site); }

    template <class Tensor>
    void IterateBatch(const Tensor& c, bool partialSum, uint8_t atomic, bool sequential, uint32_t strideA = 0,
                      uint32_t strideB = 0, uint32_t = 0, OPSREPO_SITE)
    {
        opsrepo::isa::MatmulIterateBatch(this->Id(site), opsrepo::mm::Bytes(c), {true, atomic, sequential, false},
                                         {0, 0, strideA, strideB, partialSum}, site);
        this->Run(site);
    }
};

template <class A, class B, class C, class Bias = C, const auto& Config = CFG_NORM, class Functions = MatmulCallBackFunc<>,
          MATMUL_POLICY_DEFAULT_OF(MatmulPolicy)>
class MatmulClient : public opsrepo::mm::Object<true, A, B, C, Bias, Config, Functions, MATMUL_POLICY> {
    using Base = opsrepo::mm::Object<true, A, B, C, Bias, Config, Functions, MATMUL_POLICY>;
    using Result = typename C::T;

public:
    using Base::GetTensorC;
    template <bool Sync = true>
    GlobalTensor<Result> GetTensorC(uint8_t = 0, bool = false, OPSREPO_SITE)
    {
        return opsrepo::isa::MatmulFindTile(this->Id(site), site), Found(site);
    }
    void AsyncGetTensorC(const LocalTensor<Result>& c, OPSREPO_SITE)
    {
        opsrepo::isa::MatmulAsyncGetTensorC(this->Id(site), opsrepo::mm::Bytes(c), site), this->Run(site);
    }
    void WaitGetTensorC(OPSREPO_SITE) { opsrepo::isa::MatmulWaitGetTensorC(site); }
    void WaitIterateAll(OPSREPO_SITE) { opsrepo::isa::MatmulWaitIterateAll(this->Id(site), site), this->Run(site); }
    void WaitIterateBatch(OPSREPO_SITE) { opsrepo::isa::MatmulWaitIterateBatch(this->Id(site), site), this->Run(site); }

    template <bool Sync = true, bool WillWait = false, class Tensor>
    void IterateBatch(const Tensor& c, uint32_t batchA, uint32_t batchB, bool sequential, uint32_t strideA = 0,
                      uint32_t strideB = 0, uint32_t = 0, bool partialSum = false, uint8_t atomic = 0, OPSREPO_SITE)
    {
        opsrepo::isa::MatmulIterateBatch(this->Id(site), opsrepo::mm::Bytes(c), {Sync, atomic, sequential, WillWait},
                                         {batchA, batchB, strideA, strideB, partialSum}, site);
        this->Run(site);
    }
    template <bool Sync = true, bool WillWait = false>
    void IterateNBatch(uint32_t loops, uint32_t batchA, uint32_t batchB, bool sequential, uint32_t strideA = 0,
                       uint32_t strideB = 0, uint32_t = 0, bool partialSum = false, uint8_t atomic = 0, OPSREPO_SITE)
    {
        opsrepo::isa::MatmulIterateNBatch(this->Id(site), loops, {Sync, atomic, sequential, WillWait},
                                          {batchA, batchB, strideA, strideB, partialSum}, site);
        this->Run(site);
    }

    template <bool Sync = true>
    GlobalTensor<Result> GetBatchTensorC(uint32_t batchA, uint32_t batchB, bool = false, OPSREPO_SITE)
    {
        return opsrepo::isa::MatmulFindBatch(this->Id(site), batchA, batchB, site), Found(site);
    }
    template <bool Sync = true>
    void GetBatchTensorC(const LocalTensor<Result>& c, uint32_t batchA, uint32_t batchB, bool = false, OPSREPO_SITE)
    {
        opsrepo::isa::MatmulGetBatchTensorC(this->Id(site), opsrepo::mm::Bytes(c), batchA, batchB, site), this->Run(site);
    }
    template <bool Sync = true>
    GlobalTensor<Result> GetBatchC(uint32_t batchA, uint32_t batchB, bool sequential = false, OPSREPO_SITE)
    {
        return GetBatchTensorC(batchA, batchB, sequential, site);
    }
    template <bool Sync = true>
    void GetBatchC(const LocalTensor<Result>& c, uint32_t batchA, uint32_t batchB, bool sequential = false, OPSREPO_SITE)
    {
        GetBatchTensorC(c, batchA, batchB, sequential, site);
    }

private:
    GlobalTensor<Result> Found(opsrepo::Site site)
    {
        GlobalTensor<Result> found;
        const uint64_t address = this->Run(site);
        found.SetGlobalBuffer(reinterpret_cast<Result*>(address), opsrepo::isa::MatmulFoundCount(this->Id(site), site));
        return found;
    }
};

}  // namespace AscendC
#endif
