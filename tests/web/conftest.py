"""One browser and one server for all the tests; each visit has a profile of its own."""

import matplotlib
import pytest
from playwright.sync_api import expect

from benchmarks.chromium import chromium, running
from blockenv.web import SiteServer, build_site
from tests.web.games import save_of
from tests.web.player import Player

PATIENCE_MS = 30_000
expect.set_options(timeout=PATIENCE_MS)
FONTS = """<fontconfig>
  <dir>{fonts}/fonts/ttf</dir>
  <cachedir>{cache}</cachedir>
  <match><edit name="family" mode="assign" binding="strong"><string>DejaVu Sans</string></edit></match>
</fontconfig>"""


@pytest.fixture(scope="session")
def browser(tmp_path_factory):
    """The same on every machine: in English, on UTC, and with matplotlib's copy of DejaVu, a wide font."""
    fonts = tmp_path_factory.mktemp("fonts") / "fonts.conf"
    fonts.write_text(FONTS.format(fonts=matplotlib.get_data_path(), cache=fonts.parent), encoding="utf-8")
    with chromium(FONTCONFIG_FILE=str(fonts), TZ="UTC", LANGUAGE="en_US", LC_ALL="C.UTF-8") as browser:
        yield browser


@pytest.fixture(scope="session")
def site():
    return build_site()


@pytest.fixture(scope="session")
def url(site):
    with running(SiteServer(site, 0)) as server:
        yield server.url


@pytest.fixture
def visit(browser, url):
    """Open the page in a new profile, which has `game` saved. An uncaught error fails the test."""
    contexts, errors = [], []

    def open_page(query="", *, game=None, storage=None, at=url, touch=False, size=None, script="", **options):
        width, height = size or ((390, 760) if touch else (1000, 700))
        options = {"service_workers": "block", "reduced_motion": "reduce"} | options
        context = browser.new_context(viewport={"width": width, "height": height}, has_touch=touch, **options)
        context.on("weberror", lambda error: errors.append(error.error))
        contexts.append(context)
        page = context.new_page()
        if entries := (save_of(game) if game else {}) | (storage or {}):
            page.goto(at + "manifest.json")
            Player(page).store(entries)
        if script:
            context.add_init_script(script)
        return Player(page, touch).open(at + (query or (f"?game={game.rules.name}" if game else "")))

    yield open_page
    for context in contexts:
        context.close()
    assert not errors


@pytest.fixture(scope="session")
def blank_page(browser, url):
    """A page of the site's origin with no game on it, from which to import modules."""
    with browser.new_context() as context:
        page = context.new_page()
        page.goto(url + "example.html")
        yield page
