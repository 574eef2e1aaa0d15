// Older spellings that operators still use.
#pragma once

namespace opsrepo {

// The toolkit's IntriInfo: a count of elements, as repeats.
struct Repeats {
    uint32_t c0Count = 0, repeat = 0, repeatRounding = 0, repeatRemaining = 0, tail = 0;
};

}  // namespace opsrepo

namespace AscendC {

struct AscendCUtils {
    template <class T, bool Sets = true>
    static void SetMask(int32_t len, OPSREPO_SITE)
    {
        // Unlike SetVectorMask, it takes any length of a whole repeat or more for a full mask.
        const bool whole = len >= 128 || (len != 64 && len == 2048 / opsrepo::bitsOf<T>);
        if constexpr (Sets) SetVectorMask<T>(whole ? 128 : len, site);
    }
    template <class T, bool Sets = true>
    static void SetMask(uint64_t maskHigh, uint64_t maskLow, OPSREPO_SITE)
    {
        if constexpr (Sets) SetVectorMask<T>(maskHigh, maskLow, site);
    }
    template <bool Sets = true>
    static void ResetMask(OPSREPO_SITE)
    {
        if constexpr (Sets) AscendC::ResetMask(site);
    }
    template <class>
    static void SetMaskCount(OPSREPO_SITE) { AscendC::SetMaskCount(site); }
    template <class>
    static void SetMaskNorm(OPSREPO_SITE) { AscendC::SetMaskNorm(site); }
    static void SetOverflow(uint64_t toInfinity, OPSREPO_SITE) { SetCtrlSpr<48, 48>(toInfinity == 1, site); }
    static int64_t GetRsvdCnt(OPSREPO_SITE) { return ::get_rsvd_cnt(site); }

    static constexpr int32_t GetBitSize(int32_t bytes) { return 8 * bytes; }
    static constexpr int32_t GetC0Size() { return ONE_BLK_SIZE; }
    static constexpr int32_t GetC0Count(int32_t elementBytes) { return ONE_BLK_SIZE / elementBytes; }
    static constexpr int32_t GetDefaultBlockNum() { return DEFAULT_BLK_NUM; }

    template <bool IsInt4 = false>
    static constexpr opsrepo::Repeats CalIntriInfo(uint32_t elementBytes, uint32_t count, uint32_t blocks = DEFAULT_BLK_NUM)
    {
        const uint32_t perBlock = IsInt4 ? 64 : GetC0Count(elementBytes), repeats = count / (blocks * perBlock);
        return {perBlock, repeats, repeats / MAX_REPEAT_TIMES, repeats % MAX_REPEAT_TIMES, count % (blocks * perBlock)};
    }

    // The caller names the place in UB, so nothing is allocated and nothing is to be freed.
    template <class T>
    static T* GetTemporaryBufferAddr(int32_t start, int32_t) { return reinterpret_cast<T*>(opsrepo::device->ub + start); }
    template <class T>
    static void FreeTemporaryBuffer(T*) {}
};

}  // namespace AscendC
