"""The chains that Golem knows, reading any other from a file, and checking either against a node."""

import re
from dataclasses import MISSING, fields, replace
from typing import Any, Final

from golem.core.chain.terms import Contracts, Network
from golem.core.errors import BadInput, suggestion
from golem.core.text import blank_controls
from golem.core.trading.stakes import TICK_SPACINGS
from golem.venues.chain.abi import call
from golem.venues.chain.keys import parse_address
from golem.venues.chain.node import Node, Reverted, malformed_as_outage, request_of

# MetaMask's delegation framework 1.3.0 has the same addresses on every chain.
_ENFORCERS: Final = {
    "AllowedCalldataEnforcer": "0xc2b0d624c1c4319760C96503BA27C347F3260f55",
    "AllowedMethodsEnforcer": "0x2c21fD0Cb9DC8445CB3fb0DC5E7Bb0Aca01842B5",
    "AllowedTargetsEnforcer": "0x7F20f61b1f09b08D970938F6fa563634d65c4EeB",
    "ERC20BalanceChangeEnforcer": "0xcdF6aB796408598Cea671d79506d7D48E97a5437",
    "LimitedCallsEnforcer": "0x04658B29F6b82ed55274221a06Fc97D318E25416",
    "TimestampEnforcer": "0x1046bb45C8d673d4ea75321280DB34899413c069",
    "ValueLteEnforcer": "0x92Bf12322527cAA612fd31a0e810472BBB106A8F",
}
_BASE: Final = Contracts(
    usdc="0x833589fCD6eDb6E08f4c7C32D4f71b54bdA02913",
    weth="0x4200000000000000000000000000000000000006",
    factory="0x33128a8fC17869897dcE68Ed026d694621f6FDfD",
    router="0x2626664c2603336E57B271c5C0b26F421741e481",
    quoter="0x3d4e44Eb1374240CE5F1B871ab261CD16335B76a",
    position_manager="0x03a520b32C04BF3bEEf7BEb72E919cf822Ed34f1",
    eth_usd_feed="0x71041dddad3595F9CEd3DcCFBe3D1F4b0a16Bb70",
    sequencer_feed="0xBCF85224fc0756B9Fa45aA7892530B47e10b6433",
    aave_pool="0xA238Dd80C259a72e81d7e4664a9801593F98d1c5",
    identity="0x8004A169FB4a3325136EB29fA0ceB6D2e539a432",
    delegation_manager="0xdb9B1e94B5b69Df7e401DDbedE43491141047dB3",
    delegator="0x63c0c19a282a1B52b07dD5a65b58948A07DAE32B",
    enforcers=_ENFORCERS,
)
_BASE_SEPOLIA: Final = replace(
    _BASE,
    usdc="0x036CbD53842c5426634e7929541eC2318f3dCF7e",
    factory="0x4752ba5DBc23f44D87826276BF6Fd6b1C372aD24",
    router="0x94cC0AaC535CCDB3C01d6787D6413C739ae12bc4",
    quoter="0xC5290058841028F1614F3A6F0F5816cAd0df5E27",
    position_manager="0x27F971cb582BF9E50F397e4d29a5C7A34f11faA2",
    eth_usd_feed="0x4aDC67696bA383F43DD60A9e78F2C97Fbbfc7cb1",
    sequencer_feed=None,
    aave_pool=None,  # it lends a USDC of its own there
    identity="0x8004A818BFB912233c491871b3d84c89A494BD9e",
)
NETWORKS: Final = {
    "base": Network("base", 8453, _BASE, l1_fees=True),
    "base-sepolia": Network("base-sepolia", 84532, _BASE_SEPOLIA, real_money=False, l1_fees=True),
}

_TAKEN_NAMES: Final = ("paper", "anvil", *NETWORKS)
_REAL_CHAIN_IDS: Final = (1, 8453)
_SWITCHES: Final = ("real_money", "l1_fees")
_LARGEST: Final = {"chain_id": 2**53, "confirmations": 1_000, "final_blocks": 100_000, "swap_fee_ppm": 10_000}
_ADDRESSES: Final = tuple(field.name for field in fields(Contracts) if field.name != "enforcers")
_NEEDED: Final = tuple(f.name for f in fields(Contracts) if f.default is MISSING and f.name in _ADDRESSES)


def check_network(node: Node, network: Network) -> None:
    """That the node serves this chain, and that the chain has what the network lists."""
    contracts, named = network.contracts, f"Network {network.name}"
    if (served := node.number("eth_chainId")) != network.chain_id:
        raise BadInput(f"{named} is chain {network.chain_id}, but the node serves chain {served}. Check the RPC URL.")
    listed = {name: getattr(contracts, name) for name in _ADDRESSES} | contracts.enforcers
    if empty := [f"{name} ({at})" for name, at in listed.items() if at and not code_at(node, at)]:
        raise BadInput(f"{named} has no contract at {', '.join(empty)}. Check the addresses, and the node's sync.")
    for name, decimals in (("usdc", 6), ("weth", 18)):
        if _answer(node, listed[name], "decimals()") != decimals:
            raise BadInput(
                f"{named}: {name} ({listed[name]}) is not a token of {decimals} decimals. Check its address."
            )
    pair = (contracts.usdc, contracts.weth, network.swap_fee_ppm)
    if not _answer(node, contracts.factory, "getPool(address,address,uint24)", *pair):
        raise BadInput(
            f"{named}: the factory has no pool of USDC and WETH at a fee of {network.swap_fee_ppm}. "
            "Check factory and swap_fee_ppm."
        )


def code_at(node: Node, address: str, block: int | str = "latest") -> bytes:
    answer = node.ask("eth_getCode", address, hex(block) if isinstance(block, int) else block)
    with malformed_as_outage():
        return bytes.fromhex(answer[2:])


def _answer(node: Node, contract: str, signature: str, *arguments: object) -> int | None:
    """None from a contract of another kind, which refuses the call or lets it fall through."""
    try:
        answer = node.ask("eth_call", request_of(call(contract, signature, *arguments)), "latest")
    except Reverted:
        return None
    with malformed_as_outage():
        return None if answer == "0x" else int(answer, 16)


def network_of(given: dict[str, Any]) -> Network:
    """From a network file's tables. No error repeats a value: it might be a secret put in the wrong place."""
    _table(given, "", ("name", "contracts", *_SWITCHES, *_LARGEST), needed=("name", "chain_id", "contracts"))
    name = given["name"]
    if not isinstance(name, str) or not re.fullmatch(r"[A-Za-z0-9][\w-]{0,31}", name, re.ASCII):
        raise BadInput("name takes up to 32 letters, digits, - and _, starting with a letter or digit.")
    if name.lower() in _TAKEN_NAMES:
        raise BadInput(f"name may not be {name}, which Golem uses itself. Choose another.")
    for switch in _SWITCHES:
        if not isinstance(given.get(switch, False), bool):
            raise BadInput(f"{switch} takes true or false, without quotes.")
    for number, largest in _LARGEST.items():
        if type(value := given.get(number, 1)) is not int or not 1 <= value <= largest:
            raise BadInput(f"{number} takes a whole number from 1 to {largest:,}, without quotes.")
    network = Network(contracts=_contracts(given.pop("contracts")), **given)
    if network.swap_fee_ppm not in TICK_SPACINGS:
        raise BadInput("swap_fee_ppm takes a fee tier: 100, 500, 3000 or 10000.")
    if network.final_blocks < network.confirmations:
        raise BadInput(f"final_blocks is {network.final_blocks}, but it must be at least confirmations.")
    if network.chain_id in _REAL_CHAIN_IDS and not network.real_money:
        raise BadInput(f"real_money is false, but chain {network.chain_id} holds real money. Give a fork another id.")
    return network


def _contracts(given: object) -> Contracts:
    table = _table(given, "contracts.", (*_ADDRESSES, "enforcers"), _NEEDED)
    delegating = ("delegation_manager", "delegator", "enforcers")
    enforcers: dict[str, Any] = {}
    if table.keys() & set(delegating):  # all of them or none
        _table(table, "contracts.", tuple(table), delegating)
        enforcers = _table(table["enforcers"], "contracts.enforcers.", tuple(_ENFORCERS), tuple(_ENFORCERS))
    addresses = _addresses({name: table[name] for name in table if name != "enforcers"}, "contracts.")
    return Contracts(**addresses, enforcers=_addresses(enforcers, "contracts.enforcers."))


def _addresses(table: dict[str, Any], prefix: str) -> dict[str, str]:
    names: dict[str, str] = {}
    for name, text in table.items():
        if not isinstance(text, str):  # TOML reads a bare 0x... as a number
            raise BadInput(f"{prefix}{name} takes an address in quotes.")
        # One enforcer in another's place could accept its terms, and enforce something else.
        if (first := names.setdefault(parse_address(text, prefix + name), name)) != name:
            raise BadInput(f"{prefix}{name} has the same address as {first}. Copy it again.")
    return {name: address for address, name in names.items()}


def _table(given: object, prefix: str, known: tuple[str, ...], needed: tuple[str, ...]) -> dict[str, Any]:
    if not isinstance(given, dict):
        raise BadInput(f"{prefix[:-1]} must be a table, headed [{prefix[:-1]}].")
    for name in given:
        if name not in known:
            shown = prefix + blank_controls(name[:32])
            if re.search("rpc|url", name, re.IGNORECASE):
                raise BadInput(f"remove {shown}: an RPC URL often holds a key, so it is set in the environment.")
            raise BadInput(f"there is no field named {shown}.{suggestion(name, known)}")
    if missing := [prefix + name for name in needed if name not in given]:
        raise BadInput(f"add {', '.join(missing)}.")
    return given
