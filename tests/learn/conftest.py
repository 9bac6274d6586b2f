import pytest
from threadpoolctl import threadpool_limits


@pytest.fixture(autouse=True, scope="module")
def one_blas_thread():
    """These matrices are small, so further threads would only spin."""
    with threadpool_limits(1):
        yield
