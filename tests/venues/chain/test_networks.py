import socket
from dataclasses import asdict, replace

import pytest

from golem.control.chain.choosing import read_network
from golem.core.chain.terms import Contracts, Network
from golem.core.errors import BadInput, VenueUnavailable
from golem.venues.chain.calls import coin_is_first
from golem.venues.chain.keys import parse_address
from golem.venues.chain.networks import NETWORKS, check_network
from golem.venues.chain.node import Node

ETHEREUM = {
    "usdc": "0xA0b86991c6218b36c1d19D4a2e9Eb0cE3606eB48",
    "weth": "0xC02aaA39b223FE8D0A0e5C4F27eAD9083C756Cc2",
    "factory": "0x1F98431c8aD98523631AE4a59f267346ea31F984",
    "router": "0x68b3465833fb72A70ecDF485E0e4C7bD8665Fc45",
    "quoter": "0x61fFE014bA17989E743c5F6cB21bF9697530B21e",
    "position_manager": "0xC36442b4a4522E871399CD717aBDD847Ab11FE88",
    "eth_usd_feed": "0x5f4eC3Df9cbd43714FE2740f5E3616155c5b8419",
}
SECRET = "5ec2e7" * 10 + "abcd"


def table(title, addresses):
    return f"\n[{title}]\n" + "".join(f'{name} = "{at}"\n' for name, at in addresses.items() if isinstance(at, str))


FILE = 'name = "ethereum"\nchain_id = 1\n' + table("contracts", ETHEREUM)


@pytest.fixture
def saved(tmp_path):
    def save(content):
        path = tmp_path / "net.toml"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return save


def test_only_base_holds_real_money_and_aave_and_both_pay_l1_fees():
    facts = {
        name: (
            it.name,
            it.chain_id,
            it.real_money,
            it.l1_fees,
            bool(it.contracts.aave_pool),
            coin_is_first(it.contracts),
        )
        for name, it in NETWORKS.items()
    }
    assert facts == {
        "base": ("base", 8453, True, True, True, True),
        "base-sepolia": ("base-sepolia", 84532, False, True, False, False),
    }


@pytest.mark.parametrize("network", NETWORKS.values(), ids=NETWORKS)
def test_every_built_in_address_passes_its_checksum(network):
    listed = [at for at in (asdict(network.contracts) | network.contracts.enforcers).values() if isinstance(at, str)]
    assert [parse_address(at) for at in listed] == listed
    assert len(set(listed)) == len(listed) >= 17


@pytest.mark.parametrize(
    "content",
    [
        FILE,
        FILE.lower(),
        FILE.replace("\n", "\r\n").encode("utf-8-sig"),
        FILE.replace("\n", "\r"),
        FILE.encode("utf-16"),
        "```toml\n" + FILE.replace(" ", "\xa0") + "```\n",
    ],
    ids=["clean", "lower case", "windows", "old mac", "utf-16", "pasted"],
)
def test_a_file_reads_the_same_however_it_was_saved_and_means_real_money(saved, content):
    assert read_network(saved(content)) == Network("ethereum", 1, Contracts(**ETHEREUM), real_money=True)


def test_a_file_with_every_field_describes_a_chain_that_passes_the_check(saved, devnet):
    top = "name='mine'\nchain_id=31337\nreal_money=false\nl1_fees=true\nconfirmations=2\nfinal_blocks=5\n"
    tables = table("contracts", asdict(devnet.contracts)) + table("contracts.enforcers", devnet.contracts.enforcers)
    network = read_network(saved(f"{top}swap_fee_ppm=3000\n{tables}"))
    assert network == Network("mine", 31337, devnet.contracts, False, 2, 5, True, 3_000)
    check_network(devnet.node, network)


DELEGATING = FILE + f'delegation_manager = "0x{"1" * 40}"\ndelegator = "0x{"2" * 40}"\n'


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "add name, chain_id, contracts"),
        ("#" * 70_000, "over the limit of 64 KiB"),
        (b"name = '\xe9'", "not UTF-8"),
        (FILE + "weth", r"not valid TOML.*"),
        ("a = " + "[" * 20_000, "nested too deeply"),
        *((FILE.replace("ethereum", name), f"name may not be {name}") for name in ("paper", "Anvil", "base")),
        (FILE.replace("ethereum", "my chain"), "name takes"),
        (FILE.replace("= 1\n", '= "1"\n'), "chain_id takes a whole number"),
        (FILE.replace("= 1\n", "= true\n"), "chain_id takes a whole number"),
        ("confirmations = 0\n" + FILE, "confirmations takes a whole number from 1"),
        ("final_blocks = 9\n" + FILE, "final_blocks is 9, but it must be at least confirmations"),
        ("swap_fee_ppm = 30\n" + FILE, "swap_fee_ppm takes a fee tier"),
        ("real_money = 'no'\n" + FILE, "real_money takes true or false"),
        ("real_money = false\n" + FILE, "chain 1 holds real money"),
        ("real_money = false\n" + FILE.replace("= 1\n", "= 8453\n"), "chain 8453 holds real money"),
        (f"rpc_url = 'https://node.example/{SECRET}'\n" + FILE, "remove rpc_url"),
        (f"genesis = '{SECRET}'\n" + FILE, "no field named genesis"),
        (FILE.replace("quoter", "quotr"), r"no field named contracts\.quotr\. Did you mean quoter"),
        (FILE.replace("router", "# router"), r"add contracts\.router"),
        ("name = 'x'\nchain_id = 5\ncontracts = 7", "contracts must be a table"),
        (FILE.replace("eB48", "eB49"), r"contracts\.usdc fails its checksum"),
        (FILE + f"identity = 0x{'1' * 40}", r"contracts\.identity takes an address in quotes"),
        (FILE + f"identity = '0x{'0' * 40}'", r"contracts\.identity is the zero address"),
        (FILE + f"identity = '0x{SECRET}'", r"contracts\.identity looks like a private key"),
        (FILE + f"identity = '{ETHEREUM['weth']}'", r"contracts\.identity has the same address as weth"),
        (DELEGATING, r"add contracts\.enforcers\.$"),
        (DELEGATING + "[contracts.enforcers]", r"add contracts\.enforcers\.AllowedCalldataEnforcer"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 60 and "\n" not in value else "",
)
def test_a_wrong_file_is_refused_by_field_and_no_secret_is_repeated(saved, content, cause):
    with pytest.raises(BadInput, match=rf"^net\.toml.*{cause}") as raised:
        read_network(saved(content))
    assert SECRET[:12] not in str(raised.value)


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(BadInput, match=r"Cannot read .*gone\.toml: No such file"):
        read_network(tmp_path / "gone.toml")


def test_the_check_names_what_the_chain_lacks(devnet):
    def flaw(network=devnet.network, **contracts):
        with pytest.raises(BadInput) as raised:
            check_network(devnet.node, replace(network, contracts=replace(network.contracts, **contracts)))
        return str(raised.value)

    real, nothing = devnet.contracts, "0x" + "12" * 20
    assert "is chain 8453, but the node serves chain 31337" in flaw(NETWORKS["base"])
    assert f"no contract at quoter ({nothing}), aave_pool ({nothing})." in flaw(quoter=nothing, aave_pool=nothing)
    assert "no contract at TimestampEnforcer" in flaw(enforcers=real.enforcers | {"TimestampEnforcer": nothing})
    assert f"usdc ({real.weth}) is not a token of 6 decimals" in flaw(usdc=real.weth, weth=real.usdc)
    assert f"weth ({real.router}) is not a token of 18 decimals" in flaw(weth=real.router)
    assert "no pool of USDC and WETH at a fee of 10000" in flaw(replace(devnet.network, swap_fee_ppm=10_000))
    assert "Check factory" in flaw(factory=real.weth)  # which takes any call for a deposit


def test_a_node_that_is_down_is_an_outage_and_not_the_owners_mistake():
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        with pytest.raises(VenueUnavailable, match="cannot be reached"):
            check_network(Node(f"http://127.0.0.1:{deaf.getsockname()[1]}"), NETWORKS["base"])
