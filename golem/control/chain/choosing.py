"""From a manifest's network, custody and owner to a chain's terms. It asks no node."""

from dataclasses import astuple
from pathlib import Path

from golem.assembly.files.toml_file import read_toml
from golem.assembly.manifest import Manifest
from golem.assembly.plans.chain_plan import DEVNET
from golem.control import devnet
from golem.control.settings import Settings
from golem.core.chain.terms import ChainTerms, Custody, Network
from golem.core.errors import BadInput, suggestion
from golem.venues.chain import keys
from golem.venues.chain.networks import NETWORKS, network_of


def terms_for(settings: Settings, manifest: Manifest) -> ChainTerms:
    custody, keystore = Custody(manifest.custody), manifest.keystore
    if manifest.network == DEVNET:
        if (running := devnet.running(settings)) is None:
            raise BadInput("No devnet is running. Start one with: golem devnet --detach")
        network = running.network
        keystore = keystore or (None if manifest.owner else running.keystore)
    else:
        network = _network_named(manifest.network)
    if custody is Custody.DELEGATION and network.contracts.delegation_manager is None:
        raise BadInput(f"{network.name} lists no delegation contracts. Give --custody embedded, or local_key.")
    owner = _owner(custody, keystore, manifest.owner)
    if owner in (*astuple(network.contracts), *network.contracts.enforcers.values()):
        raise BadInput(f"owner is {owner}, a contract of {network.name} where money would be lost. Give your address.")
    return ChainTerms(network, custody, owner)


def read_network(path: Path) -> Network:
    given = read_toml(path, "a network file", "two levels")
    try:
        return network_of(given)
    except BadInput as flaw:
        raise BadInput(f"{path.name}: {flaw}") from None


def _network_named(name: str) -> Network:
    if name.lower().endswith(".toml"):
        return read_network(Path(name).expanduser())
    if name not in NETWORKS:
        known = [DEVNET, *NETWORKS]
        raise BadInput(
            f"There is no network named {name[:40]!r}.{suggestion(name, known)} "
            f"Give {', '.join(known)}, or a .toml file that describes one."
        )
    return NETWORKS[name]


def _owner(custody: Custody, keystore: Path | None, given: str | None) -> str:
    named = keys.parse_address(given, "owner") if given else None
    if keystore is None:
        if custody is not Custody.EMBEDDED:
            use = "signs the delegation, and is not kept" if custody is Custody.DELEGATION else "it trades with"
            raise BadInput(f"Give --keystore FILE: the encrypted key of the account, which {use}.")
        if named is None:
            raise BadInput("Give --owner ADDRESS, where the money goes when the lineage ends, or --keystore FILE.")
        return named
    claimed, _ = keys.read_keystore(keystore)
    if named and claimed and named != claimed:
        raise BadInput(f"owner is {named}, but {keystore.name} holds the key of {claimed}.")
    if (owner := named or claimed) is None:
        raise BadInput(f"{keystore.name} does not say whose key it holds. Add --owner ADDRESS.")
    return owner
