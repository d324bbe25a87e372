import pytest

from tests.support import BUILD
from tests.support.server import serving


@pytest.fixture(scope="module")
def server(copy_home):
    with serving(copy_home(BLASTCELL_MAX_SANDBOXES="8"), "--rate", 100_000) as running:
        yield running


@pytest.fixture(scope="session")
def tools():
    """Where prepare/clients.sh installs."""
    return BUILD / "api-tools"
