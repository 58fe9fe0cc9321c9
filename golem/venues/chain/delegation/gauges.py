"""Gauges: read-only contracts that let ERC20BalanceChangeEnforcer cap the fall of any number on the chain.

That enforcer subtracts its cap from the balance before the call, and so panics whenever the balance is below the cap.
Pointed at a token itself, it would refuse every sale from an account that holds less WETH than the cap. It is pointed
at a gauge instead, which answers any call, `balanceOf` included, with 2**128 plus what it reads.

A gauge has no storage, owner, jump or allowance. Its address follows from its code, so a delegation can name one that
is not deployed yet, and is refused until it is.
"""

from dataclasses import dataclass
from typing import Final

from eth_utils.crypto import keccak

from golem.venues.chain.abi import Call, call, checksummed

# Arachnid's deterministic deployment proxy, which OP Stack chains and anvil have from their first block.
DEPLOYER: Final = "0x4e59b44847b379578588920cA78FbF26c0B4956C"
HEADROOM: Final = 2**128
_SALT: Final = bytes(32)
_LIQUIDITY_WORD: Final = 7  # of the position manager's positions()
_ANSWER_AT: Final = 64  # in memory, past the question
_ADD, _MUL, _CODECOPY, _MLOAD, _MSTORE = b"\x01", b"\x02", b"\x39", b"\x51", b"\x52"
_GAS, _DUP1, _RETURN, _STATICCALL = b"\x5a", b"\x80", b"\xf3", b"\xfa"
_PUSH1: Final = 0x60
_CONSTRUCTOR_BYTES: Final = 12


@dataclass(frozen=True, slots=True)
class Gauge:
    subject: str  # in words
    code: bytes

    @property
    def address(self) -> str:
        return checksummed(keccak(b"\xff" + bytes.fromhex(DEPLOYER[2:]) + _SALT + keccak(self._creation))[12:].hex())

    @property
    def deployment(self) -> Call:
        """Anyone may send it, once."""
        return Call(DEPLOYER, _SALT + self._creation)

    @property
    def _creation(self) -> bytes:
        copy = _push(len(self.code), width=2) + _DUP1 + _push(_CONSTRUCTOR_BYTES) + _push(0) + _CODECOPY
        constructor = copy + _push(0) + _RETURN
        assert len(constructor) == _CONSTRUCTOR_BYTES
        return constructor + self.code


def balance_gauge(symbol: str, token: str, holder: str) -> Gauge:
    return Gauge(f"your {symbol}", _sum_of([call(token, "balanceOf(address)", holder)], word=0))


def liquidity_gauge(position_manager: str, token_ids: tuple[int, ...]) -> Gauge:
    readings = [call(position_manager, "positions(uint256)", token_id) for token_id in token_ids]
    return Gauge("your own liquidity positions", _sum_of(readings, _LIQUIDITY_WORD))


def _sum_of(readings: list[Call], word: int) -> bytes:
    """Code that adds up one word of each answer. A refusal counts as 0, as it should for a position since burned."""
    code = _push(HEADROOM)
    for reading in readings:
        selector, argument = int.from_bytes(reading.data[:4]), int.from_bytes(reading.data[4:])
        code += _push(selector) + _push(0) + _MSTORE + _push(argument) + _push(32) + _MSTORE  # bytes 28 to 64
        code += _push(32 * (word + 1)) + _push(_ANSWER_AT) + _push(36) + _push(28)
        code += _push(int(reading.to, 16)) + _GAS + _STATICCALL  # leaves 1, or 0 for a refusal
        code += _push(_ANSWER_AT + 32 * word) + _MLOAD + _MUL + _ADD
    return code + _push(0) + _MSTORE + _push(32) + _push(0) + _RETURN


def _push(number: int, width: int = 1) -> bytes:
    width = max(width, (number.bit_length() + 7) // 8)
    return bytes([_PUSH1 + width - 1]) + number.to_bytes(width)
