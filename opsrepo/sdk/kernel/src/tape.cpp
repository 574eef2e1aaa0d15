// Keeps the tape of the vector function in progress. opsrepo/device/isa/reg/tape.py reads it.
#include "kernel_operator.h"

#if __NPU_ARCH__ == 3510
namespace opsrepo::reg {
namespace {

constexpr uint32_t TAPE_ROWS = 1 << 15;
constexpr uint32_t STATIC_TENSORS = 256;
constexpr uint32_t RESULTS = 4;  // of a row, at most
constexpr uint32_t OUTSIDE_UB = 1u << 31;

struct Row {
    const Form* form;
    const char* file;
    uint32_t line;
    uint32_t address, number;
    uint32_t variable;  // tells the registers of loads and stores apart
    uint32_t handles[8];  // what each operand held before the call; 0 if nothing
};

struct {
    uint64_t launch;
    uint32_t scopes, registers;  // how many there are now
    uint32_t first, rows, scalars;  // `first` counts the function's rows that have been executed
    uint32_t tensors;  // one more than there is room for, once some were left out
    uint64_t hash[2];
    bool isListening;
} tape;
Row rows[TAPE_ROWS];
uint64_t scalars[TAPE_ROWS];
// Those of all cores. The list only grows during a launch, so its length stands for it in the record.
struct { uint32_t start, bytes; } tensors[STATIC_TENSORS];
// The high half of a handle. A register does not outlast its vector function.
uint64_t function = 1ull << 32;

// A launch that failed has left its state behind.
void NoticeLaunch()
{
    if (device && tape.launch != device->launch_number) tape = {device->launch_number}, function += 1ull << 32;
}

void Issue(const uint64_t* end);
void LogScalar(uint32_t slot, uint64_t address, uint64_t tag, const char* file);
void LogPointer(uint32_t slot, uint64_t address, uint64_t size, uint64_t flags, const char* caller);

// While there is a vector function, the tape stands between the kernel and the device.
decltype(OpsrepoLink::issue) otherIssue = Issue;
decltype(OpsrepoLink::log_scalar) otherLogScalar = LogScalar;
decltype(OpsrepoLink::log_pointer) otherLogPointer = LogPointer;

void Listen(bool listens)
{
    if (listens == tape.isListening) return;
    tape.isListening = listens;
    if (listens) otherIssue = device->issue, otherLogScalar = device->log_scalar, otherLogPointer = device->log_pointer;
    device->issue = listens ? Issue : otherIssue;
    device->log_scalar = listens ? LogScalar : otherLogScalar;
    device->log_pointer = listens ? LogPointer : otherLogPointer;
}

// The hash stands for the rows in the record, so equal tapes share a plan. Scalars may differ between them.
void Run(bool isLast)
{
    Listen(false);
    if (tape.rows) {
        isa::RunTape(KernelMemory(), reinterpret_cast<uint64_t>(rows), tape.rows, tape.first, isLast, tape.hash[0], tape.hash[1],
                     reinterpret_cast<uint64_t>(scalars), tape.scalars, reinterpret_cast<uint64_t>(tensors),
                     tape.tensors > STATIC_TENSORS ? 0 : tape.tensors, Site(rows[0].file, rows[0].line));
    }
    tape.first = isLast ? 0 : tape.first + tape.rows;
    tape.rows = tape.scalars = tape.hash[0] = tape.hash[1] = 0;
    if (isLast) function += 1ull << 32;
    Listen(tape.scopes);
}

uint64_t Mix(uint64_t a, uint64_t b)
{
    const unsigned __int128 product = static_cast<unsigned __int128>(a ^ 0x9E3779B97F4A7C15) * (b ^ 0xD6E8FEB86659FD93);
    return static_cast<uint64_t>(product) ^ static_cast<uint64_t>(product >> 64);
}

Row& Begin(const Form& form, Site site, uint64_t pointer, uint32_t number)
{
    if (tape.rows == TAPE_ROWS) Run(false);
    Listen(true);
    // Kernels also spell a UB address as its bare offset.
    const int64_t offset = pointer >> 32 ? pointer - reinterpret_cast<uint64_t>(device->ub) : pointer;
    const uint32_t address = offset == static_cast<int32_t>(offset) ? offset : OUTSIDE_UB;
    return rows[tape.rows++] = {&form, site.file, site.line, address, number, 0, {}};
}

void Finish(const Row& row)
{
    uint64_t words[8];
    __builtin_memcpy(words, &row, sizeof(row));
    const uint64_t a = Mix(words[0], words[2]), b = Mix(words[1], words[3]), c = Mix(words[4], words[6]), d = Mix(words[5], words[7]);
    tape.hash[0] = Mix(tape.hash[0] + a, b + 3 * c + d);
    tape.hash[1] = Mix(tape.hash[1] + c, d + 5 * a + 7 * b);
}

// Such as printf. What is on the tape comes before it.
void Issue(const uint64_t* end)
{
    static uint64_t record[OPSREPO_RECORD_WORDS], addresses[OPSREPO_ADDRESSES];
    const size_t bytes = 8 * (end - device->record);
    opsrepo_copy_unlogged(record, device->record, bytes);
    opsrepo_copy_unlogged(addresses, device->addresses, sizeof(addresses));
    Run(false);
    opsrepo_copy_unlogged(device->record, record, bytes);
    opsrepo_copy_unlogged(device->addresses, addresses, sizeof(addresses));
    Listen(false);
    device->issue(end);
    Listen(tape.scopes);
}

// A vector function's own scalar accesses to UB belong to the vector pipe. They happen at once, and are only noted.
bool NoteScalar(uint64_t address, uint64_t size, uint64_t flags, Site site)
{
    static constexpr Form load = {"ScalarLoad<>()"}, store = {"ScalarStore<>()"};
    const bool isInUb = address - reinterpret_cast<uint64_t>(device->ub) <= OPSREPO_UB_BYTES - size && size <= OPSREPO_UB_BYTES;
    if (!isInUb || !(flags & (OPSREPO_READS | OPSREPO_WRITES))) return false;
    Finish(Begin(flags & OPSREPO_WRITES ? store : load, site, address, size));
    return true;
}

void LogScalar(uint32_t slot, uint64_t address, uint64_t tag, const char* file)
{
    if (!NoteScalar(address, tag & 0xFF, tag >> 8, Site(file, tag >> 32))) otherLogScalar(slot, address, tag, file);
}

void LogPointer(uint32_t slot, uint64_t address, uint64_t size, uint64_t flags, const char* caller)
{
    if (!NoteScalar(address, size, flags, Site(caller, ~0u))) otherLogPointer(slot, address, size, flags, caller);
}

}  // namespace

Register::Register(Declared at) : handle(0), line(at.line) { NoticeLaunch(), ++tape.registers; }
Register::Register(const Register& other) : handle(other.handle), line(other.line) { ++tape.registers; }
Register& Register::operator=(const Register& other) { return handle = other.handle, *this; }

// A __simd_vf__ function that is called directly has no scope. It ends with its last register.
Register::~Register()
{
    if (!--tape.registers && !tape.scopes && (tape.rows || tape.first)) Run(true);
}

Scope::Scope() { NoticeLaunch(), ++tape.scopes, Listen(true); }

Scope::~Scope()
{
    if (!--tape.scopes) Run(true);
}

void Flush() { Run(false); }

void Append(const Form& form, Site site, const void* const* operands, uint64_t pointer, uint32_t number, uint64_t scalar)
{
    Row& row = Begin(form, site, pointer, number);
    if (form.has_scalar) scalars[tape.scalars++] = scalar;
    uint32_t* handle = row.handles;
    for (uint32_t index = 0; index < form.operands; ++index) {
        const Register* operand = static_cast<const Register*>(operands[index]);
        for (uint64_t part = 0; part < (form.words[index] & COUNT_BITS); ++part) {
            const uint64_t own = operand[part].handle - function;
            *handle++ = own >> 32 ? 0 : own;
        }
    }
    uint64_t result = function + RESULTS * (tape.first + tape.rows);
    for (uint32_t index = 0; index < form.operands; ++index) {
        Register* operand = static_cast<Register*>(const_cast<void*>(operands[index]));
        if (!(form.words[index] & IS_RESULT)) continue;
        for (uint64_t part = 0; part < (form.words[index] & COUNT_BITS); ++part) operand[part].handle = result++;
    }
    // Stacks start on a page, so this is the same on every core.
    if (const auto* first = static_cast<const Register*>(operands[0])) row.variable = first->line << 12 | reinterpret_cast<uint64_t>(first) % 4096;
    Finish(row);
}

}  // namespace opsrepo::reg

void opsrepo::NoteStaticTensor(uint32_t start, uint32_t bytes)
{
    using namespace reg;
    NoticeLaunch();
    if (!bytes || start >= OPSREPO_UB_BYTES || tape.tensors > STATIC_TENSORS) return;
    for (uint32_t index = 0; index < tape.tensors; ++index) {
        if (tensors[index].start == start && tensors[index].bytes == bytes) return;
    }
    if (tape.tensors < STATIC_TENSORS) tensors[tape.tensors] = {start, bytes};
    ++tape.tensors;
}
#endif
