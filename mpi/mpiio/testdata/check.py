"""Usage: check.py DIR. Wants NumPy to read from each file what its name says, and prints their number."""
import os
import sys

import numpy

from write import array

names = os.listdir(sys.argv[1])
for name in names:
    code, _, _, _, extents = name.removesuffix(".npy").split("-")
    want = array(code, tuple(int(n) for n in extents.split("x") if n))
    for mode in [None, "r"] if want.size else [None]:
        got = numpy.load(os.path.join(sys.argv[1], name), mmap_mode=mode)
        assert got.dtype == want.dtype and numpy.array_equal(got, want), name
print(len(names))
