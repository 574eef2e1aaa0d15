// One core's copy of the __BLOCK_LOCAL__ variables.
//
// They are compiled as thread_local, which gathers them in one block for each library. All cores share a thread, so the
// block is exchanged with a core's copy for as long as that core runs.
#pragma once

#include <link.h>

#include <cstdint>
#include <cstdlib>
#include <cstring>

extern "C" void* __tls_get_addr(size_t* library_and_offset);

namespace opsrepo {

// All zeros is a valid state.
class CoreVariables {
public:
    // Takes the initial values, from the library that holds this code.
    void Start(uintptr_t code)
    {
        code_ = code, bytes_ = 0;
        dl_iterate_phdr(Visit, this);
    }

    void Exchange()
    {
        for (size_t index = 0; index < bytes_; ++index) {
            const char kept = block_[index];
            block_[index] = copy_[index], copy_[index] = kept;
        }
    }

private:
    static int Visit(dl_phdr_info* library, size_t, void* data)
    {
        CoreVariables& self = *static_cast<CoreVariables*>(data);
        const ElfW(Phdr)* variables = nullptr;
        bool holds_code = false;
        for (const ElfW(Phdr)* part = library->dlpi_phdr; part < library->dlpi_phdr + library->dlpi_phnum; ++part) {
            if (part->p_type == PT_TLS) variables = part;
            if (part->p_type == PT_LOAD) holds_code |= self.code_ - library->dlpi_addr - part->p_vaddr < part->p_memsz;
        }
        if (!holds_code || !variables) return holds_code;
        size_t start[] = {library->dlpi_tls_modid, 0};
        self.block_ = static_cast<char*>(__tls_get_addr(start));
        self.bytes_ = variables->p_memsz;
        free(self.copy_);
        self.copy_ = static_cast<char*>(calloc(1, self.bytes_));
        if (!self.copy_) abort();
        memcpy(self.copy_, reinterpret_cast<const void*>(library->dlpi_addr + variables->p_vaddr), variables->p_filesz);
        return 1;
    }

    uintptr_t code_;
    char *block_, *copy_;
    size_t bytes_;
};

}  // namespace opsrepo
