// The chip's figures by name, for aclnn code.
#include "ask.h"
#include "runtime/base.h"

rtError_t rtGetSocSpec(const char* section, const char* key, char* value, uint32_t capacity)
{
    if (section == nullptr || key == nullptr || value == nullptr) {
        return ACL_ERROR_INVALID_PARAM;
    }
    const std::vector<int64_t> letters = opsrepo::opdev::Ask("soc_spec", {section, key}).numbers;
    if (letters.empty() || letters.size() >= capacity) {
        return ACL_ERROR_INVALID_PARAM;
    }
    *std::copy(letters.begin(), letters.end(), value) = '\0';
    return RT_ERROR_NONE;
}
