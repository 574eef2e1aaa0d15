// BEGIN_TILING_DATA_DEF: a tiling struct that knows its own layout, so that the kernel's twin can be generated.
#pragma once

#include <cstring>
#include <map>
#include <memory>
#include <vector>

#include "register/op_impl_registry.h"
#include "securec.h"

namespace optiling {

class TilingDef {
public:
    struct Field {
        const char* name;
        const char* type;  // a fixed-width name such as uint32_t, or a nested class's
        size_t offset;
        size_t length;         // 0 unless it is an array
        ptrdiff_t nestedPlace;  // of a nested object, from this one; else 0
    };

    // As in the toolkit, a copy shares the original's fields. Shipped tilings fill a caller's struct that way.
    TilingDef(const TilingDef&);
    TilingDef& operator=(const TilingDef&);
    virtual ~TilingDef();

    size_t GetDataSize() const;
    const char* GetTilingClassName() const { return className_; }
    void SaveToBuffer(void* buffer, size_t capacity) const;
    void SetDataPtr(void* buffer);  // from now on the fields live there

    const std::vector<Field>& Fields() const { return fields_; }
    const TilingDef* Nested(const Field& field) const;

protected:
    explicit TilingDef(const char* className);

    // Each returns the new field's offset.
    template <typename T>
    size_t Declare(const char* name, size_t length)
    {
        static_assert(std::is_arithmetic_v<T> || std::is_enum_v<T>, "a tiling field holds numbers");
        const char* type = NumberName(sizeof(T), std::is_signed_v<T>, std::is_floating_point_v<T>);
        return Declare(name, type, sizeof(T), length);
    }
    size_t DeclareNested(const char* name, const TilingDef& nested);

    template <typename T>
    T* FieldAt(size_t offset) const { return reinterpret_cast<T*>(Bytes() + offset); }

private:
    static const char* NumberName(size_t size, bool isSigned, bool isFloat);
    size_t Declare(const char* name, const char* type, size_t size, size_t length);
    size_t Reserve(size_t size, size_t alignment);
    uint8_t* Bytes() const;

    const char* className_;
    std::vector<Field> fields_;
    std::shared_ptr<std::vector<uint8_t>> bytes_;
    uint8_t* elsewhere_ = nullptr;
};

}  // namespace optiling

namespace opsrepo::host {
bool AddTilingClass(const char* registeredAs, optiling::TilingDef* (*construct)());
}

#define BEGIN_TILING_DATA_DEF(Class)             \
    class Class : public ::optiling::TilingDef { \
    public:                                      \
        Class() : ::optiling::TilingDef(#Class) {} \
        explicit Class(void* buffer) : Class() { if (buffer != nullptr) SetDataPtr(buffer); }

#define TILING_DATA_FIELD_DEF(Type, name)                                   \
    void set_##name(Type value) { *FieldAt<Type>(name##_offset_) = value; } \
    Type get_##name() const { return *FieldAt<Type>(name##_offset_); }      \
    size_t name##_offset_ = Declare<Type>(#name, 0);

#define TILING_DATA_FIELD_DEF_ARR(Type, length, name)                                               \
    void set_##name(const Type* values) { memmove(get_##name(), values, sizeof(Type) * (length)); } \
    Type* get_##name() const { return FieldAt<Type>(name##_offset_); }                              \
    size_t name##_offset_ = Declare<Type>(#name, length);

#define TILING_DATA_FIELD_DEF_STRUCT(Type, name) \
    Type name;                                   \
    size_t name##_offset_ = DeclareNested(#name, name);

#define END_TILING_DATA_DEF \
    }                       \
    ;

#define REGISTER_TILING_DATA_CLASS(type, Class) \
    OPSREPO_REGISTRATION(bool) =                \
        ::opsrepo::host::AddTilingClass(#type, []() -> ::optiling::TilingDef* { return new Class; });
