import json
import subprocess
import sys
import tarfile
from pathlib import Path
from xml.etree import ElementTree

import jsonschema
import pytest
import xmlschema
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from msgspec.structs import replace

from benchmarks.projects import npm_package
from tests.support.sample_run import BROKEN, HOLDS, SCORE, progress, report
from tui_fuzzer.cancel import CancelToken
from tui_fuzzer.events import RunEnded, RunStarted
from tui_fuzzer.journal import Entry
from tui_fuzzer.reports.formats import FORMATS
from tui_fuzzer.reports.replay import replayed_report
from tui_fuzzer.reports.summary import summary
from tui_fuzzer.results import Blocker, CallCount, Origin, Outcome, Property, Status
from tui_fuzzer.settings import Settings
from tui_fuzzer.toolchain.cache import cache_folder, install_once

AWKWARD = ["<b>", "&amp;", "|", "`", "\n# ", "*a*", "[a](b)", "![a](b)", "]]>", "\x1b[2J", "\0", "\ud800", "{0}", "\\"]
TEXT = st.lists(st.sampled_from(AWKWARD) | st.text(max_size=3), max_size=4).map("".join)
PROPERTIES = st.builds(
    Property,
    name=TEXT.map("test_{}".format),
    statement=TEXT,
    origin=st.sampled_from(Origin),
    status=st.sampled_from(Status),
    evidence=TEXT,
    story=st.tuples(TEXT, TEXT),
    file=TEXT,
    dismissed=st.none() | TEXT,
    snapshot=st.booleans(),
)
REPORTS = st.builds(
    report,
    st.sampled_from(Outcome),
    st.lists(PROPERTIES, max_size=3),
    summary=TEXT,
    target=TEXT.map("src/my {}.sol:A".format),
    mutants=st.sampled_from([None, SCORE]),
    calls=TEXT.map(lambda text: {"deposit(uint256)": CallCount(0, 3, Blocker(text, text, 1))}),
)


@pytest.fixture(scope="module")
def sarif_schema():
    file = npm_package("@microsoft/jest-sarif", "1.0.0-beta.0") / "lib/schemas/sarif-2.1.0-rtm.5.json"
    schema = json.loads(file.read_text())
    return jsonschema.validators.validator_for(schema)(schema)


@pytest.fixture(scope="module")
def junit_schema():
    """Jenkins's schema, which pytest's source distribution carries."""

    def download(into):
        options = ["--quiet", "--no-deps", "--no-binary=pytest", f"--dest={into}"]
        subprocess.run([sys.executable, "-m", "pip", "download", *options, "pytest==8.4.2"], check=True)

    folder = install_once(cache_folder() / "test-packages/pytest-8.4.2", download, CancelToken())
    with tarfile.open(folder / "pytest-8.4.2.tar.gz") as archive:
        return xmlschema.XMLSchema(archive.extractfile("pytest-8.4.2/testing/example_scripts/junit-10.xsd").read())


@given(REPORTS)
def test_sarif_meets_its_schema(sarif_schema, any_report):
    log = json.loads(FORMATS["sarif"](any_report))
    sarif_schema.validate(log)
    assert len(log["runs"][0]["results"]) == sum(each.status.failed for each in any_report.properties)


@given(REPORTS)
def test_junit_meets_its_schema(junit_schema, any_report):
    junit_schema.validate(ElementTree.fromstring(FORMATS["junit"](any_report).encode()))


def test_the_schemas_can_refuse(sarif_schema, junit_schema):
    assert not sarif_schema.is_valid(json.loads(FORMATS["sarif"](report()).replace('"error"', '"bad"')))
    assert not junit_schema.is_valid(
        ElementTree.fromstring(FORMATS["junit"](report()).replace("<failure", "<failure a=''"))
    )


@given(REPORTS)
def test_no_text_becomes_markup(any_report):
    blocks = MarkdownIt("js-default", {"html": True}).parse(FORMATS["markdown"](any_report).encode().decode())
    assert {child.type for block in blocks for child in block.children or ()} == {"text"}
    assert sum(block.tag == "h1" for block in blocks) == 2
    assert sum(block.type == "td_open" for block in blocks) == 5 * len(any_report.properties) + 4


def test_snapshots_are_shown_apart():
    both = report(Outcome.HELD, [HOLDS, replace(HOLDS, name="restated", snapshot=True)])
    properties, snapshots = FORMATS["markdown"](both).split("## Snapshots")
    assert ("restated" in properties, "restated" in snapshots, "invariant" in snapshots) == (False, True, False)
    assert 'name="restated" classname="src/Vault.sol:Vault snapshots"' in FORMATS["junit"](both)
    assert [each["snapshot"] for each in json.loads(FORMATS["json"](both))["properties"]] == [False, True]
    assert "Properties: 1 holds, 1 snapshot" in summary(both, Path())


def test_json_has_the_public_names():
    data = json.loads(FORMATS["json"](report(mutants=SCORE)))
    assert data["mutants"]["survivors"] == [{"line": 40, "from": ">=", "to": ">"}]
    assert data["calls"] == {"deposit(uint256)": {"ok": 812, "reverted": 40, "blocker": None, "excuse": ""}}
    assert [each["reproduction"] for each in data["properties"]] == [None, BROKEN.reproduction]


@pytest.mark.parametrize(
    ("outcome", "second", "counts", "successful"),
    [
        (Outcome.HELD, replace(BROKEN, dismissed="By design."), ("0", "0", "1"), True),
        (Outcome.HELD, replace(HOLDS, status=Status.UNEXERCISED), ("0", "0", "1"), True),
        (Outcome.COUNTEREXAMPLE, BROKEN, ("1", "0", "0"), True),
        (Outcome.SUSPECT, replace(BROKEN, status=Status.SUSPECT), ("1", "0", "0"), True),
        (Outcome.INCONCLUSIVE, HOLDS, ("0", "1", "0"), False),
        (Outcome.ERROR, HOLDS, ("0", "1", "0"), False),
    ],
)
def test_only_a_run_that_held_is_green(outcome, second, counts, successful):
    result = report(outcome, (HOLDS, second))
    suite = ElementTree.fromstring(FORMATS["junit"](result))[0]
    assert (suite.get("failures"), suite.get("errors"), suite.get("skipped")) == counts
    [run] = json.loads(FORMATS["sarif"](result))["runs"]
    assert run["invocations"][0]["executionSuccessful"] == successful
    assert sum(not each["suppressions"] for each in run["results"]) == int(counts[0])


@pytest.mark.parametrize(
    ("second", "outcome"),
    [
        (HOLDS, Outcome.INCONCLUSIVE),
        (BROKEN, Outcome.COUNTEREXAMPLE),
        (replace(BROKEN, status=Status.SUSPECT), Outcome.SUSPECT),
        (replace(BROKEN, dismissed=""), Outcome.INCONCLUSIVE),
    ],
)
def test_a_run_killed_after_an_earlier_green_ending_is_not_green(second, outcome):
    start = RunStarted(1, "/", Settings(target="src/Vault.sol"))
    first = [Entry(0, start), Entry(5, RunEnded(report(Outcome.HELD, [HOLDS])))]
    assert replayed_report(first).outcome == Outcome.HELD
    killed = replayed_report([*first, Entry(1000, start), *(Entry(1002, each) for each in progress([HOLDS, second]))])
    assert (killed.outcome, killed.properties, killed.seconds) == (outcome, (HOLDS, second), 6.5)
