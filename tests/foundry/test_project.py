import os

import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.projects import link, make_project
from tests.support.projects import opened
from tests.support.tally import HEAD, TALLY
from tui_fuzzer.cancel import CancelToken
from tui_fuzzer.errors import FuzzerError
from tui_fuzzer.files import digest
from tui_fuzzer.foundry.project import Project
from tui_fuzzer.limits import MAX_IMPORTED_FILES, MAX_SOURCE_BYTES


def project_at(root):
    return Project.containing(root, CancelToken())


@pytest.fixture(scope="module")
def monorepo(tmp_path_factory, forge):
    top = tmp_path_factory.mktemp("monorepo")
    make_project(
        top,
        {
            "private/Secret.sol": "secret",
            "store/math@1/Math.sol": HEAD + "library Math {}",
            "shared/Shared.sol": HEAD + "library Shared {}",
        },
    )
    target = f'{HEAD}import "@acme/math/Math.sol";\nimport "shared/Shared.sol";\ncontract Uses {{}}'
    files = {"src/Uses.sol": target, ".env": "secret"}
    root = make_project(top / "app", files, 'remappings = ["shared/=../shared/", "up/=../"]\n')
    link(root, "node_modules/@acme/math", top / "store/math@1")
    link(root, "src/Linked.sol", top / "private/Secret.sol")
    link(root, "src/folder", top / "private")
    link(root, "src/Env.sol", root / ".env")
    link(root, "src/Loop.sol", "Loop.sol")
    link(root, "lib/parent", top)
    os.mkfifo(root / "src/Pipe.sol")
    return project_at(root)


@pytest.mark.parametrize(
    "path",
    [
        "../private/Secret.sol",
        "{top}/private/Secret.sol",
        "src/Linked.sol",
        "src/folder/Secret.sol",
        "lib/parent/private/Secret.sol",
        "node_modules/@acme/math/../../private/Secret.sol",
        ".env",
        "src/Env.sol",
        "src/Loop.sol",
        "src/Pipe.sol",
        "src/\0.sol",
        pytest.param("x" * 5000 + ".sol", id="long"),
    ],
)
def test_reading_stays_inside(monorepo, path):
    with pytest.raises(FuzzerError):
        monorepo.read(path.format(top=monorepo.root.parent))


@given(st.lists(st.sampled_from(["..", ".", "", "src", "folder", "lib", "parent", "private", "app"]), max_size=6))
def test_no_path_leads_to_the_secret(monorepo, folders):
    with pytest.raises(FuzzerError):
        monorepo.read("/".join([*folders, "Secret.sol"]))


def test_linked_and_neighbouring_dependencies_compile(monorepo, compilers):
    with opened(monorepo.root, "src/Uses.sol", compilers) as (workspace, _):
        scratch, errors = workspace.compile("tests", ["src/Uses.sol"])
        assert errors == []
        assert scratch.artifact("src/Uses.sol", "Uses")["bytecode"]["object"].startswith("0x60")


@pytest.mark.parametrize(
    ("imported", "cause"),
    [("{top}/private/Secret.sol", "absolute"), ("../.env", "not a Solidity"), ("./Linked.sol", "not a Solidity")],
)
def test_an_import_reads_nothing_outside(monorepo, imported, cause):
    overlay = {"src/A.sol": f'import "{imported.format(top=monorepo.root.parent)}";'}
    with pytest.raises(FuzzerError, match=cause):
        monorepo.closure(["src/A.sol"], overlay)


@pytest.mark.parametrize("linked", ["test", "test/fuzz"])
def test_no_write_follows_a_link_out(tmp_path, forge, linked):
    root = make_project(tmp_path / "p", {})
    link(root, linked, tmp_path)
    with pytest.raises(FuzzerError, match="link"):
        project_at(root).writable("test/fuzz/Base.sol")


@pytest.mark.parametrize("linked", ["", "/cache", "/cache/{}", "/cache/{}/tests", "/cache/{}/stamp", "/cache/{}.lock"])
def test_a_cache_that_came_with_a_clone_leads_nowhere(tmp_path, compilers, linked):
    root, elsewhere = make_project(tmp_path / "p", {"src/Tally.sol": TALLY}), tmp_path / "elsewhere"
    elsewhere.mkdir()
    (elsewhere / "mine").write_text("mine")
    is_file = linked.endswith(("stamp", "lock"))
    link(root, ".tui-fuzzer" + linked.format(digest("src/Tally.sol")), elsewhere / "mine" if is_file else elsewhere)

    try:
        with opened(root, "src/Tally.sol", compilers) as (workspace, _):
            assert workspace.compile("tests", ["src/Tally.sol"])[1] == []
    except FuzzerError as error:
        assert "link" in error.remedy

    assert {file.name: file.read_text() for file in elsewhere.iterdir()} == {"mine": "mine"}


@pytest.mark.parametrize(
    "config",
    [
        '[profile.default]\nsolc = "./compiler"',
        '[profile.default]\nsolc-version = "./compiler"',
        '[default]\nsolc = "./compiler"',
        '[profile.default]\nextends = "base.toml"',
    ],
)
def test_a_project_does_not_choose_a_program_to_run(tmp_path, forge, no_sandbox, config):
    files = {
        "foundry.toml": config.replace("./", f"{tmp_path}/"),
        "base.toml": f'[profile.default]\nsolc = "{tmp_path}/compiler"',
        "compiler": f"#!/bin/sh\n: >{tmp_path}/marker\necho Version: 0.8.19+commit.0\n",
    }
    (make_project(tmp_path, files) / "compiler").chmod(0o700)

    assert project_at(tmp_path).config.solc is None
    assert not (tmp_path / "marker").exists()


@pytest.mark.parametrize("config", ["[profile", "profile = 3", '[profile.default]\noptimizer_runs = "many"'])
def test_bad_settings_are_named(tmp_path, forge, config):
    with pytest.raises(FuzzerError, match=r"foundry\.toml"):
        project_at(make_project(tmp_path, {"foundry.toml": config}))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        pytest.param("\ufeff" + TALLY, "byte order mark", id="BOM"),
        pytest.param(b"// caf\xe9\n" + TALLY.encode(), "not UTF-8", id="Latin-1"),
        pytest.param(TALLY + " " * MAX_SOURCE_BYTES, "larger than the limit", id="large"),
    ],
)
def test_a_source_that_cannot_be_used_is_named_with_the_cause(tmp_path, compilers, content, cause):
    root = make_project(tmp_path, {"src/Tally.sol": content})
    with pytest.raises(FuzzerError, match=rf"Tally\.sol.*{cause}"), opened(root, "src/Tally.sol", compilers):
        pass


def test_too_many_imports_are_refused(monorepo):
    chain = {f"src/{number}.sol": f'import "./{number + 1}.sol";' for number in range(MAX_IMPORTED_FILES + 1)}
    with pytest.raises(FuzzerError, match="limit of 2,000 files"):
        monorepo.closure(["src/0.sol"], chain)


def test_one_target_is_held_by_one_run_at_a_time(tmp_path, compilers):
    root = make_project(tmp_path, {"src/Tally.sol": TALLY})
    with opened(root, "src/Tally.sol", compilers):  # noqa: SIM117
        with pytest.raises(FuzzerError, match="Another run"), opened(root, "src/Tally.sol", compilers):
            pass
    with opened(root, "src/Tally.sol", compilers) as (_, target):
        assert target.name == "Tally"
