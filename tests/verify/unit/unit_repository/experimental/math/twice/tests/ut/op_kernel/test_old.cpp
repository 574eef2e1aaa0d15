#include "gone.h"

TEST(Undeclared, One) {}
