"""The benchmark's cases are what they claim to be: each proof fails on the flawed contract and only there."""

import json

import pytest

from benchmarks.projects import CORPUS, make_project, plain_forge


@pytest.mark.slow
@pytest.mark.parametrize("collection", [CORPUS, CORPUS.with_name("holdout")], ids=lambda folder: folder.name)
def test_each_proof_fails_only_on_the_flawed_contract(collection, tmp_path, compilers):
    files, expected = {}, {}
    for proof in collection.glob("*/Proof.t.sol"):
        for variant, status in (("sound", "Success"), ("flawed", "Failure")):
            folder = f"test/{proof.parent.name}/{variant}"
            files |= {f"{folder}/src/{file.name}": file.read_text() for file in (proof.parent / variant).iterdir()}
            files[f"{folder}/test/Proof.t.sol"] = proof.read_text()
            expected[f"{folder}/test/Proof.t.sol:ProofTest"] = status

    run = plain_forge(make_project(tmp_path, files), compilers, "test", "--json")

    assert run.stdout.startswith("{"), run.stdout + run.stderr
    suites = json.loads(run.stdout)
    assert expected
    assert {name: suite["test_results"]["test_proof()"]["status"] for name, suite in suites.items()} == expected
