// ATVOSS orders the pipes by a mutex for each buffer.
#pragma once

namespace opsrepo::atvoss {

// `buffers` has a bit for each.
void Lock(pipe_t pipe, uint32_t buffers, Site site);
void Unlock(pipe_t pipe, uint32_t buffers, Site site);

constexpr pipe_t PipeAt(AscendC::TPosition position)
{
    return position == AscendC::TPosition::VECIN ? PIPE_MTE2 : position == AscendC::TPosition::VECOUT ? PIPE_MTE3 : PIPE_V;
}

}  // namespace opsrepo::atvoss

namespace Ops::Base {

using namespace AscendC;

#define OPSREPO_BY_POSITION(Name, Action)                                           \
    template <TPosition Position>                                                   \
    void Name(uint8_t buffer, ::opsrepo::Site site = ::opsrepo::Site())             \
    {                                                                               \
        ::opsrepo::atvoss::Action(::opsrepo::atvoss::PipeAt(Position), 1u << buffer, site); \
    }
OPSREPO_BY_POSITION(GetBuf, Lock) OPSREPO_BY_POSITION(GetTensor, Lock)
OPSREPO_BY_POSITION(RlsBuf, Unlock) OPSREPO_BY_POSITION(ReleaseTensor, Unlock)
#undef OPSREPO_BY_POSITION

}  // namespace Ops::Base
