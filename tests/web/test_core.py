"""The browser's core: that the committed file is up to date, and what a browser says if it cannot run it."""

import importlib.util
import re
import zlib

import pytest
from playwright.sync_api import expect

from blockenv import Game
from blockenv.web import export_site
from blockenv.web.core.stamp import stamp_of
from blockenv.web.core.tables import sources_stamp
from blockenv.web.site import CORE
from tests.web.hosting import static_host

SOURCE = '''
import numpy as np
LIMIT, RECORD, UNUSED = 3, np.dtype([("cells", np.int64)]), 1
def called(record):
    """Old words."""
    return record.cells + LIMIT
def entry(record):
    return called(record)
def read_text(text):
    return text.split()
'''


def test_the_committed_core_was_built_from_this_source(site):
    built = re.search(rb'"stamp":"(\w+)"', zlib.decompress(site[CORE]))[1].decode()
    assert built == sources_stamp(), (
        "The browser's core is out of date. Run `make core`, and commit core.wasm."
    )


@pytest.mark.parametrize(
    ("old", "new", "matters"),
    [
        ("cells + LIMIT", "cells - LIMIT", True),
        ("= 3,", "= 4,", True),
        ("np.int64", "np.int32", True),
        ("Old words.", "New words.", False),
        ("called(record):", "called(\n  record: int,  # a comment\n) -> int:", False),
        ("text.split()", "text.splitlines()", False),
        ("]), 1", "]), 2", False),
    ],
)
def test_only_a_change_to_what_is_compiled_asks_for_a_new_core(tmp_path, old, new, matters):
    stamps = set()
    for name, source in {"before": SOURCE, "after": SOURCE.replace(old, new)}.items():
        (tmp_path / f"{name}.py").write_text(source)
        spec = importlib.util.spec_from_file_location(name, tmp_path / f"{name}.py")
        spec.loader.exec_module(module := importlib.util.module_from_spec(spec))
        stamps.add(stamp_of(module.entry, module.RECORD))
    assert old in SOURCE and len(stamps) == 1 + matters


@pytest.mark.parametrize(
    "lack",
    ["delete globalThis.WebAssembly", "WebAssembly.validate = () => false"],
    ids=["WebAssembly", "SIMD"],
)
def test_a_browser_that_cannot_run_it_says_so_and_the_game_still_plays(visit, site, tmp_path, lack):
    export_site(site | {"hint/core.js": f"{lack};\n".encode() + site["hint/core.js"]}, tmp_path)
    game = Game("fit", 5)
    with static_host(tmp_path) as host:
        player = visit("?game=fit&board=5", at=host, touch=True)
        player.press("Hint")
        expect(player.page.get_by_text("cannot run the hint").first).to_be_visible()
        player.tap_move(game, game.legal_moves()[0])
        player.sees(game)


def test_a_page_whose_policy_forbids_webassembly_is_told_what_to_allow(browser, site, tmp_path):
    page = b"""<meta http-equiv="Content-Security-Policy" content="default-src 'self'">
        <body><script type="module" src="mine.js"></script>"""
    script = b"""import { loadHint } from "./hint/index.js";
        loadHint("fit").catch((error) => document.body.append(error.message));"""
    export_site(site | {"index.html": page, "mine.js": script}, tmp_path)
    with static_host(tmp_path) as host, browser.new_page() as tab:
        tab.goto(host)
        expect(tab.locator("body")).to_contain_text("must allow 'wasm-unsafe-eval'")
