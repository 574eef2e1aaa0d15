// In CANN these time and log each call. Here they name the function in messages, and list its tensors.
#pragma once

#include "opdev/op_arg_def.h"

namespace opsrepo::opdev {

// The order of these is what the indices of aclSetInputTensorAddr and its kin count.
template <OpsrepoRole ROLE, typename... Parameters>
Arguments TensorsAmong(const Parameters&... parameters)
{
    Arguments tensors;
    [[maybe_unused]] const auto add = [&](const auto& parameter) {
        using Parameter = decltype(parameter);
        if constexpr (std::is_convertible_v<Parameter, const aclTensor*> ||
                      std::is_convertible_v<Parameter, const aclTensorList*>) {
            tensors.Add(ROLE, parameter);
        }
    };
    (add(parameters), ...);
    return tensors;
}

// Where a first phase puts its answer: the parameters named workspaceSize and executor, if it has them.
struct Results {
    Results(const uint64_t* size, aclOpExecutor* const* made) : named(true), workspaceSize(size), executor(made) {}
    Results(...) {}

    bool named = false;
    const uint64_t* workspaceSize = nullptr;
    aclOpExecutor* const* executor = nullptr;
};

namespace unnamed {
constexpr bool* workspaceSize = nullptr;
constexpr bool* executor = nullptr;
}  // namespace unnamed

// The aclnn function that this thread is in.
class Phase {
public:
    explicit Phase(const char* function, const Arguments& inputs = {}, const Arguments& outputs = {},
                   Results results = {});
    Phase(const Phase&) = delete;
    ~Phase();

    static const char* Function();
    static Arguments Tensors();
    static void NoteReleased(const aclOpExecutor* executor);
    // False, with a message, if the caller left no place for the answer.
    bool CanAnswer() const;

private:
    const char* function_;
    Arguments tensors_;
    Results results_;
    const Phase* outer_;
    mutable const aclOpExecutor* released_ = nullptr;
};

template <typename... Parameters>
int Mention(const Parameters&...);

}  // namespace opsrepo::opdev

#define DFX_IN(...) ::opsrepo::opdev::TensorsAmong<OPSREPO_INPUT>(__VA_ARGS__)
#define DFX_OUT(...) ::opsrepo::opdev::TensorsAmong<OPSREPO_OUTPUT>(__VA_ARGS__)
#define L2_DFX_PHASE_1(name, ...)                                                        \
    const ::opsrepo::opdev::Phase opsrepoPhase(#name "GetWorkspaceSize", __VA_ARGS__, ({ \
        using namespace ::opsrepo::opdev::unnamed;                                       \
        ::opsrepo::opdev::Results(workspaceSize, executor);                              \
    }));                                                                                 \
    if (!opsrepoPhase.CanAnswer()) {                                                     \
        return ACLNN_ERR_PARAM_NULLPTR;                                                  \
    }
#define L2_DFX_PHASE_1_WITHOUT_CACHE(...) L2_DFX_PHASE_1(__VA_ARGS__)
// Operators write these two with or without a semicolon.
#define L2_DFX_PHASE_2(name) const ::opsrepo::opdev::Phase opsrepoPhase(#name);
#define L0_DFX(name, ...) static_cast<void>(sizeof(::opsrepo::opdev::Mention(__VA_ARGS__)));

#define OP_TYPE_REGISTER(type) \
    [[maybe_unused]] static inline uint32_t type##OpTypeId() { return ::op::GenOpTypeId(#type); }

#include "opdev/op_executor.h"
