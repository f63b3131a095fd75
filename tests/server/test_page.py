"""The front page and the html format, in headless Chromium."""

import os
import shutil
from contextlib import contextmanager
from xml.etree import ElementTree

import pytest
from samples import TWO_SENTENCES, conllu
from selenium import webdriver
from selenium.webdriver import Keys
from selenium.webdriver.support.ui import Select, WebDriverWait
from serving import command_line, serving

from udlite.catalog import read_card

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
DRIVER = shutil.which("chromedriver")
FLAGS = (
    "--headless --window-size=1200,900 --disable-features=BackForwardCache "
    "--disable-gpu --disable-quic --no-first-run --disable-background-networking "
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
    with serving("en", "<b>second=en", "fr", "--max-request-size", 32) as server:
        yield server


@pytest.fixture
def page(browser, server):
    browser.get("about:blank")  # or the page would be reloaded, with its last text
    browser.get_log("browser")  # which empties it
    browser.get(server.url)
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
    wait_for_answer(page)


def wait_for_answer(page):
    wait(page, lambda: find(page, "#sentences").get_attribute("aria-busy") == "false")


@contextmanager
def emulating(page, command, settings, undone):
    page.execute_cdp_cmd(command, settings)
    try:
        yield
    finally:
        page.execute_cdp_cmd(command, undone)


def screen(page, width):
    def metrics(width):
        return {"width": width, "height": 0, "deviceScaleFactor": 0, "mobile": False}

    return emulating(page, "Emulation.setDeviceMetricsOverride", metrics(width), metrics(0))


def media(page, **settings):
    return emulating(page, "Emulation.setEmulatedMedia", settings, {"media": "", "features": []})


def overflows(page, selector):
    node = find(page, selector)
    return node.get_property("scrollWidth") > node.get_property("clientWidth")


def assert_markup_stayed_text(page):
    assert page.execute_script("return window.ran") is None
    assert not texts(page, "body script, body img")
    assert "".join(texts(page, "svg text[y='21']")) == MARKUP.replace(" ", "")


def test_type_see_and_download(page, server, downloads):
    text = "Otters swim.\n\nThey don't fly."
    expected = command_line("parse", text=text)
    page.switch_to.active_element.send_keys(text, Keys.CONTROL, Keys.ENTER)  # over the sample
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
    names = ("page.css", "page.js", "view")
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


def test_a_change_of_language_parses_again_and_survives_back(page):
    assert texts(page, "option") == ["English", "English (<b>second)", "French"]
    parse(page, "Je vais au marché.")
    assert not texts(page, ".udlite-token")
    Select(find(page, "#model")).select_by_visible_text("French")
    for _ in "before", "after":
        wait_for_answer(page)
        assert find(page, "#model").get_property("value") == "fr"
        assert find(page, "#text").get_property("value") == "Je vais au marché."
        assert texts(page, ".udlite-token") == ["au"]
        find(page, "footer a").click()
        wait(page, lambda: page.current_url.endswith("/models"))
        page.back()


def test_the_licence_is_that_of_the_model_in_use(page):
    for model in "fr", "en":
        Select(find(page, "#model")).select_by_value(model)
        wait_for_answer(page)
        assert find(page, "#licence").text == f"Model licence: {read_card(model)['licence']}."
    parse(page, TWO_SENTENCES)
    assert find(page, "#licence").text == ""


def test_work_shows_and_only_the_latest_answer_counts(page):
    page.execute_script(
        "const real = fetch; window.held = [];"
        "window.fetch = (...all) => new Promise(go => held.push(go)).then(() => real(...all))"
    )
    find(page, "#parse").click()
    find(page, "#text").send_keys(" Go.", Keys.CONTROL, Keys.ENTER)
    page.execute_script("held[0]()")
    assert find(page, "progress").is_displayed()
    assert find(page, "#status").text == "Parsing…"
    page.execute_script("held[1]()")
    wait_for_answer(page)
    assert "Go." in find(page, "#sentences").text
    assert not find(page, "progress").is_displayed()
    assert not find(page, "#error").is_displayed()


def test_pasted_conllu_is_drawn_as_given(page):
    parse(page, TWO_SENTENCES.strip())
    assert find(page, "#status").text == "9 words in 2 sentences, as given"
    assert texts(page, ".udlite-token") == texts(page, ".contraction td:nth-child(2)")
    assert texts(page, ".udlite-token") == ["don't", "au"]
    assert "4:nsubj" in texts(page, "td")
    parse(page, conllu("1 Santa~Fe\n2 sleeps").replace("~", " "))
    assert {"Santa Fe", "root"} <= set(texts(page, "svg text"))
    parse(page, TWO_SENTENCES.replace("\t4\taux", "\t9\taux"))
    assert "line 6: HEAD '9'" in find(page, "#error").text


def test_any_tree_can_be_saved(page, downloads):
    parse(page, TWO_SENTENCES.replace("lit", "<l&t>"))
    find(page, "figure:last-child a").click()
    wait(page, (path := downloads / "tree-2.svg").exists)
    saved = [text.text for text in ElementTree.parse(path).iterfind(".//{*}text")]
    assert saved == texts(page, "figure:last-child svg text")
    assert "<l&t>" in saved
    assert " style=" not in path.read_text("utf-8")
    assert page.get_log("browser") == []


def test_a_long_tree_fits_the_window_and_the_paper(page):
    feats = "|".join(f"Feature{number}=Value" for number in range(12))
    parse(page, conllu("\n".join(f"{n + 1} word w X _ {feats} {n} dep" for n in range(60))))
    assert not overflows(page, "figure div")
    find(page, "#fit").click()
    assert overflows(page, "figure div")
    with screen(page, 700), media(page, media="print"):
        assert not any(overflows(page, part) for part in ("html", "figure div", ".words"))
        assert not find(page, "form").is_displayed()


def test_features_by_keyboard(page):
    parse(page, TWO_SENTENCES)
    find(page, "figure a").send_keys(Keys.TAB)
    assert find(page, ".features").text == "Otters: Number=Plur"
    webdriver.ActionChains(page).send_keys(Keys.RIGHT).perform()
    assert find(page, ".features").text == "do: Mood=Ind, Tense=Pres"
    webdriver.ActionChains(page).send_keys(Keys.TAB).perform()
    assert page.switch_to.active_element == find(page, "figure:last-child a")


def test_features_on_a_phone(page):
    with screen(page, 360):
        page.refresh()
        parse(page, TWO_SENTENCES)
        assert not find(page, "#fit").is_selected()
        find(page, "svg > g:nth-child(2) > text").click()
        assert find(page, ".features").text == "do: Mood=Ind, Tense=Pres"
        assert not any(overflows(page, part) for part in ("html", ".features"))


# Each label's colour as it is painted, and the colour behind it.
PAINT = """
const canvas = document.createElement("canvas").getContext("2d", {willReadFrequently: true});
function paint(colour, opacity) {
  Object.assign(canvas, {fillStyle: colour, globalAlpha: opacity}).fillRect(0, 0, 1, 1);
  return [...canvas.getImageData(0, 0, 1, 1).data.slice(0, 3)];
}
return [...document.querySelectorAll("svg text, figcaption small")].map(label => {
  const [own, parent] = [label, label.parentNode].map(node => getComputedStyle(node));
  const patch = label.parentNode.querySelector("rect");
  let ground = paint(getComputedStyle(label.closest("figure")).backgroundColor, 1);
  if (patch) ground = paint(getComputedStyle(patch).fill, getComputedStyle(patch).fillOpacity);
  return [ground, paint(own.color, own.opacity * parent.opacity)];
});
"""


def luminance(colour):
    """As the Web Content Accessibility Guidelines define it."""
    red, green, blue = (
        c / 255 / 12.92 if c <= 10 else ((c / 255 + 0.055) / 1.055) ** 2.4 for c in colour
    )
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_labels_have_enough_contrast(page, scheme):
    parse(page, TWO_SENTENCES.replace("advmod\t_\t_", "conj\t_\tMatch=A"))
    with media(page, features=[{"name": "prefers-color-scheme", "value": scheme}]):
        pairs = [sorted(map(luminance, pair)) for pair in page.execute_script(PAINT)]
    assert len(pairs) > 35
    assert min((light + 0.05) / (dark + 0.05) for dark, light in pairs) >= 4.5
