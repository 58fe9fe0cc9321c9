"""A bloodstain as EIP-712 typed data, so that any wallet library can check who signed it.

eth-account would hash it, but importing that raises the recursion limit of the whole process to 100,000, after which
deep JSON crashes the interpreter. The tests compare with it instead.
"""

import hmac
import json
from typing import Final

from golem.styx.wire import Bloodstain, SignedBloodstain

DOMAIN: Final = ("EIP712Domain(string name,string version)", "Styx", "1")
WARNING: Final = "Warning(string content,uint32 confidencePpm,string rule)"
BLOODSTAIN: Final = (
    "Bloodstain(string golemId,uint32 generation,string cause,Warning[] warnings,string[] causalEdges,"
    "string testamentExcerpt,uint64 diedAt,string domain,string regime,string learnedOn,bool share)"
)
_V_OFFSET: Final = 27


def key_of(owner_token: str, golem_id: str, life: str) -> bytes:
    """Every worker derives the same key, and none stores it. A Golem's secret will not do: a replay's is its seed."""
    return hmac.digest(owner_token.encode(), f"styx bloodstain {golem_id} {life}".encode(), "sha256")


def address_of(key: bytes) -> str:
    from eth_keys.datatypes import PrivateKey  # slow to import

    return str(PrivateKey(key).public_key.to_checksum_address())


def sign(stain: Bloodstain, key: bytes) -> SignedBloodstain:
    from eth_keys.datatypes import PrivateKey

    raw = PrivateKey(key).sign_msg_hash(_digest(stain)).to_bytes()
    return SignedBloodstain(bloodstain=stain, signature=f"0x{raw[:64].hex()}{raw[64] + _V_OFFSET:02x}")


def signer_of(signed: SignedBloodstain) -> str | None:
    from eth_keys.datatypes import Signature
    from eth_keys.exceptions import BadSignature

    raw = bytes.fromhex(signed.signature[2:])
    try:
        signature = Signature(raw[:64] + bytes([raw[64] - _V_OFFSET]))
        return str(signature.recover_public_key_from_msg_hash(_digest(signed.bloodstain)).to_checksum_address())
    except (BadSignature, ValueError):
        return None


def _digest(stain: Bloodstain) -> bytes:
    warnings = [
        _hashed(WARNING, each.content, round(each.confidence * 1e6), _canonical(each.rule)) for each in stain.warnings
    ]
    message = _hashed(
        BLOODSTAIN + WARNING,
        stain.golem_id,
        stain.generation,
        stain.cause,
        _hashed(*warnings),
        _hashed(*stain.causal_edges),
        stain.testament_excerpt,
        stain.died_s,
        stain.domain,
        stain.regime,
        _canonical(stain.learned_on and stain.learned_on.model_dump()),
        stain.share,
    )
    return _hashed(b"\x19\x01", _hashed(*DOMAIN), message)


def _hashed(*members: str | int | bytes) -> bytes:
    """A struct or an array. A string counts as its hash, a number as 32 bytes, and bytes are encoded already."""
    from eth_hash.auto import keccak

    encoded = (
        keccak(each.encode()) if isinstance(each, str) else each.to_bytes(32) if isinstance(each, int) else each
        for each in members
    )
    return keccak(b"".join(encoded))


def _canonical(value: object) -> str:
    return json.dumps(value, sort_keys=True, separators=(",", ":"))
