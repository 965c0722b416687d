import pytest

from tests.faults.installation import Installation


@pytest.fixture(scope="module")
def installation(tmp_path_factory):
    with Installation(tmp_path_factory.mktemp("faults")) as installation:
        yield installation
