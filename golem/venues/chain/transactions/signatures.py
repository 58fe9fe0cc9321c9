"""Transactions as the chain encodes them, so that what a node says a key has signed can be checked."""

from typing import Any, Final

import rlp  # type: ignore[import-untyped]
from eth_keys.constants import SECPK1_N
from eth_keys.datatypes import Signature
from eth_keys.exceptions import BadSignature
from eth_utils.crypto import keccak
from eth_utils.exceptions import ValidationError

from golem.venues.chain.transactions.records import Fees, Request

_CALL: Final = ("gas", "to", "value", "input")
_DYNAMIC: Final = ("chainId", "nonce", "maxPriorityFeePerGas", "maxFeePerGas", *_CALL, "accessList")
_FIELDS: Final = {
    0: ("nonce", "gasPrice", *_CALL),
    1: ("chainId", "nonce", "gasPrice", *_CALL, "accessList"),
    2: _DYNAMIC,
    3: (*_DYNAMIC, "maxFeePerBlobGas", "blobVersionedHashes"),
    4: (*_DYNAMIC, "authorizationList"),
}
_AUTHORIZATION: Final = ("chainId", "address", "nonce", "yParity", "r", "s")


def unsigned_bytes(chain_id: int, nonce: int, fees: Fees, request: Request) -> bytes:
    call = [request.gas, _bytes(request.to), request.value, _bytes(request.data)]
    return b"\x02" + _rlp([chain_id, nonce, fees.tip_wei, fees.max_wei, *call, []])


def is_signed_by(address: str, chain_id: int, tx: Any) -> bool:
    """Whether a transaction, as JSON-RPC gives it, has the hash that it claims, and this key's signature."""
    if (kind := int(tx.get("type", "0x0"), 16)) not in _FIELDS:
        return False
    fields, (v, r, s) = [_field(tx, name) for name in _FIELDS[kind]], (int(tx[name], 16) for name in "vrs")
    if kind:
        prefix, signed, parity, here = bytes([kind]), fields, v, fields[0] == chain_id
    elif v in (27, 28):  # from before EIP-155, and good on any chain
        prefix, signed, parity, here = b"", fields, v - 27, True
    else:
        prefix, signed, parity, here = b"", [*fields, chain_id, 0, 0], v - 35 - 2 * chain_id, True
    hashed = keccak(prefix + _rlp([*fields, v, r, s])) == _bytes(tx["hash"])
    return here and hashed and _signer(prefix + _rlp(signed), parity, r, s) == address.lower()


def is_authorized_by(address: str, chain_id: int, authorization: Any) -> bool:
    *signed, parity, r, s = (_field(authorization, name) for name in _AUTHORIZATION)
    return signed[0] in (0, chain_id) and _signer(b"\x05" + _rlp(signed), parity, r, s) == address.lower()


def _signer(message: bytes, parity: int, r: int, s: int) -> str | None:
    if s > SECPK1_N // 2:  # anybody can make this twin of a signature, and no chain takes it
        return None
    try:
        return str(Signature(vrs=(parity, r, s)).recover_public_key_from_msg(message).to_address())
    except (BadSignature, ValidationError):
        return None


def _field(source: Any, name: str) -> Any:
    value = source.get(name)
    match name:
        case "to" | "input" | "address":
            return _bytes(value or "0x")
        case "accessList":
            return [[_bytes(entry["address"]), [_bytes(slot) for slot in entry["storageKeys"]]] for entry in value]
        case "blobVersionedHashes":
            return [_bytes(blob) for blob in value]
        case "authorizationList":
            return [[_field(entry, part) for part in _AUTHORIZATION] for entry in value]
        case _:
            return int(value, 16)


def _bytes(text: str) -> bytes:
    return bytes.fromhex(text[2:])


def _rlp(items: list[Any]) -> bytes:
    return bytes(rlp.encode(items))
