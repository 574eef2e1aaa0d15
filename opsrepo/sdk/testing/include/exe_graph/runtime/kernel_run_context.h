// A test casts a built InferShapeContext to this, to make an input null.
#pragma once

#include <cstddef>

#include "exe_graph/runtime/infer_shape_context.h"

struct AsyncAnyValue {
    union {
        void* pointer;
    } data;
};

struct KernelRunContext {
    // These two are the context's own bytes.
    const void* compute_node_info;
    char opsrepo_rest[sizeof(gert::InferShapeContext) - sizeof(void*)];
    size_t input_size;
    AsyncAnyValue** values;
};
