"""Keys, kept as encrypted V3 keystores, and addresses. No error repeats what it was given: that may be a key."""

import hashlib
import json
import re
import threading
from pathlib import Path
from typing import Annotated, Any, Final, Literal

from eth_account import Account
from eth_account.signers.local import LocalAccount
from pydantic import AliasChoices, BaseModel, BeforeValidator, Field, ValidationError

from golem.core.errors import BadInput
from golem.venues.chain.abi import ZERO_ADDRESS, checksummed

KEYSTORE_BYTES: Final = 16 * 2**10
SCRYPT_COST: Final = 2**18  # geth's standard: 256 MiB, and about a second
CHEAP_SCRYPT_COST: Final = 2**4
MOST_SCRYPT_WORK: Final = 2**23  # n x r x p: four times that standard, and at most 1 GiB
MOST_PBKDF2_ROUNDS: Final = 10_000_000
_MAKE_ONE: Final = "Encrypt the key into a keystore with `cast wallet import` or `geth account import`"
_BARE_KEY: Final = re.compile(r"(?<![0-9a-f])[0-9a-f]{64}(?![0-9a-f])", re.IGNORECASE)
_PHRASE: Final = re.compile(r"(?:\b[a-z]{3,8}\b[\s\d.,)]+){11}[a-z]{3,8}\b", re.IGNORECASE)

_unlocked: dict[bytes, LocalAccount] = {}
_unlocking = threading.Lock()  # held while deriving, so that many threads do not take 256 MiB each


def _unprefixed(given: object) -> object:
    return given.removeprefix("0x") if isinstance(given, str) else given


_Count = Annotated[int, Field(gt=0, strict=True)]
_Salt = Annotated[str, Field(pattern=r"^([0-9a-fA-F]{2})+$"), BeforeValidator(_unprefixed)]
_Bytes16 = Annotated[str, Field(pattern=r"^[0-9a-fA-F]{32}$"), BeforeValidator(_unprefixed)]
_Bytes20 = Annotated[str, Field(pattern=r"^[0-9a-fA-F]{40}$"), BeforeValidator(_unprefixed)]
_Bytes32 = Annotated[str, Field(pattern=r"^[0-9a-fA-F]{64}$"), BeforeValidator(_unprefixed)]


class _Derivation(BaseModel):
    salt: _Salt
    dklen: Annotated[int, Field(ge=32, le=64)]


class _Scrypt(_Derivation):
    n: _Count
    r: _Count
    p: _Count

    def is_too_costly(self) -> bool:
        return self.n * self.r * self.p > MOST_SCRYPT_WORK


class _Pbkdf2(_Derivation):
    c: _Count
    prf: Literal["hmac-sha256"]

    def is_too_costly(self) -> bool:
        return self.c > MOST_PBKDF2_ROUNDS


class _CipherParams(BaseModel):
    iv: _Bytes16


class _Cipher(BaseModel):
    cipher: Literal["aes-128-ctr"]
    cipherparams: _CipherParams
    ciphertext: _Bytes32
    mac: _Bytes32


class _UnderScrypt(_Cipher):
    kdf: Literal["scrypt"]
    kdfparams: _Scrypt


class _UnderPbkdf2(_Cipher):
    kdf: Literal["pbkdf2"]
    kdfparams: _Pbkdf2


class _Keystore(BaseModel):
    """Any other field is dropped: ethers, for one, adds the encrypted recovery phrase."""

    version: Literal[3]
    id: str | None = None
    address: _Bytes20 | None = None
    crypto: _UnderScrypt | _UnderPbkdf2 = Field(discriminator="kdf", validation_alias=AliasChoices("crypto", "Crypto"))


def new_keystore(password: str, cheap: bool = False, key: LocalAccount | None = None) -> tuple[str, str]:
    """The address and keystore of a key, new unless given. A cheap one opens at once, and is for play money."""
    if not password and not cheap:
        raise BadInput("The keystore's password is empty, which would protect nothing. Choose one.")
    account: LocalAccount = key or Account.create()
    cost = CHEAP_SCRYPT_COST if cheap else SCRYPT_COST
    return account.address, json.dumps(Account.encrypt(account.key, _password(password), "scrypt", cost))


def read_keystore(path: Path) -> tuple[str | None, str]:
    """The address that a file claims, if it names one, and its keystore. Only `unlock` can vouch for the address."""
    try:
        with path.open("rb") as file:
            raw = file.read(KEYSTORE_BYTES + 1)
    except OSError as failure:
        if _looks_secret(str(path)):
            raise BadInput(f"The keystore must be a file's path, not a key or a phrase. {_MAKE_ONE}.") from None
        raise BadInput(f"Cannot read {path}: {failure.strerror}.") from None
    if len(raw) > KEYSTORE_BYTES:
        raise BadInput(f"{path.name} is over the limit of {KEYSTORE_BYTES >> 10} KiB for a keystore.")
    text = raw.decode("utf-16" if raw[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8-sig", "replace")
    keystore = _parse(text, path.name)
    return keystore.address and checksummed(keystore.address), keystore.model_dump_json(exclude_none=True)


def unlock(keystore_json: str, password: str) -> LocalAccount:
    secret = _password(password)
    opened_by = hashlib.sha256(hashlib.sha256(keystore_json.encode()).digest() + secret).digest()
    with _unlocking:
        if opened_by not in _unlocked:
            _unlocked[opened_by] = _decrypt(_parse(keystore_json, "The keystore"), secret)
        return _unlocked[opened_by]


def parse_address(text: str, place: str = "The address") -> str:
    """Checksummed. One that is written all in one case carries no checksum, and is taken as it stands."""
    text = text.strip()
    if _looks_secret(text):
        raise BadInput(
            f"{place} looks like a private key or a recovery phrase. Keep that secret, and give the address."
        )
    if not re.fullmatch(r"0[xX][0-9a-fA-F]{40}", text):
        raise BadInput(f"{place} is not an address. Write 0x and 40 hex digits.")
    digits = text[2:]
    address = checksummed("0x" + digits)
    if digits not in (address[2:], digits.lower(), digits.upper()):
        raise BadInput(f"{place} fails its checksum, so a character is wrong. Copy it again.")
    if address == ZERO_ADDRESS:
        raise BadInput(f"{place} is the zero address, which belongs to nobody. Give the real one.")
    return address


def _password(password: str) -> Any:
    """As bytes, which eth_account takes though its annotations do not say so. It may not be UTF-8."""
    return password.encode("utf-8", "surrogateescape")


def _looks_secret(text: str) -> bool:
    return bool(_BARE_KEY.search(text) or _PHRASE.search(text))


def _parse(text: str, place: str) -> _Keystore:
    try:
        keystore = _Keystore.model_validate_json(text)
    except ValidationError as invalid:
        where = invalid.errors()[0]["loc"]
    else:
        if keystore.crypto.kdfparams.is_too_costly():
            raise BadInput(f"{place} would take too much time or memory to open. Encrypt it with standard settings.")
        return keystore
    if "ciphertext" not in text and _looks_secret(text):
        raise BadInput(f"{place} seems to hold a key or a recovery phrase in the clear. {_MAKE_ONE}, and delete this.")
    flaw = f"its field {where[-1]} is missing or wrong" if where else "it is not a JSON object"
    raise BadInput(f"{place} is not a V3 keystore: {flaw}. {_MAKE_ONE}.")


def _decrypt(keystore: _Keystore, password: Any) -> LocalAccount:
    try:
        account: LocalAccount = Account.from_key(Account.decrypt(keystore.model_dump(), password))
    except ValueError:
        raise BadInput("The password does not open the keystore. Check it, and that the file is undamaged.") from None
    if keystore.address and checksummed(keystore.address) != account.address:  # the MAC covers neither it nor the iv
        raise BadInput("The keystore holds the key of another address than it names. Export it again.")
    return account
