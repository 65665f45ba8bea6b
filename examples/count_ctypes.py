#!/usr/bin/env python3
"""Counts the GPUs in each argument with ctypes alone. It needs libgresky.so.0, and no Python package."""

import ctypes
import sys

GRESKY_OK = 0
GRESKY_SYNTAX_AUTO = 0

library = ctypes.CDLL("libgresky.so.0")
library.gresky_gpu_count.argtypes = [ctypes.c_char_p, ctypes.c_uint32, ctypes.POINTER(ctypes.c_uint64)]
library.gresky_gpu_count.restype = ctypes.c_uint32
library.gresky_last_error.restype = ctypes.c_char_p

for text in sys.argv[1:]:
    gpus = ctypes.c_uint64()
    if library.gresky_gpu_count(text.encode(), GRESKY_SYNTAX_AUTO, gpus) != GRESKY_OK:
        sys.exit(library.gresky_last_error().decode())
    print(gpus.value, "GPUs in", text)
