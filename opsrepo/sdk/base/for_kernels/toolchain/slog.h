// A header that a kernel shares with host code may include this. What it declares exists only on the host.
#pragma once
