{% set x = starter.arguments[0] ~ "Data" %}
{% set length = "call." ~ starter.x.name ~ ".back()" %}
{% macro functions() %}
template <typename T>
double {{ "Sum" if starter.reduces else "Factor" }}(const Buffer<T>& x, int64_t rowLength, int64_t row)
{
    double sum = 0;
    for (int64_t i = row * rowLength; i < (row + 1) * rowLength; ++i) {
        sum += x[i]{{ " * x[i]" if not starter.reduces }};
    }
    return {{ "sum" if starter.reduces else "1 / std::sqrt(sum / rowLength + 1e-6)" }};
}

{% endmacro %}
{% macro value(output) %}
{% if output in starter.per_row %}
{{ "Sum" if starter.reduces else "Factor" }}({{ x }}, {{ length }}, i)
{%- else %}
{{ x }}[i] * Factor({{ x }}, {{ length }}, i / {{ length }})
{%- endif %}
{% endmacro %}
