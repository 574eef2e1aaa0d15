// The choices of algorithm for ascend950's basic functions. Here each of them gives the correctly rounded result.
#pragma once

namespace AscendC {

// Functions take the algorithm by value. g++ 12 crashes if a reference is given a static member of a class template.
#define OPSREPO_CHOICE(Name, DEFAULT, ...)                          \
    enum class Name##Algo { INTRINSIC, __VA_ARGS__ };               \
    struct Name##Config {                                           \
        Name##Algo algo = Name##Algo::INTRINSIC;                    \
        constexpr operator Name##Algo() const { return algo; }      \
    };                                                              \
    inline constexpr Name##Config DEFAULT = {};
OPSREPO_CHOICE(Exp, DEFAULT_EXP_CONFIG, PRECISION_1ULP_FTZ_TRUE, PRECISION_1ULP_FTZ_FALSE)
OPSREPO_CHOICE(Ln, DEFAULT_LN_CONFIG, PRECISION_1ULP_FTZ_TRUE, PRECISION_1ULP_FTZ_FALSE)
OPSREPO_CHOICE(Log, DEFAULT_LOG_CONFIG, PRECISION_1ULP_FTZ_TRUE, PRECISION_1ULP_FTZ_FALSE)
OPSREPO_CHOICE(Log2, DEFAULT_LOG2_CONFIG, PRECISION_1ULP_FTZ_TRUE, PRECISION_1ULP_FTZ_FALSE)
OPSREPO_CHOICE(Log10, DEFAULT_LOG10_CONFIG, PRECISION_1ULP_FTZ_TRUE, PRECISION_1ULP_FTZ_FALSE)
OPSREPO_CHOICE(Reciprocal, DEFAULT_RECIPROCAL_CONFIG, PRECISION_1ULP_FTZ_TRUE, PRECISION_1ULP_FTZ_FALSE)
OPSREPO_CHOICE(Div, DEFAULT_DIV_CONFIG, DIFF_COMPENSATION, PRECISION_1ULP_FTZ_TRUE, PRECISION_0ULP_FTZ_TRUE,
               PRECISION_0ULP_FTZ_FALSE, PRECISION_1ULP_FTZ_FALSE)
OPSREPO_CHOICE(Sqrt, DEFAULT_SQRT_CONFIG, FAST_INVERSE, PRECISION_1ULP_FTZ_TRUE, PRECISION_0ULP_FTZ_FALSE, PRECISION_1ULP_FTZ_FALSE)
OPSREPO_CHOICE(Rsqrt, DEFAULT_RSQRT_CONFIG, FAST_INVERSE, PRECISION_1ULP_FTZ_TRUE, PRECISION_0ULP_FTZ_FALSE, PRECISION_1ULP_FTZ_FALSE)
#undef OPSREPO_CHOICE

#define OPSREPO_SPREAD(...) __VA_ARGS__
#define OPSREPO_MASKED_CHOICE(Name, Mask, Strides, Parameters, ...)                                                  \
    template <class T, bool SetsMask, Name##Algo>                                                                    \
    void Name(OPSREPO_SPREAD Parameters, Mask mask, opsrepo::Byte repeats, const Strides& strides, opsrepo::Site site = opsrepo::Site()) \
    {                                                                                                                \
        Name<T, SetsMask>(__VA_ARGS__, mask, repeats, strides, site);                                                \
    }
#define OPSREPO_WITH_CHOICE(Name, Strides, Parameters, ...)                                     \
    template <class T, Name##Algo>                                                              \
    void Name(OPSREPO_SPREAD Parameters, int32_t count, opsrepo::Site site = opsrepo::Site())   \
    {                                                                                           \
        Name<T>(__VA_ARGS__, count, site);                                                      \
    }                                                                                           \
    OPSREPO_MASKED_CHOICE(Name, uint64_t, Strides, Parameters, __VA_ARGS__)                     \
    OPSREPO_MASKED_CHOICE(Name, const uint64_t*, Strides, Parameters, __VA_ARGS__)
#define OPSREPO_UNARY_WITH_CHOICE(Name) \
    OPSREPO_WITH_CHOICE(Name, UnaryRepeatParams, (const LocalTensor<T>& dst, const LocalTensor<T>& src), dst, src)

OPSREPO_UNARY_WITH_CHOICE(Exp)
OPSREPO_UNARY_WITH_CHOICE(Ln)
OPSREPO_UNARY_WITH_CHOICE(Sqrt)
OPSREPO_UNARY_WITH_CHOICE(Rsqrt)
OPSREPO_UNARY_WITH_CHOICE(Reciprocal)
OPSREPO_WITH_CHOICE(Div, BinaryRepeatParams, (const LocalTensor<T>& dst, const LocalTensor<T>& src0, const LocalTensor<T>& src1), dst, src0, src1)

#undef OPSREPO_UNARY_WITH_CHOICE
#undef OPSREPO_WITH_CHOICE
#undef OPSREPO_MASKED_CHOICE
#undef OPSREPO_SPREAD

}  // namespace AscendC
