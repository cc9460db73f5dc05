import subprocess

import pytest

from tui_fuzzer.toolchain.sandbox import SANDBOXES, Sandbox


@pytest.mark.parametrize("sandbox", SANDBOXES, ids=lambda sandbox: sandbox.name)
def test_writes_stay_in_one_folder_even_through_links(sandbox, tmp_path):
    if not sandbox.works():
        pytest.skip(f"{sandbox.name} does not work on this system")
    writable, mine = tmp_path / "the run", tmp_path / "mine"
    writable.mkdir()
    mine.write_text("mine")
    script = "echo x >inside; echo x >../beside; ln -s ../mine soft; echo x >soft; ln ../mine hard; echo x >hard"

    subprocess.run(sandbox.confine(["/bin/sh", "-c", script], writable), cwd=writable, capture_output=True)

    assert (writable / "inside").exists()
    assert (sorted(tmp_path.iterdir()), mine.read_text()) == ([mine, writable], "mine")


@pytest.mark.parametrize("program", ["false", "no-such-sandbox"])
def test_a_sandbox_that_is_missing_or_forbidden_does_not_count(program):
    assert not Sandbox("broken", lambda *_: [program]).works()
