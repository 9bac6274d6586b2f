"""How many floats the kernels put in a vector."""

import os

from llvmlite import binding


def _has_avx512() -> bool:
    """Of the processor that Numba compiles for."""
    if "NUMBA_CPU_FEATURES" in os.environ or "NUMBA_CPU_NAME" in os.environ:
        return "+avx512f" in os.environ.get("NUMBA_CPU_FEATURES", "")
    try:
        return bool(binding.get_host_cpu_features().get("avx512f"))
    except RuntimeError:  # LLVM cannot tell on this system
        return False


# A butterfly works on 16 vectors. Where each takes two registers, most of them spill to memory.
LANES = 16 if _has_avx512() else 8
