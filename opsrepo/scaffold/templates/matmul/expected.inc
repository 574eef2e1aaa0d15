{% macro functions() %}
// Element i of the result, for a [M, K] and b [K, N].
template <typename T>
double Expected(const Buffer<T>& a, const Buffer<T>& b, {{ "const Buffer<float>& bias, " if starter.bias }}const Dims& bDims, int64_t i)
{
    const int64_t k = bDims[0], n = bDims[1];
    double sum = {{ "bias[i % n]" if starter.bias else "0" }};
    for (int64_t term = 0; term < k; ++term) {
        sum += a[i / n * k + term] * b[term * n + i % n];
    }
    return sum > 0 ? sum : 0.125 * sum;
}

{% endmacro %}
{% macro value(output) %}
Expected({% for each in starter.arguments[:3 if starter.bias else 2] %}{{ each }}Data, {% endfor %}call.{{ definition.inputs[1].name }}, i)
{%- endmacro %}
