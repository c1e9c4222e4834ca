"""Process-wide settings that speed up training on a CPU. They change no result."""

import ctypes
import functools
import os
import platform

_M_TRIM_THRESHOLD, _M_MMAP_MAX, _M_ARENA_MAX, _MADV_HUGEPAGE = -1, -4, -8, 14
_HEAP_BYTES, _PAGE_BYTES = 6 << 30, 2 << 20


@functools.cache
def tune_process() -> None:
    # Each example length needs some thirty matrix kernels, and oneDNN keeps only 1,024 by default.
    os.environ.setdefault("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "8192")
    os.environ.setdefault("LRU_CACHE_CAPACITY", "8192")
    if platform.libc_ver()[0] != "glibc":
        return
    # Keep freed memory in one heap, or each example's activations are faulted in afresh.
    libc = ctypes.CDLL(None)
    for option, value in ((_M_TRIM_THRESHOLD, -1), (_M_MMAP_MAX, 0), (_M_ARENA_MAX, 1)):
        libc.mallopt(option, value)
    # Ask for huge pages in that heap. This reserves addresses, and takes memory only as it is used.
    libc.malloc.restype = ctypes.c_void_p
    if block := libc.malloc(ctypes.c_size_t(_HEAP_BYTES)):
        start = block + -block % _PAGE_BYTES
        libc.madvise(ctypes.c_void_p(start), ctypes.c_size_t(_HEAP_BYTES - _PAGE_BYTES), _MADV_HUGEPAGE)
        libc.free(ctypes.c_void_p(block))
