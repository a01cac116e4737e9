from collections import Counter

import pytest
import yaml

from jetmatrix.errors import InputError
from jetmatrix.results.junit import xml_files as junit_xml
from jetmatrix.results.junit.read import read_junit


@pytest.fixture
def read(tmp_path):
    def read(content):
        path = tmp_path / "report.xml"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_junit(path)

    return read


def verdicts(suites):
    return [(suite.name, case.name, str(case.outcome)) for suite in suites for case in suite.cases]


@pytest.mark.parametrize(
    ("attributes", "children", "outcome"),
    [
        ("", "", "passed"),
        ('status="run" result="completed"', "<system-out>FAIL</system-out>", "passed"),
        ("", "<failure/>", "failed"),
        ("", "<error/>", "failed"),
        ("", '<error type="not_run"/>', "failed"),
        ("", "<skipped/>", "skipped"),
        ("", "<skipped/><failure/><error/>", "failed"),
        ('status="notrun"', "", "skipped"),
        ('status="Not Run"', "", "skipped"),
        ('status="disabled"', "", "skipped"),
        ('status="run" result="skipped"', "", "skipped"),
        ('status="failed"', "", "failed"),
        ('status="failed"', "<skipped/>", "failed"),
        ('status="notrun"', "<failure/>", "failed"),
        ("", "<flakyFailure/>", "flaky"),
        ("", "<flakyError/>", "flaky"),
        ("", "<rerunFailure/>", "flaky"),
        ("", "<failure/><rerunFailure/><rerunFailure/>", "failed"),
    ],
)
def test_a_case_has_one_verdict(read, attributes, children, outcome):
    suites = read(f'<testsuite name="s"><testcase name="t" {attributes}>{children}</testcase></testsuite>')
    assert verdicts(suites) == [("s", "t", outcome)]


@pytest.mark.parametrize(
    ("xml", "expected"),
    [
        ('<testsuite errors="1" tests="1"><error message="no class"/></testsuite>', ["failed"]),
        ('<testsuite><testcase/><failure message="teardown"/></testsuite>', ["passed", "failed"]),
        ('<testsuites><testsuite tests="6" failures="1"/></testsuites>', ["failed"]),
        ('<testsuites failures="1"><testsuite failures="1"/></testsuites>', ["failed"]),
        ('<testsuite errors="1"><testcase/></testsuite>', ["passed", "failed"]),
        ('<testsuites failures="2"><testsuite><testcase/></testsuite></testsuites>', ["failed", "passed"]),
        ('<testsuites><testsuite tests="6"/></testsuites>', ["not_run"]),
        ('<testsuites><testsuite tests="2" skipped="2"/></testsuites>', ["skipped"]),
        ('<testsuites><testsuite tests="0"/></testsuites>', ["not_run"]),
        ("<testsuites/>", ["not_run"]),
        ('<testsuites><testsuite tests="0"/><testsuite><testcase/></testsuite></testsuites>', ["passed"]),
        ('<testsuite tests="15"><testcase/></testsuite>', ["passed"]),
    ],
)
def test_what_only_a_suite_says_is_not_lost(read, xml, expected):
    assert [outcome for _, _, outcome in verdicts(read(xml))] == expected


def test_cases_at_any_depth_and_in_any_namespace_count_once(read):
    suites = read(
        '<testsuites xmlns="urn:x" name="all"><testcase name="top"/><testsuite name="outer-20260101020304">'
        '<testsuite name="inner"><testcase name="deep"/></testsuite><testcase name="twin"/>'
        '<group><testcase name="twin"><failure/></testcase></group></testsuite></testsuites>'
    )
    assert verdicts(suites) == [
        ("all", "top", "passed"),
        ("outer", "twin", "passed"),
        ("outer", "twin", "failed"),
        ("inner", "deep", "passed"),
    ]


def test_nesting_deeper_than_the_stack(read):
    suites = read("<testsuite>" * 5000 + "<testcase/>" + "</testsuite>" * 5000)
    assert verdicts(suites) == [("unnamed", "unnamed", "passed")]


def test_errors_inside_an_error_are_its_text(read):
    (suite,) = read("<testsuite>" + "<error>x" * 50 + "</error>" * 50 + "</testsuite>")
    assert [(case.outcome, case.details) for case in suite.cases] == [("failed", "x" * 50)]


def test_a_failure_keeps_what_explains_it(read):
    (suite,) = read(
        '<testsuite><testcase name="t" classname="c"><failure message="1 != 2">at line 3</failure>'
        '<error message="teardown broke"/><system-out>some output</system-out></testcase></testsuite>'
    )
    (case,) = suite.cases
    assert (case.classname, case.message) == ("c", "teardown broke")
    assert "at line 3" in case.details
    assert "some output" in case.details


def test_endless_output_keeps_its_head_and_tail(read):
    (suite,) = read(f"<testsuite><testcase><failure>head{'x' * 10**6}tail</failure></testcase></testsuite>")
    (case,) = suite.cases
    assert (case.details[:4], case.details[-4:]) == ("head", "tail")
    assert len(case.details) + len(case.message) < 70_000


@pytest.mark.parametrize(
    ("text", "seconds"),
    [("1.5", 1.5), ("1,5", 1.5), ("1,234.5", 1234.5), ("1.234,5", 1234.5), ("0,123", 0.123), ("1.2s", 1.2)]
    + [(text, 0) for text in ("-3", "nan", "inf", "", "soon")],
)
def test_times(read, text, seconds):
    assert read(f'<testsuite><testcase time="{text}"/></testsuite>')[0].cases[0].seconds == seconds


@pytest.mark.parametrize(
    ("declared", "actual"),
    [
        ("utf-8", "utf-8-sig"),
        ("utf-8", "utf-16"),
        ("utf-16", "utf-8"),
        ("utf-16", "utf-16-be"),
        ("utf-32", "utf-32"),
        ("Shift_JIS", "shift_jis"),
    ],
)
def test_encodings(read, declared, actual):
    xml = (
        f'<?xml version="1.0" encoding="{declared}"?><testsuite name="試験"><testcase name="t"/></testsuite>'
    )
    assert verdicts(read(xml.encode(actual))) == [("試験", "t", "passed")]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "is empty"),
        (b" \n", "is empty"),
        (b"<testsuite><testcase/>", "is truncated"),
        (b'<testsuite><testcase name="a', "is truncated"),
        (b"<testsuite><system-out><![CDATA[abc", "is truncated"),
        (b"<testsuite>\x1b[0m</testsuite>", "is not well-formed"),
        (b"all tests passed", "is not well-formed"),
        (b'<!DOCTYPE t [<!ENTITY a "b">]><testsuite name="&a;"/>', "has a DOCTYPE"),
        ("<!DOCTYPE testsuite><testsuite/>".encode("utf-16"), "has a DOCTYPE"),
        (b"<coverage/>", "is not JUnit"),
        (b'<testsuite name="\xe9"/>', "is not valid utf-8"),
        (b'<?xml version="1.0" encoding="hex"?><testsuite/>', "declares the unknown encoding"),
        (b'<?xml version="1.0" encoding="unicode_escape"?><testsuite name="\\ud800"/>', "is not well-formed"),
    ],
)
def test_a_bad_file_is_named_with_the_cause(read, content, cause):
    with pytest.raises(InputError, match=f"report.xml {cause}"):
        read(content)


def test_no_part_of_a_report_reads_as_a_report(read):
    whole = (
        '<testsuites><testsuite><testcase name="é"/><testcase><failure/></testcase></testsuite></testsuites>'
    )
    content = whole.encode()
    for length in range(len(content)):
        with pytest.raises(InputError, match=r"report\.xml"):
            read(content[:length])


def test_an_oversize_file_is_refused_unread(tmp_path):
    with (tmp_path / "huge.xml").open("wb") as stream:
        stream.truncate(junit_xml.MAX_BYTES + 1)
    with pytest.raises(InputError, match=r"huge\.xml is larger than 256 MiB"):
        read_junit(tmp_path / "huge.xml")


def test_a_doctype_in_a_test_s_output_is_only_text(read):
    xml = "<testsuite><testcase><failure><![CDATA[<!DOCTYPE html>]]></failure></testcase></testsuite>"
    assert read(xml)[0].cases[0].details == "<!DOCTYPE html>"


# Where the public index's plain count of elements is not the verdict: the change to each outcome's count.
_CAUTIONS = {
    "gtest-disabled.xml": {"passed": -1, "skipped": 1},
    "gtest-full.xml": {"passed": -3, "skipped": 3},
    "cpp-status-disabled.xml": {"passed": -10, "skipped": 10},
    "surefire-flaky.xml": {"passed": -1, "flaky": 1},
    "nextest-retries.xml": {"passed": -1, "flaky": 1},
    "header-only.xml": {"failed": 1},
    "suite-level-error.xml": {"failed": 1},
}


def test_the_reports_of_other_tools(samples):
    index = yaml.safe_load((samples / "junit/index.yaml").read_text())["samples"]
    assert index
    for sample in index:
        expected = Counter(sample["counts"])
        del expected["total"]
        expected["failed"] += expected.pop("errored", 0)
        expected.update(_CAUTIONS.get(sample["file"], {}))
        found = Counter(outcome for _, _, outcome in verdicts(read_junit(samples / "junit" / sample["file"])))
        assert found == expected, sample["file"]


def test_a_report_reads_alike_wherever_its_chunks_end(read, monkeypatch):
    xml = """\n <?xml version="1.0"?><j:testsuite xmlns:j="x" name="é">
    <testcase name="outer"><failure>a <testcase name="only text"/>b</failure>
    <testcase name="inner"/></testcase>
    <error message="torn down"><testcase name="only text"/></error></j:testsuite>"""
    whole = read(xml)
    assert verdicts(whole) == [("é", "outer", "failed"), ("é", "inner", "passed"), ("é", "(suite)", "failed")]
    assert whole[0].cases[0].details == "a b"
    for size in (1, 7):
        monkeypatch.setattr(junit_xml, "_CHUNK", size)
        assert read(xml) == whole
