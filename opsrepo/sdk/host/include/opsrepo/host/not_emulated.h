// For what is declared, so that sources for other chips compile and link, and that opsrepo cannot compute.
#pragma once

namespace opsrepo::host {

// Ends the tiling or inference call with a finding. The operator's own code can neither catch nor ignore that.
[[noreturn]] void NotEmulated(const char* name, const char* area);

}  // namespace opsrepo::host

// Each is a function's whole body.
#define OPSREPO_NEEDS(area, name) { ::opsrepo::host::NotEmulated(name, area); }
#define OPSREPO_NEEDS_CUBE(name) OPSREPO_NEEDS("the cube unit", name)
#define OPSREPO_NEEDS_GRAPH_COMPILER OPSREPO_NEEDS("the vendor's graph compiler", __func__)
