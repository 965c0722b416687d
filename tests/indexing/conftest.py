import pytest

from tests.corpus import Corpus


@pytest.fixture
def corpus(database):
    return Corpus(database)
