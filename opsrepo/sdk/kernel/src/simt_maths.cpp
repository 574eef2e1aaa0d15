// The functions of SIMT threads that the C library lacks. Threads are plain C++, so their arithmetic is too.
#include "kernel_operator.h"

namespace opsrepo::simt {
namespace {

constexpr long double PI = 3.141592653589793238462643383279502884L, ROOT_OF_PI = 1.772453850905516027298167483341145183L;
constexpr long double INFINITE = __builtin_infl(), NOT_A_NUMBER = __builtin_nanl("");
constexpr int MOST_STEPS = 1000;

}  // namespace

long double RoundToWhole(long double value, RoundMode mode)
{
    switch (mode) {
        case RoundMode::CAST_FLOOR: return __builtin_floorl(value);
        case RoundMode::CAST_CEIL: return __builtin_ceill(value);
        case RoundMode::CAST_ROUND: return __builtin_roundl(value);
        case RoundMode::CAST_TRUNC: return __builtin_truncl(value);
        case RoundMode::CAST_ODD: return __builtin_truncl(value) == value ? value : 2 * __builtin_floorl(value / 2) + 1;
        default: return __builtin_rintl(value);
    }
}

float RoundToFormat(long double value, Format format, RoundMode mode)
{
    if (value == 0 || !__builtin_isfinite(value)) return value;
    const int step = max(__builtin_ilogbl(value) + 1 - format.digits, format.finest);
    const long double rounded = __builtin_ldexpl(RoundToWhole(__builtin_ldexpl(value, -step), mode), step);
    return __builtin_fabsl(rounded) > format.largest ? __builtin_copysignl(INFINITE, value) : rounded;
}

long double SinPi(long double x)
{
    const long double turn = __builtin_remainderl(x, 2);
    return turn == __builtin_truncl(turn) ? __builtin_copysignl(0, x) : __builtin_sinl(PI * turn);
}

long double CosPi(long double x) { return __builtin_sinl(PI * (0.5L - __builtin_fabsl(__builtin_remainderl(x, 2)))); }
long double TanPi(long double x) { return SinPi(x) / CosPi(x); }

long double ScaledErfc(long double x)
{
    if (!(x > 50)) return __builtin_expl(x * x) * __builtin_erfcl(x);
    const long double small = 1 / (2 * x * x);
    return (1 - small * (1 - 3 * small)) / (x * ROOT_OF_PI);
}

// Newton's method, on the logarithm of erfc. That is concave, so it converges from any start.
long double InverseErfc(long double y)
{
    if (!(y > 0 && y < 2)) return y == 0 ? INFINITE : y == 2 ? -INFINITE : NOT_A_NUMBER;
    if (y > 1) return -InverseErfc(2 - y);
    long double x = __builtin_sqrtl(0 - __builtin_logl(y)), step = 1;
    for (int count = 0; count < MOST_STEPS && __builtin_fabsl(step) > 1e-10L * x; ++count) {
        x += step = __builtin_logl(__builtin_erfcl(x) / y) * ScaledErfc(x) * ROOT_OF_PI / 2;
    }
    return x;
}

long double InverseErf(long double y)
{
    if (__builtin_fabsl(y) < 1e-5L) return y * ROOT_OF_PI / 2;
    return __builtin_copysignl(InverseErfc(1 - __builtin_fabsl(y)), y);
}

// By the power series, whose terms all have one sign.
long double BesselI(int order, long double x)
{
    if (__builtin_fabsl(x) > 100) return order ? __builtin_copysignl(INFINITE, x) : INFINITE;
    long double term = order ? x / 2 : 1, sum = term;
    for (int count = 1; count < MOST_STEPS && __builtin_fabsl(term) > 1e-12L * __builtin_fabsl(sum); ++count) {
        sum += term *= x * x / (4 * count * (count + order));
    }
    return sum;
}

}  // namespace opsrepo::simt
