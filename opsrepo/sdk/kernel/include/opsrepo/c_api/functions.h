// The C API's functions that are another API as it stands, on both SoCs. opsrepo/device/isa/c_api has the others.
#pragma once

inline void asc_init(OPSREPO_SITE) { AscendC::InitSocState(site); }

inline void asc_sync_notify(pipe_t source, pipe_t target, int32_t id, OPSREPO_SITE) { set_flag(source, target, id, site); }
inline void asc_sync_wait(pipe_t source, pipe_t target, int32_t id, OPSREPO_SITE) { wait_flag(source, target, id, site); }
inline void asc_sync_pipe(pipe_t pipe, OPSREPO_SITE) { pipe_barrier(pipe, site); }
inline void asc_sync(OPSREPO_SITE) { pipe_barrier(PIPE_ALL, site); }

inline int64_t asc_get_block_idx() { return get_block_idx(); }
inline int64_t asc_get_block_num() { return get_block_num(); }

inline void asc_enable_hf32(OPSREPO_SITE) { AscendC::SetHF32Mode(true, site); }
inline void asc_set_fp32_mode(OPSREPO_SITE) { AscendC::SetHF32Mode(false, site); }
inline void asc_enable_hf32_trans(uint32_t mode, OPSREPO_SITE) { AscendC::SetHF32TransMode(mode != 0, site); }
inline void asc_set_mmad_direction_m(OPSREPO_SITE) { AscendC::SetMMColumnMajor(site); }
inline void asc_set_mmad_direction_n(OPSREPO_SITE) { AscendC::SetMMRowMajor(site); }
inline void asc_set_l0c_copy_prequant(uint64_t word, OPSREPO_SITE) { AscendC::SetFixpipePreQuantFlag(word, site); }

inline void asc_sync_vec(OPSREPO_SITE) { pipe_barrier(PIPE_ALL, site); }
inline void asc_sync_data_barrier(int, OPSREPO_SITE) { AscendC::DataSyncBarrier<AscendC::MemDsbT::ALL>(site); }

namespace opsrepo {

// The vector pipe and the other copying pipe wait for this one. The scalar unit does not.
inline void AwaitCopies(pipe_t pipe, pipe_t other, int id, Site site)
{
    set_flag(pipe, other, id, site), wait_flag(pipe, other, id, site);
    set_flag(pipe, PIPE_V, id, site), wait_flag(pipe, PIPE_V, id, site);
    pipe_barrier(pipe, site);
}

inline void Arrive(pipe_t pipe, int mode, uint16_t flag, Site site) { ffts_cross_core_sync(pipe, flag % 16 << 8 | mode << 4 | 1, site); }

template <AscendC::CacheLine Lines>
void CleanCache(void* address, Site site)
{
    AscendC::GlobalTensor<uint8_t> line;
    line.SetGlobalBuffer(static_cast<uint8_t*>(address));
    AscendC::DataCacheCleanAndInvalid<uint8_t, Lines>(line, site);
}

}  // namespace opsrepo

inline void asc_sync_mte2(int id, OPSREPO_SITE) { opsrepo::AwaitCopies(PIPE_MTE2, PIPE_MTE3, id, site); }
inline void asc_sync_mte3(int id, OPSREPO_SITE) { opsrepo::AwaitCopies(PIPE_MTE3, PIPE_MTE2, id, site); }

inline void asc_sync_inter_arrive(pipe_t pipe, uint16_t flag, OPSREPO_SITE) { opsrepo::Arrive(pipe, 0, flag, site); }
inline void asc_sync_subblock_arrive(pipe_t pipe, uint16_t flag, OPSREPO_SITE) { opsrepo::Arrive(pipe, 1, flag, site); }
inline void asc_sync_block_arrive(pipe_t pipe, uint16_t flag, OPSREPO_SITE) { opsrepo::Arrive(pipe, 2, flag, site); }
inline void asc_sync_inter_wait(pipe_t, int64_t flag, OPSREPO_SITE) { wait_flag_dev(flag, site); }
inline void asc_sync_subblock_wait(pipe_t, int64_t flag, OPSREPO_SITE) { wait_flag_dev(flag, site); }
inline void asc_sync_block_wait(pipe_t, int64_t flag, OPSREPO_SITE) { wait_flag_dev(flag, site); }

inline void asc_set_mask_count(OPSREPO_SITE) { set_mask_count(site); }
inline void asc_set_mask_norm(OPSREPO_SITE) { set_mask_norm(site); }
inline void asc_set_vector_mask(uint64_t high, uint64_t low, OPSREPO_SITE) { set_vector_mask(high, low, site); }

inline void asc_set_deq_scale(half scale, OPSREPO_SITE) { AscendC::SetDeqScale(scale, site); }
inline void asc_set_deq_scale(float scale, int16_t offset, bool isSigned, OPSREPO_SITE) { AscendC::SetDeqScale(scale, offset, isSigned, site); }
template <class T>
inline void asc_set_copy_pad_val(T value, OPSREPO_SITE)
{
    static_assert(sizeof(T) <= 4, "padding has at most 32 bits");
    set_mov_pad_val(AscendC::GetScalarBitcodeValue(value), site);
}

inline int64_t asc_get_rsvd_count(OPSREPO_SITE) { return get_rsvd_cnt(site); }
inline int64_t asc_get_acc_val(OPSREPO_SITE) { return AscendC::GetScalarBitcodeValue(AscendC::GetAccVal<float>(site)); }
inline void asc_get_vms4_sr(uint16_t counts[4], OPSREPO_SITE) { AscendC::GetMrgSortResult(counts[0], counts[1], counts[2], counts[3], site); }

inline void asc_set_atomic_none(OPSREPO_SITE) { AscendC::SetAtomicNone(site); }
inline void asc_set_atomic_add_float(OPSREPO_SITE) { AscendC::SetAtomicAdd<float>(site); }
inline void asc_set_atomic_add_float16(OPSREPO_SITE) { AscendC::SetAtomicAdd<half>(site); }
inline void asc_set_atomic_add_bfloat(OPSREPO_SITE) { AscendC::SetAtomicAdd<bfloat16_t>(site); }
inline void asc_set_atomic_add_int(OPSREPO_SITE) { AscendC::SetAtomicAdd<int32_t>(site); }
inline void asc_set_atomic_add_int16(OPSREPO_SITE) { AscendC::SetAtomicAdd<int16_t>(site); }
inline void asc_set_atomic_add_int8(OPSREPO_SITE) { AscendC::SetAtomicAdd<int8_t>(site); }
inline void asc_set_atomic_max_float(OPSREPO_SITE) { AscendC::SetAtomicMax<float>(site); }
inline void asc_set_atomic_max_float16(OPSREPO_SITE) { AscendC::SetAtomicMax<half>(site); }
inline void asc_set_atomic_max_bfloat(OPSREPO_SITE) { AscendC::SetAtomicMax<bfloat16_t>(site); }
inline void asc_set_atomic_max_int(OPSREPO_SITE) { AscendC::SetAtomicMax<int32_t>(site); }
inline void asc_set_atomic_max_int16(OPSREPO_SITE) { AscendC::SetAtomicMax<int16_t>(site); }
inline void asc_set_atomic_max_int8(OPSREPO_SITE) { AscendC::SetAtomicMax<int8_t>(site); }
inline void asc_set_atomic_min_float(OPSREPO_SITE) { AscendC::SetAtomicMin<float>(site); }
inline void asc_set_atomic_min_float16(OPSREPO_SITE) { AscendC::SetAtomicMin<half>(site); }
inline void asc_set_atomic_min_bfloat(OPSREPO_SITE) { AscendC::SetAtomicMin<bfloat16_t>(site); }
inline void asc_set_atomic_min_int(OPSREPO_SITE) { AscendC::SetAtomicMin<int32_t>(site); }
inline void asc_set_atomic_min_int16(OPSREPO_SITE) { AscendC::SetAtomicMin<int16_t>(site); }
inline void asc_set_atomic_min_int8(OPSREPO_SITE) { AscendC::SetAtomicMin<int8_t>(site); }
inline void asc_get_store_atomic_config(asc_store_atomic_config& config, OPSREPO_SITE)
{
    uint16_t type, operation;
    AscendC::GetStoreAtomicConfig(type, operation, site);
    config.config = operation << 3 | type;
}

inline void asc_dcci_single(void* address, OPSREPO_SITE) { opsrepo::CleanCache<AscendC::CacheLine::SINGLE_CACHE_LINE>(address, site); }
inline void asc_dcci_entire_all(OPSREPO_SITE) { opsrepo::CleanCache<AscendC::CacheLine::ENTIRE_DATA_CACHE>(nullptr, site); }
inline void asc_dcci_entire_out(OPSREPO_SITE) { asc_dcci_entire_all(site); }
inline void asc_dcci_entire_atomic(OPSREPO_SITE) { asc_dcci_entire_all(site); }
// UB is not cached here, and a preload changes no result.
inline void asc_ub_dcci_single(void*) {}
inline void asc_dcci_entire_ub() {}
inline void asc_datacache_preload(uint64_t*, int64_t) {}
inline void asc_icache_preload(const void*, int64_t length) { AscendC::ICachePreLoad(length); }
inline int64_t asc_get_icache_preload_status() { return AscendC::GetICachePreloadStatus(); }

inline int64_t asc_get_sub_block_id() { return get_subblockid(); }
inline int64_t asc_get_sub_block_num() { return get_subblockdim(); }
inline int64_t asc_get_core_id() { return AscendC::GetBlockIdx(); }
inline int64_t asc_get_system_cycle(OPSREPO_SITE) { return AscendC::GetSystemCycle(site); }
OPSREPO_INLINE int64_t asc_get_program_counter() { return AscendC::GetProgramCounter(); }
inline void asc_get_arch_ver(uint32_t& version, OPSREPO_SITE) { AscendC::GetArchVersion(version, site); }

// A real pointer, so that scalar code can follow it. It lies in no buffer, which bit 0 says.
OPSREPO_OUTLINE uint64_t asc_get_phy_buf_addr(uint64_t offset)
{
    opsrepo::device->pointed_at |= 1;
    return reinterpret_cast<uint64_t>(opsrepo::device->ub) + offset;
}

constexpr int64_t asc_popc(uint64_t bits) { return AscendC::GetBitCount<1>(bits); }
constexpr int64_t asc_zero_bits_cnt(uint64_t bits) { return AscendC::GetBitCount<0>(bits); }
constexpr int64_t asc_ffs(uint64_t bits) { return AscendC::GetSFFValue<1>(bits); }
constexpr int64_t asc_ffz(uint64_t bits) { return AscendC::GetSFFValue<0>(bits); }
constexpr int64_t asc_clz(uint64_t bits) { return AscendC::CountLeadingZero(bits); }
constexpr int64_t asc_sflbits(int64_t value) { return AscendC::CountBitsCntSameAsSignBit(value); }
constexpr uint64_t asc_set_nthbit(uint64_t bits, int64_t index) { return bits | 1ull << (index & 63); }
constexpr uint64_t asc_clear_nthbit(uint64_t bits, int64_t index) { return bits & ~(1ull << (index & 63)); }

inline int32_t asc_float2int32_rn(float value, OPSREPO_SITE) { return AscendC::ScalarCast<float, int32_t, AscendC::RoundMode::CAST_RINT>(value, site); }
inline int32_t asc_float2int32_rna(float value, OPSREPO_SITE) { return AscendC::ScalarCast<float, int32_t, AscendC::RoundMode::CAST_ROUND>(value, site); }
inline int32_t asc_float2int32_rd(float value, OPSREPO_SITE) { return AscendC::ScalarCast<float, int32_t, AscendC::RoundMode::CAST_FLOOR>(value, site); }
inline int32_t asc_float2int32_ru(float value, OPSREPO_SITE) { return AscendC::ScalarCast<float, int32_t, AscendC::RoundMode::CAST_CEIL>(value, site); }
