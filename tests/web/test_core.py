"""The browser's core: that the committed file is up to date, and what a browser says if it cannot run it."""

import json
import re
from importlib import resources

import pytest
from playwright.sync_api import expect

from blockenv.web import export_site
from blockenv.web.core.entries import tables
from tests.web.hosting import static_host


def test_the_committed_core_was_built_from_this_source():
    core = (resources.files("blockenv.web.core") / "core.wasm").read_bytes()
    assert json.dumps(tables(), separators=(",", ":")).encode() in core, (
        "The core is out of date. Run `make core`, and commit core.wasm."
    )


@pytest.mark.parametrize(
    "lack",
    ["delete globalThis.WebAssembly", "WebAssembly.validate = () => false"],
    ids=["WebAssembly", "SIMD"],
)
def test_a_browser_that_cannot_run_it_is_told_so(browser, site, tmp_path, lack):
    export_site(site | {"engine/core.js": f"{lack};\n".encode() + site["engine/core.js"]}, tmp_path)
    with static_host(tmp_path) as host, browser.new_page() as tab:
        tab.goto(host)
        expect(tab.get_by_text(re.compile("browser.* cannot")).first).to_be_visible()


def test_a_page_whose_policy_forbids_webassembly_is_told_what_to_allow(browser, site, tmp_path):
    page = b"""<meta http-equiv="Content-Security-Policy" content="default-src 'self'">
        <body><script type="module" src="mine.js"></script>"""
    script = b"""import { loadHint } from "./hint/index.js";
        loadHint("fit").catch((error) => document.body.append(error.message));"""
    export_site(site | {"index.html": page, "mine.js": script}, tmp_path)
    with static_host(tmp_path) as host, browser.new_page() as tab:
        tab.goto(host)
        expect(tab.locator("body")).to_contain_text("must allow 'wasm-unsafe-eval'")
