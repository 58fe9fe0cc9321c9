"""From an installation's settings to a chain's node, and to the password of its keys."""

from functools import partial
from urllib.parse import urlsplit

from golem.assembly.chain_access import Access, Reach
from golem.control import devnet
from golem.control.settings import Settings
from golem.core.chain.terms import Network
from golem.core.errors import BadInput


def reach_of(settings: Settings) -> Reach:
    return partial(access_to, settings)


def access_to(settings: Settings, network: Network) -> Access:
    if network.genesis:
        running = devnet.running(settings)
        if running is None or running.network.genesis != network.genesis:
            raise BadInput("The devnet that it ran on has stopped, and its chain is gone with it.")
        return Access((running.url,), running.password, running.deployment)
    urls = tuple(settings.rpc_url.get_secret_value().split()) if settings.rpc_url else ()
    if not urls:
        raise BadInput(f"GOLEM_RPC_URL is not set. Set it to the address of a node of {network.name}.")
    if not all(map(_is_web_address, urls)):
        raise BadInput("GOLEM_RPC_URL is not an address that starts with https:// or http://.")
    return Access(urls, settings.key_password.get_secret_value() if settings.key_password else None)


def is_gone(settings: Settings, network: Network) -> bool:
    """Whether it is a devnet that has stopped."""
    if network.genesis is None:
        return False
    running = devnet.running(settings)
    return running is None or running.network.genesis != network.genesis


def _is_web_address(url: str) -> bool:
    try:
        parts = urlsplit(url)
        return parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        return False
