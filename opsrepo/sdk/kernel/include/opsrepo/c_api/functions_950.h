// ascend950's functions of the C API that are another API as it stands.
#pragma once

inline void asc_set_l0c2gm_nz2nd(uint64_t count, uint64_t from, uint64_t to, OPSREPO_SITE) { AscendC::SetFixpipeNz2ndFlag(count, from, to, site); }
