import sys

import numpy as np

x = np.arange(64, dtype=np.float32)
if sys.argv[1] == "make":
    x.tofile("x.bin")
elif not np.array_equal(np.fromfile("y.bin", np.float32), 2 * x):
    print("FAILED!")
    sys.exit(int(sys.argv[1]))
