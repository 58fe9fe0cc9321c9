"""A contract's creation code, as its package holds it and as the cache does."""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Final, Self

from golem.venues.devnet.packages import Layout

OWN_CONTRACTS: Final = Path(__file__).with_name("contracts")


@dataclass(frozen=True, slots=True)
class Bytecode:
    digits: str  # hex, with a placeholder wherever a library's address belongs
    links: dict[str, list[int]] = field(default_factory=dict)  # each library's places, in bytes

    @classmethod
    def published(cls, layout: Layout, content: bytes) -> Self:
        if layout == "module":  # const bytecode = "0x...";
            return cls(content.decode().split('"')[1].removeprefix("0x"))
        artifact = json.loads(content)
        if layout == "sol-compiler":
            return cls(artifact["compilerOutput"]["evm"]["bytecode"]["object"].removeprefix("0x"))
        libraries = (each for source in artifact["linkReferences"].values() for each in source.items())
        links = {name: [place["start"] for place in places] for name, places in libraries}
        return cls(artifact["bytecode"].removeprefix("0x"), links)

    @classmethod
    def own(cls, name: str) -> Self:
        """After changing NAME.vy, run: vyper NAME.vy > NAME.hex"""
        return cls((OWN_CONTRACTS / f"{name}.hex").read_text().strip().removeprefix("0x"))

    @classmethod
    def from_json(cls, content: bytes) -> Self:
        return cls(**json.loads(content))

    def as_json(self) -> bytes:
        return json.dumps(asdict(self)).encode()

    def linked(self, libraries: Mapping[str, str]) -> bytes:
        digits = self.digits
        for name, places in self.links.items():
            address = libraries[name].removeprefix("0x")
            for place in places:
                digits = digits[: 2 * place] + address + digits[2 * place + len(address) :]
        return bytes.fromhex(digits)
