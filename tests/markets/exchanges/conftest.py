import pytest

from tests.exchanges import Binance, Coinbase, Kraken


@pytest.fixture
def serve(monkeypatch):
    """Starts a server, and points every exchange's address at it, so that no test can reach a real one."""
    started = []

    def start(kind, *arguments):
        started.append(server := kind(*arguments))
        for name in ("COINBASE", "KRAKEN", "BINANCE"):
            monkeypatch.setenv(f"GOLEM_{name}_URL", server.url)
        return server

    yield start
    for server in started:
        server.close()


@pytest.fixture(params=[Coinbase, Kraken, Binance])
def server(request, serve):
    return serve(request.param)


@pytest.fixture
def coinbase(serve):
    return serve(Coinbase)


@pytest.fixture
def kraken(serve):
    return serve(Kraken)
