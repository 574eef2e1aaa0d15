{% macro zeros(output) %}
{% set shape = 'kwargs["output_ori_shapes"][%d]' % output.index %}
{% if output.parameter.presence == "dynamic" %}
[np.zeros(each) for each in {{ shape }}]
{%- else %}
{{ "None if %s is None else " % shape if output.parameter.presence == "optional" }}np.zeros({{ shape }})
{%- endif %}
{% endmacro %}
