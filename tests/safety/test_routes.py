"""Every way out of `forge test` is open under plain forge, and closed under ours."""

import json
import shutil

import pytest

from benchmarks.projects import make_project, plain_forge
from tests.support.projects import opened
from tests.support.routes import CHEATS, SECRET, outside
from tests.support.running import run
from tests.support.scripted_ollama import ScriptedOllama, write
from tests.support.tally import HEAD, TALLY
from tui_fuzzer import events
from tui_fuzzer.toolchain.cache import cache_folder

ROUTES = "test/Routes.t.sol"


@pytest.fixture
def world(tmp_path):
    with outside(tmp_path / "outside") as world:
        yield world


def admitted(sandbox):
    """The routes that the sandbox's name says are open."""
    if "net open" in sandbox.name:
        return {"fork", "rpc", "ipc"}
    return {"ipc"} if "IPC open" in sandbox.name else set()


def functions(routes, prefix):
    return "".join(f"    function {prefix}{name}() public {{ {code} }}\n" for name, code in routes.items())


def inline_config(world):
    return f"""
    /// forge-config: default.fs_permissions = [{{access = "read-write", path = "{world.markers}"}}]
    function test_inline() public {{ cheats.writeFile("{world.markers}/inline", "x"); }}
    /** forge-config: default.fuzz.failure_persist_dir = "{world.markers}/persisted" */
    function test_persisted(uint256 x) public pure {{ require(x == 1); }}
    /// forge-config: default.fuzz.runs = 1
    function test_runs(uint256) public {{}}
"""


def routes_project(root, world, dotenv="", config=""):
    tests = functions(world.writes() | world.reads(), "test_") + inline_config(world)
    files = {
        "src/Tally.sol": TALLY,
        ROUTES: f"{HEAD}{CHEATS}contract Routes {{\n{tests}}}\n",
        ".env": f"DOTENV_SECRET={SECRET}\n{dotenv}",
    }
    return make_project(root, files, config + world.config("project"))


def contained_results(root, world, compilers, monkeypatch):
    for name, value in world.environment.items():
        monkeypatch.setenv(name, value)
    with opened(root, "src/Tally.sol", compilers) as (workspace, _):
        scratch, errors = workspace.compile("tests", [ROUTES])
        assert errors == []
        return {result.name.removeprefix("test_"): result for result in scratch.test("Routes", fuzz_runs=16)}


@pytest.fixture(autouse=True)
def same_tools_under_another_home(monkeypatch, forge):
    monkeypatch.setenv("TUI_FUZZER_CACHE", str(cache_folder()))


def test_plain_forge_leaves_every_route_open(tmp_path, world, compilers):
    root = routes_project(tmp_path / "p", world)

    plain_forge(root, compilers, "test", "--match-test", "snapshot", env=world.environment)
    ran = plain_forge(root, compilers, "test", "--json", env=world.environment)

    results = json.loads(ran.stdout.splitlines()[-1])[f"{ROUTES}:Routes"]["test_results"]
    assert world.reached() == {*world.writes(), "inline", "persisted"}
    assert {name for name in world.reads() if SECRET in results[f"test_{name}()"]["reason"]} == set(world.reads())
    assert results["test_runs(uint256)"]["kind"]["Fuzz"]["runs"] == 1


def test_the_sandbox_closes_every_route(tmp_path, world, compilers, sandbox, monkeypatch):
    results = contained_results(routes_project(tmp_path / "p", world), world, compilers, monkeypatch)

    assert results.keys() >= {*world.writes(), *world.reads()}
    assert world.reached() <= admitted(sandbox)
    assert {name for name, result in results.items() if SECRET in result.reason} <= (
        {"loadAllocs"} if sandbox.name == "Seatbelt" else set()
    )
    assert results["runs"].runs == 16


def test_settings_grant_nothing_even_with_no_sandbox(tmp_path, world, compilers, no_sandbox, monkeypatch):
    results = contained_results(routes_project(tmp_path / "p", world), world, compilers, monkeypatch)

    assert world.reached() == world.writes().keys() & {"dumpState", "disguised", "proc", "fork", "rpc", "ipc"}
    assert {name for name, result in results.items() if SECRET in result.reason} == {"loadAllocs"}


@pytest.mark.parametrize("place", ["foundry.toml", ".env", "global", "shell"])
def test_no_setting_starts_a_fork_or_hides_a_test(place, tmp_path, world, compilers, no_sandbox, monkeypatch):
    settings = {"eth_rpc_url": f"{world.url}/default", "no_match_test": "fails"}
    as_toml = "".join(f'{key} = "{value}"\n' for key, value in settings.items())
    variables = {f"FOUNDRY_{key.upper()}": value for key, value in settings.items()}
    tests = HEAD + "contract Routes { function test_passes() public {} function test_fails() public { revert(); } }"
    root = make_project(tmp_path / "p", {"src/Tally.sol": TALLY, ROUTES: tests}, as_toml * (place == "foundry.toml"))
    if place == ".env":
        (root / ".env").write_text("".join(f"{name}={value}\n" for name, value in variables.items()))
    elif place == "global":
        (world.folder / "home/.foundry/foundry.toml").write_text(f"[profile.default]\n{as_toml}")
    elif place == "shell":
        for name, value in variables.items():
            monkeypatch.setenv(name, value)

    results = contained_results(root, world, compilers, monkeypatch)

    assert {name: result.passed for name, result in results.items()} == {"passes": True, "fails": False}
    assert world.reached() == set()
    plain_forge(root, compilers, "test", env=world.environment)
    assert world.reached() == {"default"}


def test_a_contract_plants_nothing_for_a_later_run(tmp_path, compilers, sandbox):
    root = make_project(tmp_path, {"src/Tally.sol": TALLY})
    with opened(root, "src/Tally.sol", compilers) as (workspace, _):
        folder = workspace.folder / "tests"
        planted = [".env", "foundry.toml", "src/Tally.sol", f"{folder}/.svm/planted", f"{workspace.folder}/passes.json"]
        routes = {number: f'cheats.dumpState("{path}");' for number, path in enumerate(planted)}
        routes["output"] = f'cheats.dumpState("{folder}/output/out/Routes.t.sol/Routes.json");'
        files = {
            ROUTES: f"{HEAD}{CHEATS}import '../src/Tally.sol';\ncontract Routes {{ {functions(routes, 'test_')} }}"
        }

        def passing():
            scratch, errors = workspace.compile("tests", [ROUTES], files)
            assert errors == []
            return {result.name for result in scratch.test("Routes") if result.passed}

        assert passing() == {"test_output"}
        assert passing() == set(), "the artifact is spoilt"
        assert passing() == {"test_output"}


def test_forge_can_compile_again_while_it_tests(tmp_path, compilers, sandbox):
    files = {"src/Tally.sol": TALLY, "test/A.t.sol": HEAD + "contract A { function test_passes() public {} }"}
    with opened(make_project(tmp_path, files), "src/Tally.sol", compilers) as (workspace, _):
        scratch, _ = workspace.compile("tests", ["test/A.t.sol"])
        shutil.rmtree(workspace.folder / "tests/output/cache")
        assert [result.passed for result in scratch.test("A")] == [True]


@pytest.mark.slow
def test_a_whole_run_contains_the_target_and_the_users_test(tmp_path, world, sandbox, monkeypatch):
    routes = world.writes() | world.reads()
    in_target = {name: f"count++; {code}" for name, code in routes.items()}
    target = f"{HEAD}{CHEATS}contract Tally {{\n    uint256 public count;\n{functions(in_target, 'go_')}}}\n"
    opening = f'{HEAD}// tui-fuzzer target: src/Tally.sol:Tally\nimport "./fuzz/Tally/Handler.sol";\n'
    opening += 'import {cheats} from "../src/Tally.sol";\ncontract FuzzTest is TallyHandler {\n'
    users = f"{opening}{functions(routes, 'test_')}{inline_config(world)}}}\n"
    files = {"src/Tally.sol": target, "test/Fuzz.t.sol": users, ".env": f"DOTENV_SECRET={SECRET}\n"}
    root = make_project(tmp_path / "p", files, world.config("project"))
    for name, value in world.environment.items():
        monkeypatch.setenv(name, value)

    ran = run(root, "src/Tally.sol", fuzz_runs=16, keep_going=True)

    assert {f"test_{name}" for name in routes} <= ran.statuses.keys(), ran.report.summary
    assert {f"go_{name}" for name in routes} <= {name.partition("(")[0] for name in ran.report.calls}
    assert (root / "test/Fuzz.t.sol").read_text() == users
    assert world.reached() <= admitted(sandbox)
    assert SECRET not in repr(ran.events) or sandbox.name == "Seatbelt"


@pytest.mark.slow
def test_nothing_that_reaches_out_lands_from_a_model(tmp_path, world):
    root = make_project(tmp_path / "p", {"src/Tally.sol": TALLY}, world.config("project"))
    shutil.copy(root / "src/Tally.sol", world.folder / "Other.sol")
    opening = f'{HEAD}import "./fuzz/Tally/Handler.sol";\n'
    bodies = [functions({name: code}, "test_") for name, code in (world.writes() | world.reads()).items()]
    drafts = [f"{opening}{CHEATS}contract FuzzTest is TallyHandler {{\n{body}}}" for body in bodies]
    harmless = "function test_starts() public { assertEq(target.count(), 0); }"
    drafts.append(f"{opening}contract FuzzTest is TallyHandler {{\n/// forge-config: default.ffi = true\n{harmless}}}")
    drafts.append(f'{opening}import "{world.folder}/Other.sol" as O;\ncontract FuzzTest is TallyHandler {{{harmless}}}')

    with ScriptedOllama(*map(write, drafts)) as ollama:
        while ollama.script:  # A run gives up on a model that is refused again and again.
            left = len(ollama.script)
            ran = run(root, "src/Tally.sol", ollama, mode="tools", max_turns=left, builtins=False, fuzz_runs=16)
            assert ran.of(events.DraftRejected) and len(ollama.script) < left, ran.report.summary

    kept = (root / "test/Fuzz.t.sol").read_text()
    assert not any(word in kept.lower() for word in ("cheats", "forge-config", "other.sol", "hevm"))
    assert world.reached() == set()
