import pytest

from benchmarks.projects import make_project
from tests.support.deployments import deploy

HEADER = "// SPDX-License-Identifier: MIT\npragma solidity ^0.8.20;\n"


@pytest.fixture
def deployed(tmp_path, compilers):
    """Deploys the contract `T` of a source, and returns the deployment and how many were checked."""

    def run(source, body="", files=None, config="", header=HEADER, **options):
        others = {path: HEADER + text for path, text in (files or {}).items()}
        make_project(tmp_path, {"src/T.sol": header + source, **others}, config)
        return deploy(tmp_path, "src/T.sol:T", compilers, body, **options)

    return run
