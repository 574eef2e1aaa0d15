// What the headers in simt_api add to kernel_operator.h: named numbers, and printf in programs.
#pragma once

#include "kernel_operator.h"
#include "utils/debug/asc_printf.h"

#define ASCRT_INF_F __builtin_inff()
#define ASCRT_NAN_F __builtin_nanf("0x3FFFFF")
#define ASCRT_MIN_DENORM_F 0x1p-149f
#define ASCRT_MAX_NORMAL_F __FLT_MAX__
#define ASCRT_NORM_HUGE_F __FLT_MAX__
#define ASCRT_ZERO_F 0.0f
#define ASCRT_NEG_ZERO_F (-0.0f)
#define ASCRT_ONE_F 1.0f
#define ASCRT_TWO_TO_M126_F 0x1p-126f
#define ASCRT_TWO_TO_23_F 0x1p23f
#define ASCRT_TWO_TO_24_F 0x1p24f
#define ASCRT_TWO_TO_31_F 0x1p31f
#define ASCRT_TWO_TO_32_F 0x1p32f
#define ASCRT_TWO_TO_126_F 0x1p126f
#define ASCRT_TRIG_PLOSS_F 105615.0f
#define ASCRT_REMQUO_BITS_F 3u
#define ASCRT_REMQUO_MASK_F 7u
#define ASCRT_MINUS_PIO2_HI_F (-ASCRT_PIO2_F)
#define ASCRT_SQRT_HALF_F 0.70710677f
#define ASCRT_SQRT_HALF_HI_F 0.70710677f
#define ASCRT_SQRT_HALF_LO_F 1.21016175e-08f
#define ASCRT_SQRT_TWO_F 1.4142135f
#define ASCRT_THIRD_F 0.33333334f
#define ASCRT_PI_F 3.1415927f
#define ASCRT_PIO2_F 1.5707964f
#define ASCRT_PIO4_F 0.7853982f
#define ASCRT_PIO8_F 0.3926991f
#define ASCRT_3PIO4_F 2.3561945f
#define ASCRT_2_OVER_PI_F 0.63661975f
#define ASCRT_2OPI_F 0.63661975f
#define ASCRT_SQRT_2_OVER_PI_F 0.7978846f
#define ASCRT_MINUS_PIO2_LO_F 4.371139e-08f
#define ASCRT_L2E_F 1.442695f
#define ASCRT_L2T_F 3.321928f
#define ASCRT_LG2_F 0.30103f
#define ASCRT_LGE_F 0.4342945f
#define ASCRT_LN2_F 0.6931472f
#define ASCRT_SCALAR_LN2_F 0.6931472f
#define ASCRT_LNT_F 2.3025851f
#define ASCRT_LNPI_F 1.1447299f

#define ASCRT_MAN_BIT_FLOAT_U 0x007FFFFFu
#define ASCRT_EXP_BIT_FLOAT_U 0x7F800000u
#define ASCRT_INF_U 0x7F800000u
#define ASCRT_NEG_SIGN_BIT_U 0x80000000u
#define ASCRT_INT32_INF_S 0x7F800000
#define ASCRT_MIN_VAL_S 0x80000000
#define ASCRT_MAX_VAL_S 0x7FFFFFFF
