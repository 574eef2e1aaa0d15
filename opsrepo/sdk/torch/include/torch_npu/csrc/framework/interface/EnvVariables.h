// Extensions include this for what it brings in. What torch_npu declares in it is not emulated.
#include "torch_npu/csrc/framework/utils/OpPreparation.h"
