import pytest

from tests.firmware.workshop import Workshop


@pytest.fixture(scope="session")
def workshop(tmp_path_factory):
    return Workshop(tmp_path_factory.mktemp("firmware"))


@pytest.fixture(params=[False, True], ids=["float", "fixed"])
def fixed(request):
    return request.param
