// Runs what the variables BEFORE, DURING and AFTER name, at those times. With -DLOADS, from a library that main loads.
#include <dlfcn.h>

#include <cstdlib>

#ifdef LOADS
static void Run(const char* word)
{
    reinterpret_cast<void (*)(const char*)>(dlsym(dlopen("./libodd.so", RTLD_NOW), "Run"))(word);
}
#else
extern "C" void Run(const char* word);
#endif

static void RunIfSet(const char* variable)
{
    if (const char* word = getenv(variable)) Run(word);
}

static struct Global {
    Global() { RunIfSet("BEFORE"); }
    ~Global() { RunIfSet("AFTER"); }
} global;

int main() { RunIfSet("DURING"); }
