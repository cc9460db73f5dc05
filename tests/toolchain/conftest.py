from tests.support.sandboxes import no_sandbox, sandbox

__all__ = ["no_sandbox", "sandbox"]
