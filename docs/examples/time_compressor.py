"""Print the milliseconds that the named compressor takes on the source of Python's argparse."""

import argparse
import bz2
import lzma
import sys
import time
import zlib
from pathlib import Path

COMPRESSORS = {
    "zlib-6": lambda data: zlib.compress(data, 6),
    "zlib-9": lambda data: zlib.compress(data, 9),
    "lzma-0": lambda data: lzma.compress(data, preset=0),
    "bz2": bz2.compress,
}

source = Path(argparse.__file__).read_bytes()
start = time.perf_counter()
COMPRESSORS[sys.argv[1]](source)
print(f"{1000 * (time.perf_counter() - start):.3f}")
