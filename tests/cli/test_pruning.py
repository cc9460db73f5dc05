import os
import time

from filelock import FileLock

from tui_fuzzer.cli.pruning import KEPT_CACHES, KEPT_SECONDS, prune_caches


def cache(root, number, age):
    folder = root / ".tui-fuzzer/cache" / f"{number:016x}"
    (folder / "out").mkdir(parents=True)
    os.utime(folder, (time.time() - age,) * 2)
    return folder


def test_only_the_most_recent_caches_stay(tmp_path):
    folders = [cache(tmp_path, number, age=number * 60) for number in range(KEPT_CACHES + 2)]
    prune_caches(tmp_path)
    assert [folder.exists() for folder in folders] == [True] * KEPT_CACHES + [False] * 2


def test_an_old_cache_goes_but_not_one_in_use_a_finding_or_what_a_link_points_to(tmp_path):
    old, held = (cache(tmp_path, number, age=KEPT_SECONDS + 60) for number in (1, 2))
    finding = tmp_path / ".tui-fuzzer/runs/1/Finding.t.sol"
    finding.parent.mkdir(parents=True)
    finding.touch()
    link = old.with_name("f" * 16)
    link.symlink_to(finding.parent)
    os.utime(link, (0, 0), follow_symlinks=False)
    with FileLock(held.with_suffix(".lock")):
        prune_caches(tmp_path)
    assert (old.exists(), held.exists(), finding.exists()) == (False, True, True)
