"""A bloodstain as EIP-712 typed data, so that any wallet library can check who signed it."""

import hmac
import json
from typing import Any, Final

from golem.styx.wire import Bloodstain, SignedBloodstain

DOMAIN: Final = {"name": "Styx", "version": "1"}
_TYPES: Final = {
    "Bloodstain": (
        "string golemId,uint32 generation,string cause,Warning[] warnings,string[] causalEdges,"
        "string testamentExcerpt,uint64 diedAt,string domain,string regime,string learnedOn,bool share"
    ),
    "Warning": "string content,uint32 confidencePpm,string rule",
}


def key_of(owner_token: str, golem_id: str, life: str) -> bytes:
    """Every worker derives the same key, and none stores it. A Golem's secret will not do: a replay's is its seed."""
    return hmac.digest(owner_token.encode(), f"styx bloodstain {golem_id} {life}".encode(), "sha256")


def address_of(key: bytes) -> str:
    from eth_keys.datatypes import PrivateKey  # slow to import

    return str(PrivateKey(key).public_key.to_checksum_address())


def sign(stain: Bloodstain, key: bytes) -> SignedBloodstain:
    from eth_account import Account  # slower still

    signature = Account.sign_message(_message(stain), key).signature
    return SignedBloodstain(bloodstain=stain, signature=f"0x{bytes(signature).hex()}")


def signer_of(signed: SignedBloodstain) -> str | None:
    from eth_account import Account
    from eth_keys.exceptions import BadSignature, ValidationError

    try:
        return str(Account.recover_message(_message(signed.bloodstain), signature=signed.signature))
    except (BadSignature, ValidationError, ValueError):
        return None


def _message(stain: Bloodstain) -> Any:
    from eth_account.messages import encode_typed_data

    types = {
        name: [dict(zip(("type", "name"), field.split(), strict=True)) for field in fields.split(",")]
        for name, fields in _TYPES.items()
    }
    warnings = [
        {"content": each.content, "confidencePpm": round(each.confidence * 1e6), "rule": _canonical(each.rule)}
        for each in stain.warnings
    ]
    message = {
        "golemId": stain.golem_id,
        "generation": stain.generation,
        "cause": stain.cause,
        "warnings": warnings,
        "causalEdges": stain.causal_edges,
        "testamentExcerpt": stain.testament_excerpt,
        "diedAt": stain.died_s,
        "domain": stain.domain,
        "regime": stain.regime,
        "learnedOn": _canonical(stain.learned_on and stain.learned_on.model_dump()),
        "share": stain.share,
    }
    return encode_typed_data(DOMAIN, types, message)


def _canonical(value: object) -> str:
    return json.dumps(value, sort_keys=True, separators=(",", ":"))
