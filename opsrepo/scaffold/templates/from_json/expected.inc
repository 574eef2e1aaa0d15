{% macro functions() %}{% endmacro %}
{% macro value(output) %}{{ starter.arguments[0] }}Data[i]{% endmacro %}
