import hashlib
import json
import traceback
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from Crypto.Cipher import AES
from Crypto.Hash import keccak

from golem.core.errors import BadInput
from golem.venues.chain.keys import new_keystore, parse_address, read_keystore, unlock

# The PBKDF2 test vector of the Web3 Secret Storage definition.
PASSWORD = "testpassword"
KEY = "7a28b5ba57c53603b0b07b56bba752f7784bf506fa95edc395f5cf6c7514fe9d"
ADDRESS = "0x008AeEda4D805471dF9b2A5B0f38A0C3bCBA786b"
VECTOR = {
    "crypto": {
        "cipher": "aes-128-ctr",
        "cipherparams": {"iv": "6087dab2f9fdbbfaddc31a909735c1e6"},
        "ciphertext": "5318b4d5bcd28de64ee5559e671353e16f075ecae9f99c7a79a38af5f869aa46",
        "kdf": "pbkdf2",
        "kdfparams": {
            "c": 262144,
            "dklen": 32,
            "prf": "hmac-sha256",
            "salt": "ae3cd4e7013836a3df6bd7241b12db061dbe2c6785853cce422d148a624ce0bd",
        },
        "mac": "517ead924a9d0dc3124507e3393d175ce3ff7c1e96529c6c555ce9e51205e9b2",
    },
    "id": "3198bc9c-6672-5ab3-d995-4942343ae5b6",
    "version": 3,
}
PHRASE = "legal winner thank year wave sausage worth useful legal winner thank yellow"


def under_scrypt(password=PASSWORD, **changed):
    """KEY's crypto section, made from the definition with no Ethereum library."""
    salt, iv = bytes(range(200, 232)), bytes(range(16))
    derived = hashlib.scrypt(password.encode(), salt=salt, n=16, r=8, p=6, dklen=32)
    sealed = AES.new(derived[:16], AES.MODE_CTR, nonce=b"", initial_value=iv).encrypt(bytes.fromhex(KEY))
    return {
        "cipher": "aes-128-ctr",
        "cipherparams": {"iv": iv.hex()},
        "ciphertext": sealed.hex(),
        "kdf": "scrypt",
        "kdfparams": {"dklen": 32, "n": 16, "r": 8, "p": 6, "salt": salt.hex()} | changed,
        "mac": keccak.new(digest_bits=256, data=derived[16:] + sealed).hexdigest(),
    }


def like_geth(**changed):
    return {"address": ADDRESS[2:].lower(), "crypto": under_scrypt(), "id": VECTOR["id"], "version": 3} | changed


@pytest.fixture
def saved(tmp_path):
    def save(content, encoding="utf-8"):
        path = tmp_path / "key.json"
        path.write_bytes((content if isinstance(content, str) else json.dumps(content, indent=2)).encode(encoding))
        return path

    return save


def refusal(action, *arguments):
    """All that a log would show of it."""
    with pytest.raises(BadInput) as raised:
        action(*arguments)
    return "".join(traceback.format_exception(raised.value))


def test_the_published_test_vector_which_names_no_address_opens_to_its_key(saved):
    address, keystore = read_keystore(saved(VECTOR))
    account = unlock(keystore, PASSWORD)
    assert (address, account.address, bytes(account.key).hex()) == (None, ADDRESS, KEY)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("address", [ADDRESS[2:].lower(), ADDRESS])
def test_a_keystore_reads_the_same_however_it_was_saved(saved, encoding, address):
    named, keystore = read_keystore(saved(like_geth(address=address), encoding))
    assert named == unlock(keystore, PASSWORD).address == ADDRESS


def test_a_keystore_from_ethers_opens_and_its_recovery_phrase_is_not_kept(saved):
    file = {"Crypto": under_scrypt(), "version": 3, "x-ethers": {"mnemonicCiphertext": "c0ffee" * 5}}
    _, keystore = read_keystore(saved(file))
    assert unlock(keystore, PASSWORD).address == ADDRESS
    assert "c0ffee" not in keystore


def test_a_password_beyond_ascii_is_taken_as_utf_8():
    assert unlock(json.dumps(like_geth(crypto=under_scrypt("pässwörd 金"))), "pässwörd 金").address == ADDRESS


def test_a_new_keystore_is_as_hard_to_guess_at_as_geths():
    _, keystore = new_keystore("a password")
    derivation = json.loads(keystore)["crypto"]["kdfparams"]
    assert (derivation["n"], derivation["r"], derivation["p"]) == (262_144, 8, 1)


def test_a_new_keystore_holds_a_new_key_that_only_its_password_opens():
    (address, keystore), (other, _) = new_keystore("right", cheap=True), new_keystore("right", cheap=True)
    account = unlock(keystore, "right")
    assert account.address == address != other
    assert bytes(account.key).hex() not in keystore + repr(account)
    guess = "not-the-password"
    text = refusal(unlock, keystore, guess)  # though the right one is cached
    assert "does not open" in text
    assert guess not in text


def test_only_play_money_may_have_an_empty_password():
    assert "password is empty" in refusal(new_keystore, "")
    address, keystore = new_keystore("", cheap=True)
    assert unlock(keystore, "").address == address


def test_threads_that_unlock_at_once_share_one_account():
    keystore = json.dumps(VECTOR | {"id": "not unlocked yet"})
    with ThreadPoolExecutor(8) as threads:
        accounts = list(threads.map(lambda _: unlock(keystore, PASSWORD), range(8)))
    assert len({id(account) for account in accounts}) == 1


def test_a_keystore_that_names_another_address_does_not_open():
    assert "another address" in refusal(unlock, json.dumps(like_geth(address="12" * 20)), PASSWORD)


@pytest.mark.parametrize(
    "content",
    [
        KEY,
        f"0x{KEY.upper()}\r\n",
        f"PRIVATE_KEY=0x{KEY}",
        {"address": ADDRESS, "privateKey": KEY},
        PHRASE,
        {"mnemonic": PHRASE},
        "\n".join(f"{place}. {word}" for place, word in enumerate(PHRASE.split(), 1)),
    ],
)
def test_a_key_in_the_clear_is_refused_and_not_repeated(saved, content):
    text = refusal(read_keystore, saved(content))
    assert "in the clear" in text
    assert not any(part in text.lower() for part in (KEY[:8], KEY[-8:], "sausage", "winner"))


@pytest.mark.parametrize("secret", [KEY, f"0x{KEY}", PHRASE])
def test_a_key_given_for_a_path_or_an_address_is_not_repeated(secret):
    for text in (refusal(read_keystore, Path(secret)), refusal(parse_address, secret)):
        assert "phrase" in text
        assert secret[4:16] not in text


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "not a JSON object"),
        ("[" * 10_000, "not a JSON object"),
        (json.dumps(VECTOR)[:-30], "not a JSON object"),
        (" " * 17_000, "over the limit of 16 KiB"),
        (like_geth(version=4), "field version"),
        (like_geth(address="12"), "field address"),
        ({"version": 3}, "field crypto"),
        (like_geth(crypto=under_scrypt() | {"kdf": "argon2"}), "field crypto"),
        (like_geth(crypto=under_scrypt() | {"cipher": "aes-128-cbc"}), "field cipher"),
        (like_geth(crypto=under_scrypt(n=-16)), "field n"),
        (like_geth(crypto=under_scrypt(dklen=2**40)), "field dklen"),
        (like_geth(crypto=under_scrypt(n=2**30)), "too much time or memory"),
        (like_geth(crypto=under_scrypt(p=2**20)), "too much time or memory"),
        (json.dumps(VECTOR).replace("262144", str(10**9)), "too much time or memory"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 30 else "",
)
def test_a_file_that_is_no_usable_keystore_is_refused_with_the_cause(saved, content, cause):
    with pytest.raises(BadInput, match=f"^key.json .*{cause}"):
        read_keystore(saved(content))


def test_a_missing_keystore_is_named(tmp_path):
    with pytest.raises(BadInput, match=r"Cannot read .*gone\.json: No such file"):
        read_keystore(tmp_path / "gone.json")


EIP_55 = "0x5aAeb6053F3E94C9b9A09f33669435E7Ef1BeAed"


@pytest.mark.parametrize("text", [EIP_55, EIP_55.lower(), EIP_55.upper(), f" {EIP_55}\xa0\n"])
def test_an_address_comes_back_checksummed(text):
    assert parse_address(text) == EIP_55


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (EIP_55[:-1] + "c", "fails its checksum"),
        (EIP_55[:-1], "is not an address"),
        (EIP_55[2:], "is not an address"),
        ("alice.eth", "is not an address"),
        ("0x" + "0" * 40, "is the zero address"),
    ],
)
def test_a_wrong_address_is_refused_with_its_place(text, cause):
    with pytest.raises(BadInput, match=f"^--owner {cause}"):
        parse_address(text, "--owner")
