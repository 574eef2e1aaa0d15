// Each source that includes this has its own kernel, with its own AMOUNT.
static __global__ __mix__(1, 1) void stamp(__gm__ int32_t* sum)
{
    if ASCEND_IS_AIC {
        *sum = AMOUNT;
    }
}
