import pytest

from benchmarks.projects import CORPUS, case_project, make_project, plain_forge
from benchmarks.real_projects import REAL_CASES
from tests.support.deployments import PROBE, deploy, probe
from tui_fuzzer.cancel import CancelToken
from tui_fuzzer.foundry.project import Project

COIN = "pragma solidity ^0.8.0; interface Coin { function transfer(address, uint256) external returns (bool); }"
POOL = """pragma solidity ^0.8.0; import {Coin} from "%s";
library Linked { function twice(uint256 n) public pure returns (uint256) { return 2 * n; } }
contract Pool { uint256 public n; constructor(Coin coin, uint8 seed) { n = Linked.twice(seed); } }"""
LAYOUTS = {
    "via_ir": ({"src/Coin.sol": COIN, "src/Pool.sol": POOL % "./Coin.sol"}, "via_ir = true\noptimizer = true\n"),
    "soldeer": (
        {
            "foundry.toml": '[profile.default]\nlibs = ["dependencies"]\n[dependencies]\ncoin = "1.0.0"\n',
            "remappings.txt": "coin-1.0.0/=dependencies/coin-1.0.0/\n",
            "dependencies/coin-1.0.0/Coin.sol": COIN,
            "src/Pool.sol": POOL % "coin-1.0.0/Coin.sol",
        },
        "",
    ),
    "monorepo": (
        {"../../node_modules/@x/coin/Coin.sol": COIN, "src/Pool.sol": POOL % "@x/coin/Coin.sol"},
        'remappings = ["@x/=../../node_modules/@x/"]\nallow_paths = ["../../node_modules"]\n',
    ),
    "hardhat": (
        {
            "hardhat.config.js": "",
            "node_modules/@x/coin/Coin.sol": COIN,
            "contracts/my pool/Pool.sol": POOL % "@x/coin/Coin.sol",
        },
        "",
    ),
}


@pytest.mark.parametrize("layout", [pytest.param("via_ir", marks=pytest.mark.slow), "soldeer", "monorepo", "hardhat"])
def test_the_setup_runs_here_and_under_plain_forge(layout, tmp_path, compilers):
    files, config = LAYOUTS[layout]
    root = make_project(tmp_path / "packages/app", files, config)
    if layout == "hardhat":
        (root / "foundry.toml").unlink()
    deployment, _ = deploy(root, list(files)[-1], compilers, "assertGt(target.n(), 0);")
    for path, text in {**deployment.files, PROBE: probe(Project.containing(root, CancelToken()), deployment)}.items():
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_text(text)
    done = plain_forge(root, compilers, "test")
    assert "1 passed" in done.stdout, done.stdout + done.stderr


@pytest.mark.slow
@pytest.mark.parametrize("variant", ["sound", "flawed"])
@pytest.mark.parametrize("case", sorted(CORPUS.glob("*/case.toml")), ids=lambda case: case.parent.name)
def test_a_corpus_contract_deploys_at_the_first_try(case, variant, tmp_path, compilers):
    assert deploy(tmp_path, case_project(tmp_path, case.parent, variant), compilers)[1] == 1


@pytest.mark.slow
@pytest.mark.parametrize("case", REAL_CASES, ids=lambda case: case.name)
def test_a_real_contract_deploys_at_the_first_try(case, tmp_path, compilers):
    deployment, checks = deploy(case.project(tmp_path), case.target, compilers)
    assert (checks, bool(deployment.initializer)) == (1, case.name == "VestingWalletUpgradeable")
