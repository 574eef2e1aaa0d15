// The Atlas A2's functions of the C API that are another API as it stands.
#pragma once

inline void asc_set_l0c_copy_params(uint16_t count, uint16_t from, uint16_t to, OPSREPO_SITE) { AscendC::SetFixpipeNz2ndFlag(count, from, to, site); }
inline void asc_set_l13d_fmatrix(const asc_l13d_fmatrix_config& image, OPSREPO_SITE) { set_fmatrix(image.config, site); }
inline void asc_set_l13d_fmatrix_b(const asc_l13d_fmatrix_config& image, OPSREPO_SITE) { set_fmatrix_b(image.config, site); }
inline void asc_set_l13d_rpt(const asc_load3d_v2_config& repeat, OPSREPO_SITE) { set_l3d_rpt(repeat.config, site); }
inline void asc_set_l13d_size(uint64_t boundary, OPSREPO_SITE) { set_l1_3d_size(boundary, site); }
inline void asc_set_l13d_padding(uint64_t byte, OPSREPO_SITE) { set_padding(byte << 8 | (byte & 0xFF), site); }
inline void asc_set_l13d_padding(half value, OPSREPO_SITE) { AscendC::SetLoadDataPaddingValue(value, site); }
inline void asc_set_l13d_padding(int16_t value, OPSREPO_SITE) { AscendC::SetLoadDataPaddingValue(value, site); }
inline void asc_set_l13d_padding(uint16_t value, OPSREPO_SITE) { AscendC::SetLoadDataPaddingValue(value, site); }
