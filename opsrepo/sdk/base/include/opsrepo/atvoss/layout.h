// Which buffer holds each result of an ATVOSS graph. Tiling and the kernel both work that out, while they compile.
#pragma once

#include <cstdint>

namespace opsrepo::atvoss {

constexpr int MAX_PORTS = 12;

enum class Role { COMPUTE, FILL, LOAD, LOAD_BROADCAST, BROADCAST, REDUCE, STORE };

struct Operand {
    enum Kind { NONE, CONSTANT, VARIABLE, INPUT, SCALAR_INPUT, OUTPUT, NODE } kind = NONE;
    int index = 0;
    int bytes = 0;
};

struct Node {
    Role role;
    int bytes, temporaries;
    Operand operands[MAX_PORTS];

    // The rest is what `Layout` finds.
    bool isScalar = false, isStored = false, isBroadcastLater = false;
    int lastUse = 0, slot = -1;
    uint32_t inputBits = 0;  // the tensors that lead to it

    constexpr bool Loads() const { return role == Role::LOAD || role == Role::LOAD_BROADCAST; }
    constexpr bool NeedsBuffer() const { return !isScalar && role != Role::STORE; }
    constexpr bool Travels() const { return NeedsBuffer() && (Loads() || isStored); }
};

template <int Count>
struct Layout {
    Node nodes[Count];
    int inputs = 0, tensorInputs = 0, outputs = 0, variables = 0, reduction = -1, broadcastLoads = 0, broadcasts = 0;
    int variableBytes[MAX_PORTS] = {};
    int widest = 0, narrowest = 32;
    // A tile's results take `slots` buffers. Of the rest, each is the second buffer of one slot while that lasts.
    int slots = 0, buffers = 0, level = 0;

    // Level 2 keeps two buffers for each input and output alone. The lower levels lend them to other results.
    constexpr Layout Planned(int wantedLevel)
    {
        Connect();
        CountOperands();
        int travelling = 0, stored = 0, leading = 0;
        for (int at = 0; at < Count; ++at) {
            travelling += nodes[at].Travels();
            stored += nodes[at].Travels() && !nodes[at].Loads();
        }
        for (int at = 0; at < Count && (nodes[at].Loads() || !nodes[at].NeedsBuffer()); ++at) leading += nodes[at].Travels();
        const int alive = MostAlive(true), between = MostAlive(false);
        const int lent = between && alive > tensorInputs ? alive - tensorInputs : 0;
        const int needs[] = {alive + leading + (alive > leading), 2 * (tensorInputs + stored) + lent, 2 * travelling + between};
        level = wantedLevel ? wantedLevel : needs[2] <= 10 ? 2 : needs[1] <= 10;
        Assign();
        buffers = needs[level] > slots ? needs[level] : slots;
        return *this;
    }

    constexpr void Connect()
    {
        for (int at = 0; at < Count; ++at) {
            Node& node = nodes[at];
            node.lastUse = at, node.isScalar = node.role != Role::FILL && node.role != Role::STORE;
            for (const Operand& operand : node.operands) {
                if (operand.kind == Operand::INPUT) node.isScalar = false, node.inputBits |= 1u << operand.index;
                if (operand.kind != Operand::NODE) continue;
                Node& source = nodes[operand.index];
                source.lastUse = at, source.isStored |= node.role == Role::STORE, node.isScalar &= source.isScalar;
                node.inputBits |= source.inputBits;
            }
            if (node.role == Role::REDUCE && reduction < 0) reduction = at;
            broadcastLoads += node.role == Role::LOAD_BROADCAST && !node.isScalar;
            broadcasts += node.role == Role::BROADCAST;
            widest = node.bytes > widest ? node.bytes : widest;
            narrowest = node.bytes < narrowest ? node.bytes : narrowest;
        }
        for (int at = Count - 1; at >= 0; --at) {
            if (nodes[at].role != Role::BROADCAST && !nodes[at].isBroadcastLater) continue;
            for (const Operand& operand : nodes[at].operands) {
                if (operand.kind == Operand::NODE) nodes[operand.index].isBroadcastLater = true;
            }
        }
    }

    constexpr void CountOperands()
    {
        bool seen[Operand::NODE][MAX_PORTS] = {};
        for (const Node& node : nodes) {
            for (const Operand& operand : node.operands) {
                if (operand.kind < Operand::VARIABLE || operand.kind == Operand::NODE || seen[operand.kind][operand.index]) continue;
                seen[operand.kind][operand.index] = true;
                tensorInputs += operand.kind == Operand::INPUT;
                inputs += operand.kind == Operand::INPUT || operand.kind == Operand::SCALAR_INPUT;
                outputs += operand.kind == Operand::OUTPUT;
                if (operand.kind == Operand::VARIABLE) ++variables, variableBytes[operand.index] = operand.bytes;
            }
        }
    }

    constexpr int MostAlive(bool withTravelling) const
    {
        int most = 0;
        for (int at = 0; at < Count; ++at) {
            int alive = nodes[at].temporaries;
            for (int other = 0; other <= at; ++other) {
                alive += nodes[other].NeedsBuffer() && nodes[other].lastUse >= at && (withTravelling || !nodes[other].Travels());
            }
            most = alive > most ? alive : most;
        }
        return most;
    }

    constexpr void Assign()
    {
        int busyUntil[Count] = {};
        for (Node& node : nodes) {
            // A reduction's result outlasts many runs of the nodes before it.
            if ((level == 2 && node.Travels()) || node.role == Role::REDUCE) busyUntil[node.slot = slots++] = Count;
        }
        for (int at = 0; at < Count; ++at) {
            if (!nodes[at].NeedsBuffer() || nodes[at].slot >= 0) continue;
            int slot = 0;
            while (slot < slots && busyUntil[slot] >= at) ++slot;
            slots += slot == slots;
            busyUntil[nodes[at].slot = slot] = nodes[at].lastUse;
        }
    }
};

}  // namespace opsrepo::atvoss
