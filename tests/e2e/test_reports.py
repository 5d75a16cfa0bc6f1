"""Each report is read back by a program that its users would read it with."""

import json
import os
import pty
import re
import shutil
import subprocess
import xml.etree.ElementTree as ElementTree

import pytest
from conftest import BINARY, Wireprobe
from markdown_it import MarkdownIt
from selenium import webdriver
from selenium.webdriver.common.by import By
from test_promote import canned

HOSTILE = "<script>document.title='broken'</script>]]>`|\\|\x1b[2J\x00\xff"
VISIBLE = r"<script>document.title='broken'</script>]]>`|\\|\x1b[2J\x00\xff"


@pytest.fixture(scope="module")
def reports(tmp_path_factory):
    """Every report of one run, with two findings, a probe that agrees and a server in trouble."""
    wireprobe = Wireprobe(tmp_path_factory.mktemp("reports"))
    same = {"same": ["fine\n"]}
    servers = {
        "old": canned(same | {"odd": [HOSTILE], "json": ['{"a":1}\n']}),
        "new": canned(same | {"json": ['{"a": 1}\n']}),
        "broken": "echo '<b>no luck</b> ```' >&2; exit 3",
    }
    probes = [
        {"name": name, "note": "</pre><img src=x>", "steps": [{"line": name}]}
        for name in ("odd", "json", "same")
    ]
    wireprobe.write({"servers": servers, "probes": probes})
    wireprobe.result = wireprobe.json(
        "run", "--junit", "junit.xml", "--markdown", "report.md", "--html", "report.html"
    )
    assert wireprobe.result.status == 2 and wireprobe.result.kinds == ["reply", "whitespace"], (
        wireprobe.result.text
    )
    wireprobe.ids = [finding["id"] for finding in wireprobe.result.report["findings"]]
    return wireprobe


def on_terminal(wireprobe, *arguments, **env):
    ours, theirs = pty.openpty()
    environment = (
        {name: value for name, value in os.environ.items() if name != "NO_COLOR"} | {"TERM": "xterm"} | env
    )
    subprocess.run([BINARY, *arguments], cwd=wireprobe.folder, stdout=theirs, env=environment, check=False)
    os.write(theirs, b"(end)")
    output = b""
    while not output.endswith(b"(end)"):
        output += os.read(ours, 65536)
    os.close(theirs)
    os.close(ours)
    return output.decode()


def test_a_pipe_gets_plain_text_with_carets(reports):
    out = reports.result.out
    assert VISIBLE in out and not re.search(r"[\x00-\x09\x0b-\x1f]", out)
    assert re.search(r'\n  new +\{"a": 1\}\\n.*\n +\^\n', out)
    assert "incomplete, because of trouble with broken" in out.splitlines()[0]


def test_a_terminal_gets_colour_unless_it_is_turned_off(reports):
    assert '{"a":\x1b[7;33m \x1b[0m1}' in on_terminal(reports, "diff", "--skip", "broken")
    assert "\x1b" not in on_terminal(reports, "diff", "--skip", "broken", NO_COLOR="1")


def test_show_puts_replies_side_by_side(reports):
    out = reports("show", "json", "--skip", "broken").out
    assert re.search(r'old +│ new\n +\{"a":1\}\\n +│ \{"a": 1\}\\n\n', out), out


def test_json_holds_the_raw_bytes(reports):
    assert reports.result.replies("old") == [HOSTILE.encode("latin-1")]
    assert reports.result.entries("new") == [{"step": 1, "conn": "main", "hex": "", "end": "open"}]
    assert [trouble["server"] for trouble in reports.result.report["trouble"]] == ["broken"]


def test_junit_has_findings_as_failures_and_trouble_as_an_error(reports):
    suite = ElementTree.parse(reports.folder / "junit.xml").find("testsuite")
    outcomes = {case.get("name"): [child.tag for child in case] for case in suite.iter("testcase")}
    assert outcomes == {"trouble with broken": ["error"], "same": ["skipped"]} | {
        id: ["failure"] for id in reports.ids
    }
    assert [suite.get(count) for count in ("tests", "failures", "errors", "skipped")] == ["4", "2", "1", "1"]
    assert VISIBLE in suite.find("testcase/failure").text


def test_junit_passes_a_probe_on_which_all_agree(reports):
    reports("diff", "--skip", "broken", "--junit", "clean.xml")
    assert len(ElementTree.parse(reports.folder / "clean.xml").find(".//testcase[@name='same']")) == 0


def test_markdown_keeps_bytes_in_their_cell_and_its_command_reproduces(reports):
    tokens = MarkdownIt("commonmark").enable("table").parse((reports.folder / "report.md").read_text())
    inline = [child for token in tokens for child in token.children or []]
    assert VISIBLE.replace(r"\\|", r"\\\x7c") in [
        each.content for each in inline if each.type == "code_inline"
    ]
    assert {each.content for each in tokens + inline if each.type.startswith("html")} <= {"<br>"}
    command = next(token.content for token in tokens if token.info == "sh")
    again = subprocess.run(
        ["bash", "-c", f'wireprobe() {{ "{BINARY}" "$@" --captures again --json again.json; }}; {command}'],
        cwd=reports.folder,
        capture_output=True,
        check=False,
    )
    findings = json.loads((reports.folder / "again.json").read_text())["findings"]
    assert [finding["id"] for finding in findings] == reports.ids[:1], again.stderr


@pytest.fixture(scope="module")
def browser():
    options = webdriver.ChromeOptions()
    for argument in ("--headless", "--no-sandbox", "--disable-dev-shm-usage", "--window-size=1300,900"):
        options.add_argument(argument)
    with webdriver.Chrome(options, webdriver.ChromeService(shutil.which("chromedriver"))) as driver:
        yield driver


def open_page(browser, reports, scripts=True, scheme="light"):
    browser.execute_cdp_cmd("Emulation.setScriptExecutionDisabled", {"value": not scripts})
    browser.execute_cdp_cmd(
        "Emulation.setEmulatedMedia", {"features": [{"name": "prefers-color-scheme", "value": scheme}]}
    )
    browser.get((reports.folder / "report.html").as_uri())
    return browser.find_element(By.TAG_NAME, "body")


def test_the_page_shows_hostile_bytes_as_text_and_loads_nothing(browser, reports):
    page = open_page(browser, reports)
    assert (
        VISIBLE in page.text.replace("\n", "")
        and "<b>no luck</b>" in page.text
        and "<img src=x>" in page.text
    )
    assert browser.title.startswith("wireprobe: 3 servers")
    assert len(browser.find_elements(By.TAG_NAME, "script")) == 1
    assert not browser.find_elements(By.CSS_SELECTOR, "[src], link")


def test_the_page_switches_to_hex_without_scripts(browser, reports):
    page = open_page(browser, reports, scripts=False)
    assert not browser.find_element(By.ID, "filter").is_displayed()
    assert '{"a": 1}' in page.text and "7b 22 61" not in page.text
    browser.find_element(By.ID, "hex").click()
    assert '{"a": 1}' not in page.text and "7b 22 61 22 3a 20" in page.text
    marks = browser.find_elements(By.CSS_SELECTOR, f"#{reports.ids[1]} mark")
    assert [mark.text for mark in marks if mark.is_displayed()] == ["20"]


def test_the_filter_hides_findings_but_never_trouble(browser, reports):
    page = open_page(browser, reports)
    browser.find_element(By.ID, "filter").send_keys("WHITESPACE json")
    assert reports.ids[0] not in page.text and page.text.count(reports.ids[1]) == 2
    browser.find_element(By.ID, "filter").send_keys("zzz")
    assert "Nothing matches" in page.text and "no luck" in page.text


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_the_page_follows_the_colour_scheme(browser, reports, scheme):
    page = open_page(browser, reports, scheme=scheme)
    paper, ink = (
        int(re.search(r"\d+", page.value_of_css_property(name))[0]) for name in ("background-color", "color")
    )
    assert paper - ink > 150 if scheme == "light" else ink - paper > 150
