import pytest

from tests.support.detonation import Detonator


@pytest.fixture
def detonate(blastcell, tmp_path):
    return Detonator(blastcell, tmp_path)
