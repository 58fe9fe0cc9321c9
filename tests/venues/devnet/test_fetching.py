import hashlib
import io
import os
import shutil
import tarfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from golem.core.errors import BadInput, GolemError
from golem.venues.devnet import npm
from golem.venues.devnet.bytecode import Bytecode
from golem.venues.devnet.fetching import anvil_program, fetch, fetch_all, kept_at, published_contracts
from golem.venues.devnet.packages import CONTRACT_PACKAGES, Package, anvil_package

ARTIFACT = '{"bytecode": "0x73%s00", "linkReferences": {"a.sol": {"Sums": [{"start": 1, "length": 20}]}}}' % ("_" * 40)


class StandInNpm:
    """The only npm on PATH. It hands over one tarball, and counts its runs."""

    def __init__(self, folder, monkeypatch):
        self.program, self._tarball, self._runs = folder / "bin" / "npm", folder / "served.tgz", folder / "runs"
        self.program.parent.mkdir()
        self._runs.touch()
        self.runs_script(f"echo run >> '{self._runs}'; cp '{self._tarball}' acme-parts-1.0.0.tgz")
        monkeypatch.setenv("PATH", f"{self.program.parent}{os.pathsep}{os.defpath}")

    def runs_script(self, script):
        self.program.write_text(f"#!/bin/sh\n{script}\n")
        self.program.chmod(0o755)

    def serve(self, layout, part, files):
        with tarfile.open(self._tarball, "w:gz") as archive:
            for name, text in files.items():
                member = tarfile.TarInfo(f"package/{name}")
                member.size = len(text)
                archive.addfile(member, io.BytesIO(text.encode()))
        return Package("@acme/parts", "1.0.0", hashlib.sha256(self._tarball.read_bytes()).hexdigest(), layout, (part,))

    @property
    def runs(self):
        return len(self._runs.read_text().split())


@pytest.fixture
def stand_in(tmp_path, monkeypatch):
    return StandInNpm(tmp_path, monkeypatch)


@pytest.fixture
def cache(tmp_path):
    return tmp_path / "cache"


def files_in(cache):
    return [path.name for path in (cache / "devnet").rglob("*") if path.is_file()]


@pytest.mark.parametrize(
    ("layout", "place", "content", "code"),
    [
        ("hardhat", "artifacts/contracts/deep/Pool.sol/Pool.json", ARTIFACT, "73" + "ab" * 20 + "00"),
        ("sol-compiler", "abi/v0.6/Pool.json", '{"compilerOutput":{"evm":{"bytecode":{"object":"0x6001"}}}}', "6001"),
        ("module", "dist/bytecode/Pool.mjs", 'const bytecode = "0x6002";\nexport { bytecode };', "6002"),
    ],
)
def test_only_the_wanted_contract_is_kept_of_a_package(stand_in, cache, layout, place, content, code):
    package = stand_in.serve(layout, "Pool", {place: content, "dist/abis/Pool.mjs": "[]", "README.md": "Hello"})
    fetch(cache, [package])
    kept = Bytecode.from_json(kept_at(cache, package, "Pool").read_bytes())
    assert (files_in(cache), kept.linked({"Sums": "0x" + "ab" * 20}).hex()) == (["Pool"], code)


def test_many_at_once_download_once_and_a_warm_cache_not_at_all(stand_in, cache):
    package, said = stand_in.serve("program", "tool", {"bin/tool": "#!/bin/sh"}), []
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda _: fetch(cache, [package], said.append), range(4)))
    fetch(cache, [package], said.append)
    assert (stand_in.runs, len(said)) == (1, 1)
    assert os.access(kept_at(cache, package, "tool"), os.X_OK)


def test_a_tarball_with_another_hash_is_refused_and_leaves_nothing(stand_in, cache):
    package = replace(stand_in.serve("program", "tool", {"bin/tool": "#!/bin/sh"}), sha256="0" * 64)
    with pytest.raises(npm.NotFetched, match=r"@acme/parts@1\.0\.0 does not have the SHA-256"):
        fetch(cache, [package])
    assert files_in(cache) == []


def test_npms_failure_is_named_without_its_registrys_login(stand_in, cache):
    stand_in.runs_script("echo 'npm error code E404' >&2; echo 'GET http://me:hunter2@localhost/x' >&2; exit 1")
    with pytest.raises(npm.NotFetched, match="E404") as failure:
        fetch_all(cache)
    assert "hunter2" not in str(failure.value)


def test_an_npm_that_hangs_is_given_up(stand_in, cache, monkeypatch):
    stand_in.runs_script("exec sleep 60")
    monkeypatch.setattr(npm, "DOWNLOAD_TIMEOUT_S", 0.1)
    with pytest.raises(npm.NotFetched, match="no answer"):
        fetch_all(cache)


def test_with_no_npm_and_no_conda_forge_the_owner_is_told_to_install_node(tmp_path, cache, monkeypatch):
    async def unreachable(*_, **__):
        raise ConnectionError

    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr("rattler.solve", unreachable)
    with pytest.raises(npm.NotFetched, match=r"Install Node\.js"):
        fetch_all(cache)


@pytest.mark.slow
def test_with_no_npm_on_path_conda_forges_is_borrowed_and_not_kept(devnet_cache, tmp_path, cache, monkeypatch):
    (tmp_path / "sh").symlink_to(shutil.which("sh"))
    monkeypatch.setenv("PATH", str(tmp_path))
    fetch(cache, CONTRACT_PACKAGES[:1])
    assert files_in(cache) == ["UniswapV3Factory"]


def test_an_anvil_on_path_is_used_and_none_is_downloaded(stand_in, cache):
    own = shutil.copy(stand_in.program, stand_in.program.with_name("anvil"))
    assert (anvil_program(cache), stand_in.runs) == (own, 0)


def test_each_platform_gets_its_own_anvil_or_is_told_to_bring_one(monkeypatch):
    monkeypatch.setattr("platform.machine", lambda: "aarch64")
    monkeypatch.setattr("platform.system", lambda: "Linux")
    assert anvil_package().spec == "@foundry-rs/anvil-linux-arm64@1.7.1"
    monkeypatch.setattr("platform.system", lambda: "Haiku")
    with pytest.raises(GolemError, match=r"haiku-arm64\. Put `anvil` on PATH"):
        anvil_package()


def test_a_cache_that_cannot_be_written_names_the_setting(cache):
    cache.write_text("a file")
    with pytest.raises(BadInput, match="GOLEM_CACHE"):
        fetch_all(cache)


def test_a_damaged_cache_says_what_to_delete(cache):
    for package in CONTRACT_PACKAGES:
        for part in package.parts:
            kept_at(cache, package, part).parent.mkdir(parents=True, exist_ok=True)
            kept_at(cache, package, part).touch()
    with pytest.raises(GolemError, match=r"devnet is damaged\. Delete it"):
        published_contracts(cache)
