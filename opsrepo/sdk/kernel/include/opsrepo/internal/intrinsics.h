// The compiler's intrinsics that are an API under another name. opsrepo/device/isa/internal/intrinsics.py has the others.
#pragma once

enum cache_line_t { SINGLE_CACHE_LINE, ENTIRE_DATA_CACHE };
enum dcci_dst_t { CACHELINE_ALL, CACHELINE_UB, CACHELINE_OUT, CACHELINE_ATOMIC };
// Its other enumerator, dec, would clash with the standard library's.
enum addr_cal_mode_t { inc };
enum mem_dsb_t { DSB_ALL, DSB_DDR, DSB_UB, DSB_SEQ };

inline void dcci(const void* address, uint64_t entire, uint64_t memory = CACHELINE_OUT, OPSREPO_SITE)
{
    using AscendC::CacheLine;
    AscendC::GlobalTensor<uint8_t> line;
    line.SetGlobalBuffer(static_cast<uint8_t*>(const_cast<void*>(address)));
    if (memory == CACHELINE_UB) return;
    if (entire) return AscendC::DataCacheCleanAndInvalid<uint8_t, CacheLine::ENTIRE_DATA_CACHE>(line, site);
    AscendC::DataCacheCleanAndInvalid<uint8_t, CacheLine::SINGLE_CACHE_LINE>(line, site);
}
inline void dsb(mem_dsb_t, OPSREPO_SITE) { AscendC::DataSyncBarrier<AscendC::MemDsbT::ALL>(site); }
inline void trap(OPSREPO_SITE) { AscendC::Trap(site); }

template <class T>
uint64_t ld_dev(T* address, int16_t bytes, OPSREPO_SITE)
{
    return AscendC::ReadGmByPassDCache(reinterpret_cast<T*>(reinterpret_cast<int64_t>(address) + bytes), site);
}
template <class T>
void st_dev(std::common_type_t<T> value, T* address, int16_t bytes, OPSREPO_SITE)
{
    AscendC::WriteGmByPassDCache(reinterpret_cast<T*>(reinterpret_cast<int64_t>(address) + bytes), value, site);
}

template <class T>
void vtranspose(T* dst, T* src, OPSREPO_SITE) { AscendC::TransposeImpl(dst, src, site); }
template <class T>
void vbitsort(T* dst, T* scores, uint32_t* indices, uint8_t repeats, OPSREPO_SITE)
{
    AscendC::Sort32Impl(dst, scores, indices, repeats, site);
}
template <class T>
void vcopy(T* dst, T* src, opsrepo::Byte repeats, uint16_t dstStride, uint16_t srcStride, uint16_t dstRepeatSize,
           uint16_t srcRepeatSize, OPSREPO_SITE)
{
    AscendC::CopyImpl<T, false>(dst, src, AscendC::MASK_PLACEHOLDER, repeats, {dstStride, srcStride, dstRepeatSize, srcRepeatSize}, site);
}

#define set_deqscale(scale) ::AscendC::SetDeqScale(::opsrepo::OnlyHalf(scale))
#define set_atomic_none() ::AscendC::SetAtomicNone()
#define set_atomic_f32() ::AscendC::SetAtomicType<float>()
#define set_atomic_f16() ::AscendC::SetAtomicType<half>()
#define set_atomic_bf16() ::AscendC::SetAtomicType<bfloat16_t>()
#define set_atomic_s8() ::AscendC::SetAtomicType<int8_t>()
#define set_atomic_s16() ::AscendC::SetAtomicType<int16_t>()
#define set_atomic_s32() ::AscendC::SetAtomicType<int32_t>()

inline int64_t get_acc_val(OPSREPO_SITE) { return AscendC::GetAccVal(site); }
inline int64_t get_sys_cnt(OPSREPO_SITE) { return AscendC::GetSystemCycle(site); }
inline int64_t get_task_ration() { return AscendC::GetTaskRation(); }

inline int64_t get_ctrl(OPSREPO_SITE) { return AscendC::GetCtrlSpr<0, 63>(site); }
inline void set_ctrl(uint64_t bits, OPSREPO_SITE) { AscendC::SetCtrlSpr<0, 63>(bits, site); }

constexpr uint64_t get_imm(uint64_t value) { return value; }
constexpr uint64_t sbitset0(uint64_t bits, int64_t index) { return bits & ~(1ull << index); }
constexpr uint64_t sbitset1(uint64_t bits, int64_t index) { return bits | 1ull << index; }
constexpr int64_t bcnt0(uint64_t bits) { return AscendC::GetBitCount<0>(bits); }
constexpr int64_t bcnt1(uint64_t bits) { return AscendC::GetBitCount<1>(bits); }
constexpr int64_t sff0(uint64_t bits) { return AscendC::GetSFFValue<0>(bits); }
constexpr int64_t sff1(uint64_t bits) { return AscendC::GetSFFValue<1>(bits); }
constexpr int64_t clz(uint64_t bits) { return AscendC::CountLeadingZero(bits); }

namespace opsrepo {

// The register's other form packs a scale and an offset into an integer, and must not be taken for a number.
template <class T>
constexpr half OnlyHalf(T scale)
{
    static_assert(std::is_same<T, half>::value, "opsrepo's set_deqscale takes only a half. Use SetDeqScale");
    return scale;
}

template <int64_t (*Read)()>
struct BuiltInVariable {
    operator int64_t() const { return Read(); }
};

}  // namespace opsrepo

// Variables and not macros, because kernels give their own these names too.
inline constexpr opsrepo::BuiltInVariable<get_block_idx> block_idx;
inline constexpr opsrepo::BuiltInVariable<get_block_num> block_num;
