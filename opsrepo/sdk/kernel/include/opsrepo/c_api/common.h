// Those of the C API's functions in C++ that ascend950 has too: what a kernel for the cube unit needs.
#pragma once

inline void asc_init(OPSREPO_SITE) { AscendC::InitSocState(site); }

inline void asc_sync_notify(pipe_t source, pipe_t target, int32_t id, OPSREPO_SITE) { set_flag(source, target, id, site); }
inline void asc_sync_wait(pipe_t source, pipe_t target, int32_t id, OPSREPO_SITE) { wait_flag(source, target, id, site); }
inline void asc_sync_pipe(pipe_t pipe, OPSREPO_SITE) { pipe_barrier(pipe, site); }
inline void asc_sync(OPSREPO_SITE) { pipe_barrier(PIPE_ALL, site); }

inline int64_t asc_get_block_idx() { return get_block_idx(); }
inline int64_t asc_get_block_num() { return get_block_num(); }

inline void asc_enable_hf32(OPSREPO_SITE) { AscendC::SetHF32Mode(true, site); }
inline void asc_set_fp32_mode(OPSREPO_SITE) { AscendC::SetHF32Mode(false, site); }
inline void asc_enable_hf32_trans(uint32_t mode, OPSREPO_SITE) { AscendC::SetHF32TransMode(mode != 0, site); }
inline void asc_set_mmad_direction_m(OPSREPO_SITE) { AscendC::SetMMColumnMajor(site); }
inline void asc_set_mmad_direction_n(OPSREPO_SITE) { AscendC::SetMMRowMajor(site); }
inline void asc_set_l0c_copy_prequant(uint64_t word, OPSREPO_SITE) { AscendC::SetFixpipePreQuantFlag(word, site); }
