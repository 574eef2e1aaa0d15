#pragma once

namespace ge {

// Each returns true when the exact result does not fit `result`.
template <typename Left, typename Right, typename Result>
bool MulOverflow(Left left, Right right, Result& result)
{
    return __builtin_mul_overflow(left, right, &result);
}

template <typename Left, typename Right, typename Result>
bool AddOverflow(Left left, Right right, Result& result)
{
    return __builtin_add_overflow(left, right, &result);
}

template <typename T>
struct IntegerChecker {
    template <typename Given>
    static bool Compat(Given value)  // whether a T can hold it
    {
        T held;
        return !AddOverflow(value, 0, held);
    }
};

}  // namespace ge
