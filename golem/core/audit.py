"""The audit chain: each record's hash covers the one before, so no record can change unnoticed."""

import hashlib
import json
from dataclasses import dataclass
from typing import Any, Final

GENESIS: Final = "0" * 64


@dataclass(frozen=True, slots=True)
class AuditRecord:
    seq: int
    timestamp: int  # Unix milliseconds, market time
    kind: str
    payload: dict[str, Any]
    prev_hash: str

    @property
    def hash(self) -> str:
        body = {name: getattr(self, name) for name in ("seq", "timestamp", "kind", "payload", "prev_hash")}
        return hashlib.sha256(json.dumps(body, sort_keys=True, separators=(",", ":")).encode()).hexdigest()
