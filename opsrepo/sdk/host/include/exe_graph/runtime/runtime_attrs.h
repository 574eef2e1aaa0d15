#pragma once

#include <string>

#include "exe_graph/runtime/continuous_vector.h"

namespace gert {

// Attribute values in the order of the definition. A getter returns null for an index past the last.
class RuntimeAttrs {
public:
    RuntimeAttrs();
    ~RuntimeAttrs();

    size_t GetAttrNum() const;
    template <typename T>
    const T* GetAttrPointer(size_t index) const { return static_cast<const T*>(At(index)); }
    const int64_t* GetInt(size_t index) const { return GetAttrPointer<int64_t>(index); }
    const float* GetFloat(size_t index) const { return GetAttrPointer<float>(index); }
    const bool* GetBool(size_t index) const { return GetAttrPointer<bool>(index); }
    const char* GetStr(size_t index) const { return GetAttrPointer<char>(index); }
    const TypedContinuousVector<int64_t>* GetListInt(size_t index) const
    {
        return GetAttrPointer<TypedContinuousVector<int64_t>>(index);
    }
    const TypedContinuousVector<float>* GetListFloat(size_t index) const
    {
        return GetAttrPointer<TypedContinuousVector<float>>(index);
    }
    const ContinuousVectorVector* GetListListInt(size_t index) const
    {
        return GetAttrPointer<ContinuousVectorVector>(index);
    }
    const ContinuousVectorVector* GetListListFloat(size_t index) const { return GetListListInt(index); }

    // For whoever builds a context.
    void AppendAbsent() { values_.push_back(nullptr); }
    void Append(int64_t value);
    void Append(float value);
    void Append(bool value);
    void Append(const std::string& value);
    void Append(const std::vector<int64_t>& values);
    void Append(const std::vector<float>& values);
    void Append(const std::vector<bool>& values);
    void Append(const std::vector<std::string>& values);
    void Append(const std::vector<std::vector<int64_t>>& rows);

private:
    const void* At(size_t index) const;
    void* Allocate(size_t size);
    void AppendBytes(const void* data, size_t size);
    const ContinuousVector* StoreList(const void* items, size_t count, size_t itemSize);

    std::vector<const void*> values_;
    std::vector<void*> allocations_;
    RuntimeAttrs(const RuntimeAttrs&) = delete;
    RuntimeAttrs& operator=(const RuntimeAttrs&) = delete;
};

}  // namespace gert
