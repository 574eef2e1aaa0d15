{# Statements for each tensor of an output. The caller is given its index. #}
{% macro each_member(output) %}
{% if output.is_certain %}
{{ caller(output.index) -}}
{% else %}
    for (size_t member = 0; member < context->GetIrOutputInstanceInfo({{ output.index }})->GetInstanceNum(); ++member) {
        const size_t index = context->GetIrOutputInstanceInfo({{ output.index }})->GetInstanceStart() + member;
{{ caller("index") | indent(4, true) -}}
{{ "    }" }}
{% endif %}
{% endmacro %}
{# Statements that give `target` the number of elements in an output. #}
{% macro count(output, target, type="") %}
{% if output.is_certain %}
    {{ type }}{{ target }} = context->GetOutputShape({{ output.index }})->GetStorageShape().GetShapeSize();
{% else %}
    {{ type.removeprefix("const ") }}{{ target }} = 0;
{% call(index) each_member(output) %}
    {{ target }} += context->GetOutputShape({{ index }})->GetStorageShape().GetShapeSize();
{% endcall %}
{% endif %}
{% endmacro %}
