// Programs include this for the types of acl.h. Its own functions are not provided, so a call of one does not compile.
#pragma once

#include "acl/acl.h"
