"""One server for all tests of the API."""

import pytest

from tests.servers import Server


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("workspace")) as started:
        yield started
