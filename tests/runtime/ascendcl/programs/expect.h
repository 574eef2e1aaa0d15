// Programs of named scenarios: `program NAME` runs one, and exits with 1 at the first expectation that fails.
#pragma once

#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "acl/acl.h"

#define EXPECT(actual, wanted)                                                                       \
    do {                                                                                             \
        double got = (double)(actual);                                                               \
        if (got != (double)(wanted)) {                                                               \
            printf("line %d: %s is %.10g, not %.10g\n", __LINE__, #actual, got, (double)(wanted));   \
            exit(1);                                                                                 \
        }                                                                                            \
    } while (0)
#define WORKS(call) EXPECT(call, 0)

struct Scenario {
    Scenario(const char* name, void (*run)()) : name(name), run(run), next(first) { first = this; }
    const char* name;
    void (*run)();
    Scenario* next;
    static inline Scenario* first = nullptr;
};

#define SCENARIO(name)                          \
    static void name();                         \
    static Scenario name##_entry(#name, name);  \
    static void name()

inline aclrtStream Start()
{
    aclrtStream stream = nullptr;
    WORKS(aclInit(nullptr));
    WORKS(aclrtSetDevice(0));
    WORKS(aclrtCreateStream(&stream));
    return stream;
}

int main(int argc, char** argv)
{
    for (Scenario* scenario = Scenario::first; scenario != nullptr; scenario = scenario->next) {
        if (argc > 1 && strcmp(argv[1], scenario->name) == 0) {
            scenario->run();
            return puts("done") < 0;
        }
    }
    return 2;
}
