// What operators register with the toolkit's library of tuned tilings. They carry its headers themselves.
// opsrepo has no tuned tilings, so it never asks for a key.
#include <functional>
#include <map>
#include <memory>

#include "exe_graph/runtime/tiling_context.h"
#include "graph/ascend_string.h"

namespace tuningtiling {

class TuningTilingDef;
using Constructor = std::shared_ptr<TuningTilingDef> (*)();

struct TuningTilingClassFactory {
    static std::map<ge::AscendString, Constructor>& RegisterInfo();
    static void RegisterTilingData(const ge::AscendString& type, Constructor constructor);
    static std::shared_ptr<TuningTilingDef> CreateTilingDataInstance(const ge::AscendString& type);
};

std::map<ge::AscendString, Constructor>& TuningTilingClassFactory::RegisterInfo()
{
    static std::map<ge::AscendString, Constructor> constructors;
    return constructors;
}

void TuningTilingClassFactory::RegisterTilingData(const ge::AscendString& type, Constructor constructor)
{
    RegisterInfo().emplace(type, constructor);
}

std::shared_ptr<TuningTilingDef> TuningTilingClassFactory::CreateTilingDataInstance(const ge::AscendString& type)
{
    return RegisterInfo().count(type) != 0 ? RegisterInfo().at(type)() : nullptr;
}

using MakeKey = std::function<bool(const gert::TilingContext*, std::shared_ptr<void>&, size_t&)>;
using WriteKey = std::function<bool(const std::shared_ptr<void>&, size_t, ge::AscendString&)>;
using ReadKey = std::function<bool(std::shared_ptr<void>&, size_t&, const ge::AscendString&)>;

#define KEY_REGISTRY(Name)                                              \
    struct Name {                                                       \
        Name(const ge::AscendString&, const MakeKey&);                  \
        Name(const ge::AscendString&, const WriteKey&, const ReadKey&); \
    };                                                                  \
    Name::Name(const ge::AscendString&, const MakeKey&) {}              \
    Name::Name(const ge::AscendString&, const WriteKey&, const ReadKey&) {}
KEY_REGISTRY(OpBankKeyFuncRegistry)
KEY_REGISTRY(OpBankKeyFuncRegistryV2)

}  // namespace tuningtiling
