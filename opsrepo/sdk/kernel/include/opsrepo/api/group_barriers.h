// GroupBarrier (opsrepo/device/isa/sync/group_barriers.py), and the cursor that places barriers in a workspace.
#pragma once

#include "opsrepo/api/queues.h"

namespace AscendC {

template <PipeMode Mode>
class GroupBarrier {
public:
    GroupBarrier(GM_ADDR workspace, uint32_t arriveSize, uint32_t waitSize, OPSREPO_SITE)
        : memory(workspace), arriving(arriveSize), waiting(waitSize)
    {
        if ASCEND_IS_AIV opsrepo::isa::GroupBarrier(memory, arriving, waiting, Mode, site);
    }

    void Arrive(uint32_t index, OPSREPO_SITE) { ++round, Pass(true, index, site); }
    // A core in both groups waits in the round in which it arrived.
    void Wait(uint32_t index, OPSREPO_SITE) { round += !arrived, Pass(false, index, site); }
    uint64_t GetWorkspaceLen() const { return 512ull * (arriving > waiting ? arriving : waiting); }

private:
    void Pass(bool arrives, uint32_t index, opsrepo::Site site)
    {
        arrived = arrives;
        if ASCEND_IS_AIV {
            opsrepo::isa::PollGroupBarrier(memory, arriving, waiting, arrives, index, round, site);
            opsrepo::isa::SignalGroupBarrier(memory, arriving, waiting, arrives, round, site);
        }
    }

    GM_ADDR memory;
    uint32_t arriving, waiting, round = 0;
    bool arrived = false;
};

// While it lives, it holds an event id for the messages to cube cores.
class KfcWorkspace {
public:
    KfcWorkspace(GM_ADDR workspace, OPSREPO_SITE) : next(workspace), made(site)
    {
        if ASCEND_IS_AIV {
            id = GetTPipePtr()->AllocEventID<HardEvent::MTE3_S>(site);
            SetFlag<HardEvent::MTE3_S>(id, site);
        }
    }
    ~KfcWorkspace()
    {
        if ASCEND_IS_AIV {
            WaitFlag<HardEvent::MTE3_S>(id, made);
            GetTPipePtr()->ReleaseEventID<HardEvent::MTE3_S>(id, made);
        }
    }

    GM_ADDR GetKfcWorkspace() const { return next; }
    void UpdateKfcWorkspace(uint32_t bytes) { next += bytes; }

private:
    GM_ADDR next;
    opsrepo::Site made;
    TEventID id = 0;
};

}  // namespace AscendC
