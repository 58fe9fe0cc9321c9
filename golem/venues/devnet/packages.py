"""The npm packages that a devnet is made of, pinned by hash."""

import platform
from dataclasses import dataclass
from typing import Final, Literal

from golem.core.errors import GolemError

ANVIL_VERSION: Final = "1.7.1"
_ANVIL_SHA256: Final = {
    "linux-amd64": "5727dd8f08f3bf6dde4ec1d9832e87c43f9315ef824bff1ab18486bf51bc7af3",
    "linux-arm64": "51c5290104d51295acb4733dbe32f104d600f2e170c4f00f173e8808a37168c4",
    "darwin-amd64": "bcf4d347bfb63b09de0e96897155c9631a299abbb5d391429646e9d1f8495f52",
    "darwin-arm64": "c637a832c474ecf0ca12179b4f852ef7561880a4b9f6ca59ad1f4929186204e6",
}
_PROCESSORS: Final = {"x86_64": "amd64", "aarch64": "arm64"}

Layout = Literal["program", "hardhat", "sol-compiler", "module"]


@dataclass(frozen=True, slots=True)
class Package:
    name: str
    version: str
    sha256: str
    layout: Layout
    parts: tuple[str, ...]  # the programs or contracts that are kept

    @property
    def spec(self) -> str:
        return f"{self.name}@{self.version}"


AAVE_LIBRARIES: Final = (  # each after those that it links to
    "SupplyLogic",
    "BorrowLogic",
    "LiquidationLogic",
    "EModeLogic",
    "BridgeLogic",
    "ConfiguratorLogic",
    "PoolLogic",
    "FlashLoanLogic",
)
ENFORCERS: Final = (
    "AllowedTargetsEnforcer",
    "AllowedMethodsEnforcer",
    "AllowedCalldataEnforcer",
    "ValueLteEnforcer",
    "LimitedCallsEnforcer",
    "TimestampEnforcer",
    "ERC20BalanceChangeEnforcer",
)
CONTRACT_PACKAGES: Final = (
    Package(
        "@uniswap/v3-core",
        "1.0.1",
        "141b001e2a376fff867cb24e0713b2834095cb1250c13aae263d9a646446d329",
        "hardhat",
        ("UniswapV3Factory",),
    ),
    Package(
        "@uniswap/v3-periphery",
        "1.4.4",
        "7177174c4b8c66bd1d61e7c4127ee15e95f851edfb1a65ee8225b6ab4f818bd7",
        "hardhat",
        ("NonfungiblePositionManager", "QuoterV2"),
    ),
    Package(
        "@uniswap/swap-router-contracts",
        "1.3.1",
        "efad19ccb35c90338981f06ef7acc6daa5cce7a8139611167270eb7b2a1e26df",
        "hardhat",
        ("SwapRouter02",),
    ),
    Package(
        "@aave/core-v3",
        "1.19.3",
        "a7bd560885fa804a5233ceb8f9c4da4ef3336246590b6f35e4eaedef044a8679",
        "hardhat",
        (
            *("MintableERC20", "WETH9Mocked", *AAVE_LIBRARIES),
            *("PoolAddressesProvider", "ACLManager", "Pool", "PoolConfigurator", "AaveOracle"),
            *("AToken", "StableDebtToken", "VariableDebtToken", "DefaultReserveInterestRateStrategy"),
        ),
    ),
    Package(
        "@chainlink/contracts",
        "0.1.7",
        "571ba2726292e0a24d7e9f20927998022b50afd80a85002993752c000cf0865c",
        "sol-compiler",
        ("MockV3Aggregator",),
    ),
    Package(
        "@metamask/delegation-abis",
        "2.0.0",
        "2d8f8f95449b5c4bd850e24a93aa4a5e91d79348502b4baf0f6db55c49b42278",
        "module",
        ("DelegationManager", "EIP7702StatelessDeleGator", *ENFORCERS),
    ),
)


def anvil_package() -> Package:
    machine = platform.machine().lower()
    here = f"{platform.system().lower()}-{_PROCESSORS.get(machine, machine)}"
    if here not in _ANVIL_SHA256:
        raise GolemError(f"Golem knows no build of anvil for {here}. Put `anvil` on PATH (https://getfoundry.sh).")
    return Package(f"@foundry-rs/anvil-{here}", ANVIL_VERSION, _ANVIL_SHA256[here], "program", ("anvil",))
