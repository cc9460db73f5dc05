"""Widely used contracts, each installed from npm into a project of its own."""

from dataclasses import dataclass

from benchmarks.projects import install, make_project
from tui_fuzzer.toolchain.cache import cache_folder

_OPENZEPPELIN = "@openzeppelin/contracts@5.7.0"


@dataclass(frozen=True)
class RealCase:
    package: str
    file: str
    dependencies: tuple[str, ...] = ()
    config: str = ""

    @property
    def name(self):
        return self.file.rpartition("/")[2].removesuffix(".sol")

    @property
    def target(self):
        return f"node_modules/{self.package.rpartition('@')[0]}/{self.file}"

    def project(self, root=None):
        """Makes the project, by default under the tool's cache, and returns its root."""
        root = make_project(root or cache_folder() / "real-projects" / self.name, {}, self.config)
        for package in (self.package, *self.dependencies):
            install(root, *package.rsplit("@", 1))
        return root


REAL_CASES = [
    RealCase(_OPENZEPPELIN, "finance/VestingWallet.sol"),
    RealCase(_OPENZEPPELIN, "governance/TimelockController.sol"),
    RealCase(_OPENZEPPELIN, "proxy/beacon/UpgradeableBeacon.sol"),
    RealCase(_OPENZEPPELIN, "token/ERC6909/extensions/ERC6909TokenSupply.sol"),
    RealCase("@openzeppelin/contracts-upgradeable@5.7.0", "finance/VestingWalletUpgradeable.sol", (_OPENZEPPELIN,)),
    RealCase("solady@0.1.26", "src/tokens/WETH.sol"),
    RealCase("solmate@6.8.0", "src/test/utils/mocks/MockERC4626.sol"),
    RealCase("solmate@6.8.0", "src/auth/authorities/RolesAuthority.sol"),
    RealCase("@aave/core-v3@1.19.3", "contracts/protocol/configuration/ACLManager.sol"),
    RealCase("@morpho-org/morpho-blue@1.0.0", "src/Morpho.sol", config="optimizer = true\n"),
    RealCase(
        "@uniswap/v4-core@1.0.2",
        "src/PoolManager.sol",
        config='remappings = ["solmate/=node_modules/@uniswap/v4-core/lib/solmate/"]\noptimizer = true\n',
    ),
    RealCase("@uniswap/v2-core@1.0.1", "contracts/UniswapV2Factory.sol"),
    RealCase("solady@0.1.26", "src/utils/FixedPointMathLib.sol"),
    RealCase("@morpho-org/morpho-blue@1.0.0", "src/libraries/SharesMathLib.sol"),
]
