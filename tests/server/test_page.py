"""The front page and the html format, in headless Chromium."""

import os
import shutil

import pytest
from selenium import webdriver
from selenium.webdriver import Keys
from selenium.webdriver.support.ui import Select, WebDriverWait
from serving import command_line, serving

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
DRIVER = shutil.which("chromedriver")
FLAGS = (
    "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking "
    "--disable-component-update --disable-sync --disable-dev-shm-usage --no-proxy-server"
)
MARKUP = "Say <script>window.ran = 1</script> or \"><img src=x onerror='window.ran = 1'> &amp; go."

pytestmark = pytest.mark.skipif(
    not (CHROMIUM and DRIVER), reason="chromium and chromedriver are not on PATH"
)


@pytest.fixture(scope="module")
def downloads(tmp_path_factory):
    return tmp_path_factory.mktemp("downloads")


@pytest.fixture(scope="module")
def browser(downloads):
    options = webdriver.ChromeOptions()
    options.binary_location = CHROMIUM
    for flag in FLAGS.split():
        options.add_argument(flag)
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        options.add_argument("--no-sandbox")  # or Chromium refuses to start
    options.add_experimental_option("prefs", {"download.default_directory": str(downloads)})
    with webdriver.Chrome(options, webdriver.ChromeService(DRIVER)) as browser:
        yield browser


@pytest.fixture(scope="module")
def server():
    with serving("en", "second=en", "--max-request-size", 32) as server:
        yield server


@pytest.fixture
def page(browser, server):
    browser.get(server.url)
    wait(browser, lambda: find(browser, "#model").get_property("value"))
    return browser


def find(page, selector):
    return page.find_element("css selector", selector)


def texts(page, selector):
    script = "return [...document.querySelectorAll(arguments[0])].map(node => node.textContent)"
    return page.execute_script(script, selector)


def wait(page, condition):
    WebDriverWait(page, 120, 0.05).until(lambda _: condition())


def parse(page, text):
    page.execute_script("arguments[0].value = arguments[1]", find(page, "#text"), text)
    find(page, "#parse").click()
    wait(page, find(page, "#parse").is_enabled)


def assert_markup_stayed_text(page):
    assert page.execute_script("return window.ran") is None
    assert not texts(page, "body script, body img")
    assert "".join(texts(page, "svg text[y='21']")) == MARKUP.replace(" ", "")


def test_type_see_and_download(page, server, downloads):
    text = "Otters swim.\n\nThey don't fly."
    expected = command_line("parse", text=text)
    assert texts(page, "option") == ["en", "second"]
    Select(find(page, "#model")).select_by_value("second")
    find(page, "#text").clear()
    find(page, "#text").send_keys(text, Keys.CONTROL, Keys.ENTER)
    wait(page, find(page, "#download").is_displayed)

    assert find(page, "#status").text == "8 words in 2 sentences"
    assert texts(page, "svg text").count("root") == 2
    rows = [line.split("\t") for line in expected.split("\n") if line[:1].isdigit()]
    assert texts(page, "td") == [cell for row in rows for cell in (*row[:8], row[9])]
    find(page, "#show-words").click()
    assert find(page, "svg").is_displayed()
    assert not find(page, "table").is_displayed()

    find(page, "#download").click()
    wait(page, (downloads / "udlite.conllu").exists)
    assert (downloads / "udlite.conllu").read_bytes().decode() == expected

    loaded = page.execute_script("return performance.getEntriesByType('resource').map(r => r.name)")
    names = ("page.css", "page.js", "models", "view")
    assert set(loaded) == {f"{server.url}/{name}" for name in names}
    assert page.get_log("browser") == []


def test_markup_stays_text_on_the_front_page(page):
    parse(page, MARKUP)
    assert_markup_stayed_text(page)


def test_markup_stays_text_in_the_html_format(browser, tmp_path):
    path = tmp_path / "trees.html"
    path.write_bytes(command_line("parse", "--to", "html", text=MARKUP).encode())
    browser.get(path.as_uri())
    assert_markup_stayed_text(browser)


def test_a_refusal_is_shown_and_the_next_text_works(page):
    parse(page, "Otters swim. " * 3000)
    assert "larger than 32 KiB" in find(page, "#error").text
    parse(page, "Otters swim.\n\n" * 1100)
    assert not find(page, "#error").is_displayed()
    assert find(page, "#status").text == "3,300 words in 1,100 sentences; showing the first 1,000"
