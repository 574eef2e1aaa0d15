template <typename To, typename From>
To Convert(From value)
{
    return static_cast<To>(value);
}
{% if call.uses_bfloat16 %}

// bfloat16 is the upper half of a float.
[[maybe_unused]] uint16_t ToBfloat16(float value)
{
    uint32_t bits = 0;
    __builtin_memcpy(&bits, &value, sizeof(bits));
    return bits >> 16;
}

[[maybe_unused]] float FromBfloat16(uint16_t upper)
{
    const uint32_t bits = uint32_t{upper} << 16;
    float value = 0;
    __builtin_memcpy(&value, &bits, sizeof(value));
    return value;
}
{% endif %}
