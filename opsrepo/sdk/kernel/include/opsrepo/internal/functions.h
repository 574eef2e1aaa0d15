// Undocumented functions that are a documented one under another name. opsrepo/device/isa/internal/raw_forms.py has more.
#pragma once

namespace AscendC {

template <class T>
void TransDataTo5HDImpl(const uint64_t dstList[16], const uint64_t srcList[16], const TransDataTo5HDParams& params, OPSREPO_SITE)
{
    TransDataTo5HD<T>(dstList, srcList, params, site);
}
template <class T>
void TransDataTo5HDImpl(T* const dstList[16], T* const srcList[16], const TransDataTo5HDParams& params, OPSREPO_SITE)
{
    TransDataTo5HD<T>(reinterpret_cast<const uint64_t*>(dstList), reinterpret_cast<const uint64_t*>(srcList), params, site);
}

template <class T>
void DataCopyUB2UBIntf(const LocalTensor<T>& dst, const LocalTensor<T>& src, const DataCopyParams& params, OPSREPO_SITE)
{
    DataCopy(dst, src, params, site);
}

template <class T, class U, class S>
void MmadImpl(const LocalTensor<T>& dst, const LocalTensor<U>& a, const LocalTensor<S>& b, const MmadParams& params, OPSREPO_SITE)
{
    Mmad(dst, a, b, params, site);
}
template <class T, class U, class S, class V>
void MmadImpl(const LocalTensor<T>& dst, const LocalTensor<U>& a, const LocalTensor<S>& b, const LocalTensor<V>& bias,
              const MmadParams& params, OPSREPO_SITE)
{
    Mmad(dst, a, b, bias, params, site);
}
template <class T, class Source, class Params>
void LoadDataImpl(const LocalTensor<T>& dst, const Source& src, const Params& params, OPSREPO_SITE)
{
    LoadData(dst, src, params, site);
}
template <class T, const IsResetLoad3dConfig& Config, class U>
void LoadDataImpl(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LoadData3DParamsV2<U>& params, OPSREPO_SITE)
{
    LoadData<T, Config>(dst, src, params, site);
}

inline void Load3DSetFMatrixCal(uint16_t l1H, uint16_t l1W, const uint8_t padList[4], OPSREPO_SITE)
{
    SetFmatrix(l1H, l1W, padList, FmatrixMode::FMATRIX_LEFT, site);
}
inline void Load3DSetFMatrixBCal(uint16_t l1H, uint16_t l1W, const uint8_t padList[4], OPSREPO_SITE)
{
    SetFmatrix(l1H, l1W, padList, FmatrixMode::FMATRIX_RIGHT, site);
}
template <class T>
void Load3DSetPaddingCal(T padValue, OPSREPO_SITE) { SetLoadDataPaddingValue(padValue, site); }

inline void SetSyncBaseAddr(uint64_t config, OPSREPO_SITE) { set_ffts_base_addr(config, site); }
template <pipe_t Pipe>
void PipeBarrierImpl(OPSREPO_SITE) { PipeBarrier<Pipe>(site); }
template <HardEvent Event>
void SetFlagImpl(int32_t id, OPSREPO_SITE) { SetFlag<Event>(id, site); }
template <pipe_t Pipe, uint8_t Mode = 2>
void NotifyEvent(uint16_t flag, OPSREPO_SITE) { CrossCoreSetFlag<Mode, Pipe>(flag, site); }
template <pipe_t Pipe = PIPE_S, uint8_t Mode = 0>
void WaitEvent(uint16_t flag, OPSREPO_SITE) { CrossCoreWaitFlag<Mode, Pipe>(flag, site); }
template <bool VectorOnly = true>
void SyncAllImpl(OPSREPO_SITE) { SyncAll<VectorOnly>(site); }
template <class T>
T GetAccValImpl(OPSREPO_SITE) { return GetAccVal<T>(site); }
inline int64_t GetBlockIdxImpl() { return GetBlockIdx(); }
inline int64_t GetSubBlockIdxImpl() { return GetSubBlockIdx(); }
inline int64_t GetTaskRationImpl() { return GetTaskRation(); }
inline void SetSysWorkSpacePtr(GM_ADDR workspace) { SetSysWorkspaceForce(workspace); }

// With no type, the sum of the last reduction comes as the bits of its register.
inline int64_t GetAccVal(OPSREPO_SITE) { return GetScalarBitcodeValue(GetAccVal<float>(site)); }
inline int64_t GetReduceRepeatSumSpr(OPSREPO_SITE) { return GetAccVal(site); }

// The older GatherMask, which leaves its count in a register.
template <class T>
void GatherMask(const LocalTensor<T>& dst, const LocalTensor<T>& src0, const LocalTensor<T>& src1, uint8_t pattern,
                const GatherMaskParams& params, OPSREPO_SITE)
{
    using Bits = std::conditional_t<sizeof(T) == 2, uint16_t, uint32_t>;
    const auto raw = [](const LocalTensor<T>& tensor) { return reinterpret_cast<Bits*>(tensor.GetPhyAddr()); };
    ::vreducev2(raw(dst), raw(src0), raw(src1), params.repeatTimes, params.src0BlockStride, pattern, params.src0RepeatStride,
                params.src1RepeatStride, site);
}
template <class T>
void GatherMask(const LocalTensor<T>& dst, const LocalTensor<T>& src0, uint8_t pattern, const GatherMaskParams& params, OPSREPO_SITE)
{
    GatherMask(dst, src0, src0, pattern, params, site);
}
inline int64_t GetGatherMaskRemainCount(OPSREPO_SITE) { return ::get_rsvd_cnt(site); }

constexpr uint32_t ConstCeil(uint32_t dividend, uint32_t divisor) { return Ceil(dividend, divisor); }
constexpr uint16_t GetffstMsg(uint16_t mode, uint16_t flag) { return flag % 16 << 8 | mode % 4 << 4 | 1; }

// These only wait, warm a cache, or feed the chip's own bounds checker. The device checks bounds by itself.
template <int = 1>
void Nop() {}
inline void PreLoad(int64_t) {}
inline void OOMInit() {}
template <class T>
void OOMCheckAddrRange(T*, uint64_t) {}
template <class T>
void OOMCheckTensorListRange(T*, int) {}

}  // namespace AscendC
