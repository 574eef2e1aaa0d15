#pragma once

struct EchoTilingData {
    float seen[8];
};
