#include "gone.h"

TEST(Unbuilt, One) {}
// TEST(Unbuilt, Commented) {}
