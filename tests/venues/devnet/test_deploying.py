import pytest
import vyper

from golem.core.errors import BadInput
from golem.venues.chain.abi import MAX_UINT256, call, topic_of
from golem.venues.chain.node import NodeRefused, Reverted
from golem.venues.devnet.bytecode import OWN_CONTRACTS
from golem.venues.devnet.deploying import deploy
from golem.venues.devnet.stagehand import Stagehand
from tests.devnets import started_devnet
from tests.venues.devnet.actors import USDC, WETH, YEAR_S, Actor, pool_price, reading, token0_of

QUOTE = "quoteExactInputSingle((address,address,uint256,uint24,uint160))"


@pytest.mark.parametrize("name", ["tide", "identity"])
def test_the_committed_bytecode_is_what_its_source_compiles_to(name):
    compiled = vyper.compile_code((OWN_CONTRACTS / f"{name}.vy").read_text())["bytecode"]
    assert compiled == (OWN_CONTRACTS / f"{name}.hex").read_text().strip()


@pytest.fixture
def just_deployed(devnet_cache):
    with started_devnet(devnet_cache) as staged:
        yield staged


def test_the_network_is_play_money_and_its_final_block_has_every_contract(just_deployed):
    devnet = just_deployed
    network, contracts = devnet.network, devnet.contracts
    assert (network.name, network.real_money, network.confirmations, network.final_blocks) == ("anvil", False, 1, 32)
    assert network.key == "31337:" + devnet.node.ask("eth_getBlockByNumber", "earliest", False)["hash"][2:18]
    named = [getattr(contracts, field) for field in contracts.__slots__ if field != "enforcers"]
    addresses, final = {*named, *contracts.enforcers.values()}, hex(devnet.node.number("eth_blockNumber") - 32)
    assert len(addresses) == 12 + 7
    assert all(len(devnet.node.ask("eth_getCode", address, final)) > 2 for address in addresses)
    manager = devnet.node.read(call(contracts.delegator, "delegationManager()"), ["address"])[0]
    assert manager == contracts.delegation_manager.lower()


@pytest.mark.parametrize("fee_ppm", [500, 3000])
def test_ten_thousand_dollars_pay_the_fee_and_a_fifth_of_a_basis_point_as_quoted(devnet, fee_ppm):
    contracts = devnet.contracts
    asked = call(contracts.quoter, QUOTE, (contracts.usdc, contracts.weth, 10_000 * USDC, fee_ppm, 0))
    quoted = devnet.node.read(asked, ["uint256"])[0]
    bought = Actor(devnet, 10_000 * USDC).buy(10_000 * USDC, fee_ppm)
    assert bought == quoted
    assert 1e4 * (1 - bought / (5 * WETH * (1 - fee_ppm / 1e6))) == pytest.approx(0.22, abs=0.01)


def test_weth_is_token0_unless_usdc_is_asked_for(devnet, devnet_cache):
    assert token0_of(devnet, devnet.deployment.pools[500]) == devnet.contracts.weth.lower()
    with started_devnet(devnet_cache, price=0.25, usdc_first=True) as other:
        assert token0_of(other, other.deployment.pools[500]) == other.contracts.usdc.lower()
        assert Actor(other, 100 * USDC).buy(100 * USDC) / WETH == pytest.approx(400 * 0.9995, rel=1e-5)
        other.tide.move(60_000)
        assert pool_price(other, 3000) == pytest.approx(60_000, rel=1e-12)


def test_a_supplier_earns_about_five_percent_at_about_seventy_percent_use_all_year(devnet):
    lender, contracts, a_usdc = Actor(devnet, 1_000 * USDC), devnet.contracts, devnet.deployment.a_usdc
    lender.lend(1_000 * USDC)
    devnet.tide.move(0.0001, YEAR_S)
    lender.do(contracts.aave_pool, "withdraw(address,uint256,address)", contracts.usdc, MAX_UINT256, lender.address)
    supplied = devnet.node.read(call(a_usdc, "totalSupply()"), ["uint256"])[0]
    rate_ray = devnet.node.read(call(contracts.aave_pool, "getReserveData(address)", contracts.usdc), ["uint256"] * 3)[
        2
    ]
    assert devnet.balance(contracts.usdc, lender.address) / USDC == pytest.approx(1_050, abs=2)
    assert 1 - devnet.balance(contracts.usdc, a_usdc) / supplied == pytest.approx(0.70, abs=0.02)
    assert rate_ray / 1e27 == pytest.approx(0.05, abs=0.003)


def test_a_drained_reserve_refuses_a_withdrawal_until_it_is_refilled(devnet):
    lender, contracts = Actor(devnet, 1_000 * USDC), devnet.contracts
    lender.lend(1_000 * USDC)
    withdrawal = call(contracts.aave_pool, "withdraw(address,uint256,address)", contracts.usdc, USDC, lender.address)
    devnet.tide.move(0.000001)  # the borrower's collateral is still enough
    devnet.drain_aave()
    with pytest.raises(Reverted, match="panic 0x11"):
        devnet.node.read(withdrawal, sender=lender.address)
    devnet.refill_aave()
    assert devnet.node.read(withdrawal, ["uint256"], lender.address) == (USDC,)


def test_the_feeds_start_healthy_and_can_be_staged(devnet):
    feed, sequencer = devnet.contracts.eth_usd_feed, devnet.contracts.sequencer_feed
    assert devnet.node.read(call(feed, "decimals()"), ["uint8"]) == (8,)
    assert reading(devnet, feed) == (2_000 * 10**8, pytest.approx(0, abs=600))
    assert reading(devnet, sequencer) == (0, pytest.approx(30 * 86_400, abs=600))
    devnet.stale_oracle(7_200)
    devnet.sequencer(up=False, for_s=5_000)
    assert reading(devnet, feed) == (2_000 * 10**8, pytest.approx(7_200, abs=600))
    assert reading(devnet, sequencer) == (1, pytest.approx(5_000, abs=600))


def test_funding_adds_to_what_is_there(devnet):
    address = devnet.new_account().address
    devnet.fund(address, 5, 6, 7)
    devnet.fund(address, usdc_micros=10, gas_wei=30)
    held = [devnet.balance(token, address) for token in (devnet.contracts.usdc, devnet.contracts.weth, None)]
    assert held == [15, 6, 37]


def test_the_registry_counts_from_zero_and_lets_only_an_agents_owner_change_it(devnet):
    first, second, registry = Actor(devnet), Actor(devnet), devnet.contracts.identity
    first.do(registry, "register(string)", "data:,first")
    event = second.do(registry, "register(string)", "data:,second")["logs"][-1]
    second.do(registry, "setAgentURI(uint256,string)", 1, "data:,changed")

    def read(signature, returned, *arguments):
        return devnet.node.read(call(registry, signature, *arguments), [returned], first.address)[0]

    assert event["topics"][0] == topic_of("Registered(uint256,string,address)")
    assert [int(topic, 16) for topic in event["topics"][1:]] == [1, int(second.address, 16)]
    assert [read("tokenURI(uint256)", "string", agent) for agent in (0, 1)] == ["data:,first", "data:,changed"]
    assert read("ownerOf(uint256)", "address", 0) == first.address.lower()
    assert read("getAgentWallet(uint256)", "address", 1) == second.address.lower()
    assert read("balanceOf(address)", "uint256", second.address) == 1
    with pytest.raises(Reverted, match="Not authorized"):
        read("setAgentURI(uint256,string)", "bool", 1, "data:,taken")
    with pytest.raises(Reverted, match="No such agent"):
        read("ownerOf(uint256)", "address", 2)


def test_staging_that_a_contract_or_the_node_refuses_is_not_passed_over(devnet):
    hand, contracts = Stagehand(devnet.node), devnet.contracts
    with pytest.raises(Reverted, match=r"^26$"):
        hand.do(contracts.aave_pool, "supply(address,uint256,address,uint16)", contracts.usdc, 0, contracts.usdc, 0)
    with pytest.raises(NodeRefused, match="Insufficient funds"):
        devnet.fund(contracts.usdc, gas_wei=10**37)


def test_nothing_is_deployed_at_a_price_that_the_feed_cannot_show(anvil, devnet_cache):
    before = anvil.node.number("eth_blockNumber")
    with pytest.raises(BadInput, match="The price is 1e-09"):
        deploy(anvil.node, devnet_cache, 1e-9)
    assert anvil.node.number("eth_blockNumber") == before
