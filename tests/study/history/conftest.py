import pytest

import lvqstream
from tests.study.history.garage import Garage, depth_model


@pytest.fixture(scope="package")
def gauge(tmp_path_factory):
    return depth_model(tmp_path_factory.mktemp("gauge"), 1)


@pytest.fixture(scope="package")
def classes(whines):
    return lvqstream.load(whines / "model.json")


@pytest.fixture
def garage(tmp_path, gauge):
    return Garage(tmp_path, gauge)


@pytest.fixture(params=["gauge", "classes"])
def either(request, tmp_path):
    """A garage with each kind of model."""
    return Garage(tmp_path, request.getfixturevalue(request.param))
