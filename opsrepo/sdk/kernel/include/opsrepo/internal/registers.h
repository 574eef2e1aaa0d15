// The intrinsics for special registers under capitalised names. kernel_operator.h does not bring these in.
#pragma once

#include "kernel_operator.h"

#ifndef OPSREPO_PUBLIC_NAMES_ONLY
namespace AscendC {

inline int64_t GetSubBlockDim() { return get_subblockdim(); }
inline int64_t GetSubBlockId() { return get_subblockid(); }
inline int64_t GetParaBase() { return get_para_base(); }
inline int64_t GetRsvdCnt(OPSREPO_SITE) { return get_rsvd_cnt(site); }
inline int64_t GetCtrl(OPSREPO_SITE) { return get_ctrl(site); }
inline void Set_ctrl(uint64_t bits, OPSREPO_SITE) { set_ctrl(bits, site); }
inline void SetMovPadVal(uint64_t bits, OPSREPO_SITE) { set_mov_pad_val(bits, site); }
template <class T>
void GetCmpmask(T* dst, OPSREPO_SITE) { get_cmpmask(dst, site); }
template <class T>
void SetDeqscale(T scale, OPSREPO_SITE) { SetDeqScale(opsrepo::OnlyHalf(scale), site); }
template <class T>
void StDev(T value, T* address, int16_t bytes, OPSREPO_SITE) { st_dev(value, address, bytes, site); }

inline void SetFlag(pipe_t source, pipe_t target, int32_t id, OPSREPO_SITE) { set_flag(source, target, id, site); }
inline void WaitFlag(pipe_t source, pipe_t target, int32_t id, OPSREPO_SITE) { wait_flag(source, target, id, site); }
inline void FftsCrossCoreSync(pipe_t pipe, uint64_t message, OPSREPO_SITE) { ffts_cross_core_sync(pipe, message, site); }
inline void WaitFlagDev(int64_t flag, OPSREPO_SITE) { wait_flag_dev(flag, site); }

constexpr uint64_t GetImm(uint64_t value) { return value; }
constexpr uint64_t SbitSet0(uint64_t bits, int64_t index) { return sbitset0(bits, index); }
constexpr int64_t Clz(uint64_t bits) { return clz(bits); }
constexpr int64_t Sff0(uint64_t bits) { return sff0(bits); }

}  // namespace AscendC
#endif
