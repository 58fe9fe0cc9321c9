"""Calls and logs, encoded from their Solidity signatures."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any, Final

from eth_abi.abi import decode, encode
from eth_abi.grammar import TupleType, parse
from eth_utils.address import to_checksum_address
from eth_utils.crypto import keccak

ZERO_ADDRESS: Final = "0x" + "00" * 20
MAX_UINT128: Final = 2**128 - 1
MAX_UINT256: Final = 2**256 - 1


@dataclass(frozen=True, slots=True)
class Call:
    to: str
    data: bytes = b""
    value: int = 0


@dataclass(frozen=True, slots=True)
class Log:
    """Its texts are hex, in lower case."""

    address: str
    topics: tuple[str, ...]
    data: str

    def is_a(self, signature: str, emitter: str) -> bool:
        return self.address == emitter.lower() and self.topics[:1] == (topic_of(signature),)

    def values(self, *types: str) -> tuple[Any, ...]:
        """Those that are not indexed."""
        return decode(types, bytes.fromhex(self.data[2:]))

    def indexed(self, place: int) -> int:
        """Counting from 1. Compare an address with int(address, 16)."""
        return int(self.topics[place], 16)


def call(to: str, signature: str, *arguments: object) -> Call:
    """As in call(usdc, "approve(address,uint256)", router, 5). A struct is a tuple."""
    return Call(to, selector_of(signature) + encode(_argument_types(signature), arguments))


@cache
def selector_of(signature: str) -> bytes:
    return keccak(text=signature)[:4]


@cache
def topic_of(signature: str) -> str:
    return "0x" + keccak(text=signature).hex()


def checksummed(address: str) -> str:
    return str(to_checksum_address(address))


@cache
def _argument_types(signature: str) -> Sequence[str]:
    listed = signature[signature.index("(") :]
    if listed == "()":
        return ()
    parsed = parse(listed)
    assert isinstance(parsed, TupleType)
    return [component.to_type_str() for component in parsed.components]
