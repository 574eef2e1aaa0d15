#pragma once

#include "graph/types.h"

namespace gert {

// Which axes were added to the origin shape: "1001" adds the first and the last of four.
class ExpandDimsType {
public:
    ExpandDimsType() = default;
    explicit ExpandDimsType(const char* axes)
    {
        for (; axes != nullptr && axes[size_] != 0 && size_ < 56; ++size_) {
            mask_ |= uint64_t(axes[size_] == '1') << size_;
        }
    }

    uint64_t GetFullSize() const { return size_; }
    bool IsExpandIndex(uint64_t index) const { return index < size_ && (mask_ >> index & 1) != 0; }
    bool operator==(const ExpandDimsType& other) const { return size_ == other.size_ && mask_ == other.mask_; }

private:
    uint64_t size_ = 0;
    uint64_t mask_ = 0;
};

struct StorageFormat {
    StorageFormat() = default;
    StorageFormat(ge::Format origin, ge::Format storage, const ExpandDimsType& expansion)
        : origin_(origin), storage_(storage), expansion_(expansion)
    {}

    ge::Format GetOriginFormat() const { return origin_; }
    ge::Format GetStorageFormat() const { return storage_; }
    ExpandDimsType GetExpandDimsType() const { return expansion_; }
    void SetOriginFormat(ge::Format format) { origin_ = format; }
    void SetStorageFormat(ge::Format format) { storage_ = format; }
    void SetExpandDimsType(const ExpandDimsType& expansion) { expansion_ = expansion; }
    bool operator==(const StorageFormat& other) const
    {
        return origin_ == other.origin_ && storage_ == other.storage_ && expansion_ == other.expansion_;
    }
    bool operator!=(const StorageFormat& other) const { return !(*this == other); }

private:
    ge::Format origin_ = ge::FORMAT_ND;
    ge::Format storage_ = ge::FORMAT_ND;
    ExpandDimsType expansion_;
};

// What is known of a tensor before its shape is.
class CompileTimeTensorDesc {
public:
    ge::DataType GetDataType() const { return type_; }
    const StorageFormat& GetFormat() const { return format_; }
    ge::Format GetOriginFormat() const { return format_.GetOriginFormat(); }
    ge::Format GetStorageFormat() const { return format_.GetStorageFormat(); }
    ExpandDimsType GetExpandDimsType() const { return format_.GetExpandDimsType(); }
    bool IsExist() const { return true; }  // an absent tensor has no description
    StorageFormat& MutableFormat() { return format_; }
    void SetDataType(ge::DataType type) { type_ = type; }
    void SetOriginFormat(ge::Format format) { format_.SetOriginFormat(format); }
    void SetStorageFormat(ge::Format format) { format_.SetStorageFormat(format); }
    void SetExpandDimsType(const ExpandDimsType& expansion) { format_.SetExpandDimsType(expansion); }

private:
    ge::DataType type_ = ge::DT_UNDEFINED;
    StorageFormat format_;
};

}  // namespace gert
