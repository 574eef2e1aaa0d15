// ATVOSS's nodes. A node is a class whose constructor computes one tile. Tiling needs only its types.
#pragma once

#include "opsrepo/atvoss/layout.h"
#include "opsrepo/atvoss/placeholders.h"

#ifdef OPSREPO_RUNS_ATVOSS
#include "opsrepo/atvoss/node_settings.h"
// The schedule passes its own line to a node that has this name for itself.
#define OPSREPO_FORM(Name, parameters, ...) \
    OPSREPO_INLINE Name(OPSREPO_UNWRAP parameters, int32_t count, ::opsrepo::Site site = ::opsrepo::Site()) { __VA_ARGS__; }
#else
#define OPSREPO_FORM(...)
#endif
#define OPSREPO_UNWRAP(...) __VA_ARGS__
#define OPSREPO_TILE const LocalTensor<T>&
#define OPSREPO_NODE(Name, role)  \
    using OpsrepoBuiltIn = Name; \
    static constexpr auto opsrepoRole = ::opsrepo::atvoss::Role::role;

namespace Ops::Base::Vec {

template <int Outputs, int Inputs, int Temporaries = 0, int Fixed = 0, bool Advanced = false, class... Types>
struct FunBase {
    static constexpr int OutputSize = Outputs, InputSize = Inputs, TempSize = Temporaries, FixedSize = Fixed;
    static constexpr bool IsAdvanced = Advanced;
    using DataTypes = Elems<Types...>;
    template <int Index> using FunRetArgType = typename DataTypes::template At<Index>;
    template <int Index> using FunInArgType = typename DataTypes::template At<Outputs + Index>;

    using OpsrepoBuiltIn = void;
    static constexpr auto opsrepoRole = ::opsrepo::atvoss::Role::COMPUTE;
    static constexpr bool opsrepoOverwrites = false;  // one of its operands
};

// The bases of an operator's own nodes: the result's type, those of the inputs, then numbers about buffers.
#define OPSREPO_BASE(Name, inputs, each)                                                          \
    template <class R, each(class), int Temporaries = 0, int Fixed = 0, bool Advanced = false> \
    struct Elemwise##Name##OP : FunBase<1, inputs, Temporaries, Fixed, Advanced, R, each()> {};
#define OPSREPO_1(word) word I1
#define OPSREPO_2(word) OPSREPO_1(word), word I2
#define OPSREPO_3(word) OPSREPO_2(word), word I3
#define OPSREPO_4(word) OPSREPO_3(word), word I4
#define OPSREPO_5(word) OPSREPO_4(word), word I5
#define OPSREPO_6(word) OPSREPO_5(word), word I6
#define OPSREPO_7(word) OPSREPO_6(word), word I7
#define OPSREPO_8(word) OPSREPO_7(word), word I8
#define OPSREPO_9(word) OPSREPO_8(word), word I9
#define OPSREPO_10(word) OPSREPO_9(word), word I10
#define OPSREPO_11(word) OPSREPO_10(word), word I11
OPSREPO_BASE(Unary, 1, OPSREPO_1) OPSREPO_BASE(Binary, 2, OPSREPO_2) OPSREPO_BASE(Ternary, 3, OPSREPO_3)
OPSREPO_BASE(Quaternary, 4, OPSREPO_4) OPSREPO_BASE(Quinary, 5, OPSREPO_5) OPSREPO_BASE(6, 6, OPSREPO_6)
OPSREPO_BASE(7, 7, OPSREPO_7) OPSREPO_BASE(8, 8, OPSREPO_8) OPSREPO_BASE(9, 9, OPSREPO_9)
OPSREPO_BASE(10, 10, OPSREPO_10) OPSREPO_BASE(11, 11, OPSREPO_11)

// A schedule moves tiles by itself. The constructors are for nodes that call them.
#define OPSREPO_COPY_IN(Name)                                                                                 \
    OPSREPO_FORM(Name, (OPSREPO_TILE y, const GlobalTensor<T>& x),                                            \
                 AscendC::DataCopyPad(y, x, DataCopyExtParams(1, count * sizeof(T), 0, 0, 0), DataCopyPadExtParams<T>(), site))
template <class T>
struct CopyIn : ElemwiseUnaryOP<T, T> {
    OPSREPO_NODE(CopyIn, LOAD)
    OPSREPO_COPY_IN(CopyIn)
};
template <class T, int = 0>
struct CopyInBrc : ElemwiseUnaryOP<T, T> {
    OPSREPO_NODE(CopyInBrc, LOAD_BROADCAST)
    OPSREPO_COPY_IN(CopyInBrc)
};
template <class T>
struct CopyOut : ElemwiseUnaryOP<T, T> {
    OPSREPO_NODE(CopyOut, STORE)
    OPSREPO_FORM(CopyOut, (const GlobalTensor<T>& y, OPSREPO_TILE x),
                 AscendC::DataCopyPad(y, x, DataCopyExtParams(1, count * sizeof(T), 0, 0, 0), site))
};
// What leads to it is loaded in the output's shape already.
template <class T, int = 0, int = -1>
struct Brc : ElemwiseUnaryOP<T, T> {
    OPSREPO_NODE(Brc, BROADCAST)
    OPSREPO_FORM(Brc, (OPSREPO_TILE y, OPSREPO_TILE x), AscendC::Copy(y, x, count, site))
};
template <class T>
struct Duplicate : ElemwiseUnaryOP<T, T> {
    OPSREPO_NODE(Duplicate, FILL)
    OPSREPO_FORM(Duplicate, (OPSREPO_TILE y, const T& a), AscendC::Duplicate(y, a, count, site))
};
template <class T>
struct ReduceOp : ElemwiseUnaryOP<T, T> {
    OPSREPO_NODE(ReduceOp, REDUCE)
};

#define OPSREPO_UNARY(Name, ...)                                                               \
    struct Name : ElemwiseUnaryOP<T, T> {                                                      \
        OPSREPO_NODE(Name, COMPUTE)                                                            \
        OPSREPO_FORM(Name, (OPSREPO_TILE y, OPSREPO_TILE x), AscendC::__VA_ARGS__(y, x, count, site)) \
    };
template <class T> OPSREPO_UNARY(Abs, Abs)
template <class T> OPSREPO_UNARY(AtanPolyApprox, Atan<T, false, ::opsrepo::atvoss::ATAN>)
template <class T> OPSREPO_UNARY(Copy, Copy)
template <class T> OPSREPO_UNARY(Cos, Cos<T, false, ::opsrepo::atvoss::COS>)
template <class T> OPSREPO_UNARY(Erf, Erf<T, false, ::opsrepo::atvoss::ERF>)
template <class T> OPSREPO_UNARY(Erfc, Erfc<T, false>)
template <class T> OPSREPO_UNARY(Exp, Exp)
template <class T> OPSREPO_UNARY(Log, Log)
template <class T> OPSREPO_UNARY(Not, Not)
template <class T> OPSREPO_UNARY(Reciprocal, Reciprocal)
template <class T> OPSREPO_UNARY(Relu, Relu)
template <class T> OPSREPO_UNARY(Sin, Sin<T, false, ::opsrepo::atvoss::SIN>)
template <class T> OPSREPO_UNARY(Sqrt, Sqrt)
template <class Original, class T> OPSREPO_UNARY(Sqrt0ULP, Sqrt<T, ::opsrepo::atvoss::SQRT>)
template <class T, int Mode> OPSREPO_UNARY(Truncate, Truncate<T, static_cast<RoundMode>(Mode)>)

#define OPSREPO_TILES(Name, ...) \
    OPSREPO_FORM(Name, (OPSREPO_TILE y, OPSREPO_TILE a, OPSREPO_TILE b), AscendC::__VA_ARGS__(y, a, b, count, site))
#define OPSREPO_SCALAR_LAST(Name, ...) \
    OPSREPO_FORM(Name, (OPSREPO_TILE y, OPSREPO_TILE a, const T& b), AscendC::__VA_ARGS__(y, a, b, count, site))
#define OPSREPO_SCALAR_FIRST(Name, ...) \
    OPSREPO_FORM(Name, (OPSREPO_TILE y, const T& a, OPSREPO_TILE b), AscendC::__VA_ARGS__(y, a, b, count, site))
#define OPSREPO_EITHER_SCALAR(Name) \
    OPSREPO_SCALAR_LAST(Name, Name) OPSREPO_FORM(Name, (OPSREPO_TILE y, const T& a, OPSREPO_TILE b), AscendC::Name(y, b, a, count, site))
// The scalar is spread over the result's buffer, and so goes through the instruction for two tensors.
#define OPSREPO_SPREAD_SCALAR(Name, Instruction)                                                                \
    OPSREPO_FORM(Name, (OPSREPO_TILE y, OPSREPO_TILE a, const T& b), AscendC::Duplicate(y, b, count, site), \
                 AscendC::Instruction(y, a, y, count, site))                \
    OPSREPO_FORM(Name, (OPSREPO_TILE y, const T& a, OPSREPO_TILE b), AscendC::Duplicate(y, a, count, site), \
                 AscendC::Instruction(y, y, b, count, site))
#define OPSREPO_SCALARS(Name, sign) OPSREPO_FORM(Name, (T& y, const T& a, const T& b), y = a sign b)
#define OPSREPO_BINARY(Name, ...)             \
    template <class T>                        \
    struct Name : ElemwiseBinaryOP<T, T, T> { \
        OPSREPO_NODE(Name, COMPUTE)           \
        __VA_ARGS__                           \
    };
OPSREPO_BINARY(Add, OPSREPO_TILES(Add, Add))
OPSREPO_BINARY(And, OPSREPO_TILES(And, And))
OPSREPO_BINARY(Div, OPSREPO_TILES(Div, Div))
OPSREPO_BINARY(DivHighPrecision, OPSREPO_TILES(DivHighPrecision, Div<T, ::opsrepo::atvoss::DIV>))
OPSREPO_BINARY(Fmod, OPSREPO_TILES(Fmod, Fmod))
OPSREPO_BINARY(FmodHighPrecision, OPSREPO_TILES(FmodHighPrecision, Fmod<T, false, ::opsrepo::atvoss::FMOD>))
OPSREPO_BINARY(Max, OPSREPO_TILES(Max, Max))
OPSREPO_BINARY(Min, OPSREPO_TILES(Min, Min))
OPSREPO_BINARY(Mul, OPSREPO_TILES(Mul, Mul))
OPSREPO_BINARY(Or, OPSREPO_TILES(Or, Or))
OPSREPO_BINARY(Sub, OPSREPO_TILES(Sub, Sub))
OPSREPO_BINARY(Adds, OPSREPO_EITHER_SCALAR(Adds) OPSREPO_SCALARS(Adds, +))
OPSREPO_BINARY(Ands, OPSREPO_EITHER_SCALAR(Ands))
OPSREPO_BINARY(Divs, OPSREPO_SPREAD_SCALAR(Divs, Div) OPSREPO_SCALARS(Divs, /))
OPSREPO_BINARY(LeakyRelu, OPSREPO_SCALAR_LAST(LeakyRelu, LeakyRelu))
OPSREPO_BINARY(Maxs, OPSREPO_EITHER_SCALAR(Maxs))
OPSREPO_BINARY(Mins, OPSREPO_EITHER_SCALAR(Mins))
OPSREPO_BINARY(Muls, OPSREPO_EITHER_SCALAR(Muls) OPSREPO_SCALARS(Muls, *))
OPSREPO_BINARY(Ors, OPSREPO_EITHER_SCALAR(Ors))
OPSREPO_BINARY(Subs, OPSREPO_SPREAD_SCALAR(Subs, Sub) OPSREPO_SCALARS(Subs, -))
OPSREPO_BINARY(Power, OPSREPO_TILES(Power, Power<T, false, ::opsrepo::atvoss::POWER>)
                      OPSREPO_SCALAR_LAST(Power, Power<T, false, ::opsrepo::atvoss::POWER>)
                      OPSREPO_SCALAR_FIRST(Power, Power<T, false, ::opsrepo::atvoss::POWER>))

template <class R, class T, int Mode>
struct Cast : ElemwiseUnaryOP<R, T> {
    OPSREPO_NODE(Cast, COMPUTE)
    OPSREPO_FORM(Cast, (const LocalTensor<R>& y, OPSREPO_TILE x), AscendC::Cast(y, x, static_cast<RoundMode>(Mode), count, site))
    OPSREPO_FORM(Cast, (R& y, const T& x), y = static_cast<R>(x))
};

template <class Bits, class T, int Mode>
struct Compare : ElemwiseBinaryOP<Bits, T, T> {
    OPSREPO_NODE(Compare, COMPUTE)
    OPSREPO_FORM(Compare, (const LocalTensor<Bits>& y, OPSREPO_TILE a, OPSREPO_TILE b),
                 AscendC::Compare(y, a, b, static_cast<CMPMODE>(Mode), count, site))
    OPSREPO_FORM(Compare, (const LocalTensor<Bits>& y, OPSREPO_TILE a, const T& b),
                 AscendC::CompareScalar(y, a, b, static_cast<CMPMODE>(Mode), count, site))
};

template <class Bits, class T, int Mode>
struct Select : ElemwiseTernaryOP<T, Bits, T, T> {
    OPSREPO_NODE(Select, COMPUTE)
    OPSREPO_FORM(Select, (OPSREPO_TILE y, const LocalTensor<Bits>& bits, OPSREPO_TILE a, OPSREPO_TILE b),
                 AscendC::Select(y, bits, a, b, static_cast<SELMODE>(Mode), count, site))
    OPSREPO_FORM(Select, (OPSREPO_TILE y, const LocalTensor<Bits>& bits, OPSREPO_TILE a, const T& b),
                 AscendC::Select(y, bits, a, b, SELMODE::VSEL_TENSOR_SCALAR_MODE, count, site))
    OPSREPO_FORM(Select, (OPSREPO_TILE y, const LocalTensor<Bits>& bits, const T& a, OPSREPO_TILE b),
                 AscendC::Select(y, bits, a, b, SELMODE::VSEL_TENSOR_SCALAR_MODE, count, site))
};

// These two leave their result in one of their inputs as well, which later nodes see.
template <class T>
struct FusedMulAdd : ElemwiseTernaryOP<T, T, T, T> {
    OPSREPO_NODE(FusedMulAdd, COMPUTE)
    static constexpr bool opsrepoOverwrites = true;
    OPSREPO_FORM(FusedMulAdd, (OPSREPO_TILE y, OPSREPO_TILE sum, OPSREPO_TILE a, OPSREPO_TILE b),
                 AscendC::FusedMulAdd(a, b, sum, count, site), AscendC::Copy(y, a, count, site))
};
template <class T>
struct Axpy : ElemwiseTernaryOP<T, T, T, T> {
    OPSREPO_NODE(Axpy, COMPUTE)
    static constexpr bool opsrepoOverwrites = true;
    OPSREPO_FORM(Axpy, (OPSREPO_TILE y, OPSREPO_TILE sum, OPSREPO_TILE x, const T& a),
                 AscendC::Axpy(sum, x, a, count, site), AscendC::Copy(y, sum, count, site))
    OPSREPO_FORM(Axpy, (OPSREPO_TILE y, const T& a, OPSREPO_TILE sum, OPSREPO_TILE x), (void)Axpy(y, sum, x, a, count, site))
};

}  // namespace Ops::Base::Vec
