import pytest

from tests.deploy import kompose_stand_in, manifests, stack


@pytest.fixture(params=stack.PROFILES)
def profile(request):
    return request.param


@pytest.fixture(scope="session")
def stand_in(tmp_path_factory):
    return kompose_stand_in.install(tmp_path_factory.mktemp("stand-in"))


@pytest.fixture(params=["stand-in", pytest.param("real", marks=pytest.mark.slow)])
def kompose(request, stand_in):
    if request.param == "stand-in":
        return stand_in
    return manifests.KOMPOSE or pytest.skip("Kompose is not installed: run `make k8s`")
