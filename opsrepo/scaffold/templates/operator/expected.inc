{% macro functions() %}
double Expected(double x1, double x2)
{
    return x1 + x2;
}

{% endmacro %}
{% macro value(output) %}Expected(x1Data[i], x2Data[i]){% endmacro %}
