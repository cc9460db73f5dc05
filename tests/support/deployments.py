"""Plans a deployment, and checks it with a test that only inherits the setup."""

from dataclasses import dataclass, field

from tests.support.projects import opened
from tui_fuzzer.harness.deploy import plan_deployment

PROBE = "test/Probe.t.sol"


def probe(project, deployment, body=""):
    """It also uses what a deployment promises to the code that builds on it."""
    imports = {**deployment.type_imports, deployment.setup_contract: deployment.setup_path}
    lines = [f'import {{{name}}} from "{project.import_path(PROBE, path)}";' for name, path in imports.items()]
    again = ""
    if deployment.initializer:
        again = f"target.{deployment.initializer.abi.name}({', '.join(deployment.initializer_arguments)});"
    return f"""pragma solidity >=0.8.0;
{chr(10).join(lines)}
contract Probe is {deployment.setup_contract} {{
    function initializeAgain() external {{ {again} }}
    function test_deployed() public {{
        {deployment.deployed.name} deployed = target;
        assertGt(address(deployed).code.length, 0);
        {body}
    }}
}}"""


@dataclass
class Checker:
    workspace: object
    body: str = ""
    kept: dict = field(default_factory=dict)
    calls: int = 0

    def __call__(self, deployment):
        self.calls += 1
        files = {**deployment.files, **self.kept, PROBE: probe(self.workspace.project, deployment, self.body)}
        scratch, errors = self.workspace.compile("probe", [PROBE], files)
        assert not errors, (errors, files.get(errors[0].file))
        (result,) = scratch.test("Probe")
        assert result.passed or result.name == "setUp", result.reason
        return result.passed


def deploy(root, target, compilers, body="", fixture=None, kept=None):
    """The deployment, and how many were checked. `body` is Solidity that must pass after `setUp`."""
    with opened(root, target, compilers) as (workspace, contract):
        check = Checker(workspace, body, kept or {})
        return plan_deployment(workspace, contract, fixture, check.kept, check), check.calls
