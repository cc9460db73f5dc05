"""Works out how to deploy the target, and writes that down as a `setUp`."""

from tui_fuzzer.harness.deploy.failure import DeploymentFailed
from tui_fuzzer.harness.deploy.plan import Check, plan_deployment

__all__ = ["Check", "DeploymentFailed", "plan_deployment"]
