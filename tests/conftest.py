import os
import tempfile

from hypothesis import settings

# A cached kernel goes stale when a kernel that it calls changes, so each run compiles afresh.
_kernel_cache = tempfile.TemporaryDirectory(prefix="lvqstream-kernels-")
os.environ.setdefault("NUMBA_CACHE_DIR", _kernel_cache.name)

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=50)
settings.load_profile("seeded")
