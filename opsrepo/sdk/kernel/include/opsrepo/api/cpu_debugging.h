// What the toolkit has only for CPU debugging. A build for the chip lacks it, and so must ours.
#pragma once

#ifdef ASCENDC_CPU_DEBUG
namespace AscendC {

template <class T>
void LocalTensor<T>::Print(uint32_t count, opsrepo::Site site) const { opsrepo::isa::PrintTensor(*this, count, site); }

template <class T>
int32_t LocalTensor<T>::ToFile(const char* name, opsrepo::Site site) const { return opsrepo::isa::ToFile(*this, name, site); }

}  // namespace AscendC
#endif
