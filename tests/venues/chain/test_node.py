import logging
import subprocess
import sys
import traceback

import pytest

from golem.core.errors import VenueUnavailable
from golem.venues.chain.abi import Call, Log, call, checksummed, topic_of
from golem.venues.chain.node import Node, NodeRefused, Reverted
from tests.rpc_proxies import ANY, FaultyRpc, Http

KEY = "s3cr3t-api-key-0123"
CONTRACT = "0x" + "c0" * 20
ECHO = "0x0000000000000000000000000000000000000004"  # the identity precompile
# The examples of the Solidity ABI specification, and of EIP-55.
BAZ = "cdcd77c0" + f"{69:064x}{1:064x}"
NOT_ENOUGH = "08c379a0" + f"{32:064x}{26:064x}" + b"Not enough Ether provided.".hex().ljust(64, "0")
CHECKSUMMED = "0x5aAeb6053F3E94C9b9A09f33669435E7Ef1BeAed"
TRANSFER = "0xddf252ad1be2c89b69c2b068fc378daa952ba7f163c4a11628f55a4df523b3ef"


@pytest.fixture
def rpc(anvil):
    with FaultyRpc(anvil.url) as proxy:
        yield proxy


def test_calls_are_encoded_as_the_abi_specifies():
    assert call(CONTRACT, "baz(uint32,bool)", 69, True) == Call(CONTRACT, bytes.fromhex(BAZ))
    assert call(CONTRACT, "decimals()").data.hex() == "313ce567"
    assert call(CONTRACT, "f((uint32,bool),uint8)", (69, True), 2).data[4:].hex() == BAZ[8:] + f"{2:064x}"
    assert checksummed(CHECKSUMMED.lower()) == CHECKSUMMED


def test_a_log_is_known_by_its_signature_and_its_emitter():
    signature = "Transfer(address,address,uint256)"
    log = Log(CHECKSUMMED.lower(), (TRANSFER, f"0x{7:064x}", f"0x{8:064x}"), f"0x{9:064x}")
    assert (topic_of(signature), log.indexed(2), log.values("uint256")) == (TRANSFER, 8, (9,))
    assert log.is_a(signature, CHECKSUMMED)
    assert not log.is_a(signature, CONTRACT)
    assert not Log(log.address, (), "0x").is_a(signature, CHECKSUMMED)


def test_a_read_decodes_what_the_contract_returns(anvil):
    asked = Call(ECHO, bytes.fromhex(BAZ[8:]))
    block = anvil.node.number("eth_blockNumber")
    assert anvil.node.read(asked, ["uint32", "bool"], CHECKSUMMED, block) == (69, True)
    with pytest.raises(VenueUnavailable, match="makes no sense"):
        anvil.node.read(Call(ECHO), ["uint256"])


@pytest.mark.parametrize(
    ("data", "reason"),
    [
        (NOT_ENOUGH, "Not enough Ether provided."),
        (f"4e487b71{0x11:064x}", "panic 0x11"),
        ("556f1830" + "00" * 32, "error 0x556f1830"),  # CCIP-read's OffchainLookup, which must not be followed
        ("08c379a0", "execution reverted"),
        ("", "execution reverted"),
    ],
)
def test_a_revert_gives_the_contracts_reason(anvil, data, reason):
    anvil.node.ask("anvil_setCode", CONTRACT, "0x365f5f37365ffd")  # it reverts with its calldata
    with pytest.raises(Reverted, match=f"^{reason}"):
        anvil.node.read(Call(CONTRACT, bytes.fromhex(data)))


@pytest.mark.parametrize(
    ("reply", "told"),
    [
        (Http(None), "cannot be reached"),
        (Http(500, KEY.encode()), "HTTP 500"),
        (Http(429), "limits its rate"),
        (Http(307, headers={"Location": "/elsewhere"}), "not JSON-RPC"),
        (Http(200, f"<html>{KEY}".encode()), "not JSON-RPC"),
        (Http(200, b"[" * 200_000), "not JSON-RPC"),
        (Http(200, b"[]"), "not JSON-RPC"),
        ({}, "not JSON-RPC"),
        ({"result": KEY}, "makes no sense"),
        ({"result": None}, "makes no sense"),
        ({"error": f"bad key {KEY}\x1b[2J"}, "bad key ..."),
        ({"error": {"code": -32005, "message": KEY}}, "limits its rate"),
        ("silence", "in time"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
@pytest.mark.parametrize("path", [f"/v2/{KEY}", f"/?apikey={KEY}"], ids=["path", "query"])
def test_a_failure_is_an_outage_after_one_request_and_the_urls_key_is_in_no_error_or_log(
    rpc, caplog, path, reply, told
):
    caplog.set_level(logging.INFO, "urllib3")  # the next test is for its lines
    caplog.set_level(logging.DEBUG)
    if reply == "silence":
        rpc.time_out()
    else:
        rpc.reply(ANY, reply)
    node = Node(rpc.url + path, timeout_s=0.1 if reply == "silence" else 10)
    with pytest.raises(VenueUnavailable, match=told) as failure:
        node.number("eth_chainId")
    said = "".join(traceback.format_exception(failure.value)) + caplog.text + repr(node)
    assert KEY not in said
    assert "\x1b" not in str(failure.value)
    assert len(rpc.calls) == 1 or reply == "silence"


def test_the_urls_key_is_not_in_the_http_librarys_log(rpc, caplog):
    caplog.set_level(logging.DEBUG)
    Node(f"{rpc.url}/v2/{KEY}").ask("eth_chainId")
    assert KEY not in caplog.text


@pytest.mark.parametrize(("retry_after", "wait_s"), [("7", 7), ("999999999", 60), ("Wed, 21 Oct 2026 07:28:00 GMT", 1)])
def test_a_node_that_limits_its_rate_is_left_alone_as_long_as_it_asks_up_to_a_minute(rpc, retry_after, wait_s):
    now_s = 0
    node = Node(rpc.url, clock=lambda: now_s)
    rpc.rate_limit(retry_after_s=retry_after)
    for _ in range(2):
        with pytest.raises(VenueUnavailable, match="limits its rate"):
            node.ask("eth_chainId")
        now_s = wait_s - 0.5
    assert len(rpc.calls) == 1
    now_s = wait_s
    assert node.number("eth_chainId") == 31337


def test_an_error_that_is_no_revert_is_a_refusal(anvil):
    with pytest.raises(NodeRefused) as refusal:
        anvil.node.ask("eth_sendRawTransaction", "0x02")
    assert not isinstance(refusal.value, Reverted)


@pytest.mark.slow
def test_importing_the_sender_leaves_the_recursion_limit_alone():
    check = "import sys, golem.venues.chain.transactions.sender; print(sys.getrecursionlimit())"
    assert subprocess.run([sys.executable, "-c", check], capture_output=True, text=True).stdout == "1000\n"
