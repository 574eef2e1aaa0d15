// The algorithms that ATVOSS's nodes ask of the high-level APIs.
#pragma once

namespace opsrepo::atvoss {

inline constexpr AscendC::AtanConfig ATAN = {AscendC::AtanAlgo::POLYNOMIAL_APPROXIMATION};
inline constexpr AscendC::CosConfig COS = {AscendC::CosAlgo::RADIAN_REDUCTION};
inline constexpr AscendC::DivConfig DIV = {AscendC::DivAlgo::DIFF_COMPENSATION};
inline constexpr AscendC::ErfConfig ERF = {AscendC::ErfAlgo::SUBSECTION_POLYNOMIAL_APPROXIMATION};
inline constexpr AscendC::FmodConfig FMOD = {AscendC::FmodAlgo::ITERATION_COMPENSATION, 11};
inline constexpr AscendC::PowerConfig POWER = {AscendC::PowerAlgo::DOUBLE_FLOAT_TECH};
inline constexpr AscendC::SinConfig SIN = {AscendC::SinAlgo::RADIAN_REDUCTION};
inline constexpr AscendC::SqrtConfig SQRT = {AscendC::SqrtAlgo::PRECISION_0ULP_FTZ_FALSE};

}  // namespace opsrepo::atvoss
