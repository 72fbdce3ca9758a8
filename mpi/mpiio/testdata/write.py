"""Writes .npy files with NumPy, for the tests to load.

    write.py fixtures DIR   the files that are kept beside this one
    write.py all DIR        every type, byte order, layout and version

A file is named TYPE-ORDER-LAYOUT-VERSION-SHAPE.npy. In row-major order, element i is
i % 100, and a complex number has the imaginary part -1 - i % 100.
"""
import itertools
import sys

import numpy

TYPES = "i1 i2 i4 i8 u1 u2 u4 u8 f4 f8 c8 c16".split()


def array(code, shape):
    real = numpy.arange(numpy.prod(shape, dtype=int)) % 100
    return (real - 1j * (1 + real) if code[0] == "c" else real).astype(code).reshape(shape)


def write(directory, code, order, layout, version, shape):
    a = array(code, shape).astype({"little": "<", "big": ">"}[order] + code, order=layout)
    name = f"{directory}/{code}-{order}-{layout}-{version}-{'x'.join(map(str, shape))}.npy"
    with open(name, "wb") as file:
        numpy.lib.format.write_array(file, a, version=(version, 0))


FIXTURES = [(code, "little", "C", 1, (2, 3)) for code in TYPES] + [
    ("f8", "little", "C", 1, ()),
    ("f8", "little", "C", 1, (5,)),
    ("f8", "little", "C", 1, (2, 0, 3)),
    ("f4", "little", "C", 2, (2, 3)),
    ("i2", "big", "C", 3, (2, 3)),
    ("c16", "big", "C", 1, (2, 3)),
    ("i4", "little", "F", 1, (2, 3, 4)),
]
ALL = [
    (code, order, layout, 1 + i % 3, shape)
    for i, (code, order, layout, shape) in enumerate(
        itertools.product(TYPES, ["little", "big"], "CF", [(), (0, 2), (7, 1, 5, 3), (9, 11)])
    )
]

if __name__ == "__main__":
    for arguments in {"fixtures": FIXTURES, "all": ALL}[sys.argv[1]]:
        write(sys.argv[2], *arguments)
