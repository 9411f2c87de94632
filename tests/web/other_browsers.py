"""The page and its hint in Firefox and in WebKit: `make test-browsers`. `make test` does not run this file.

Playwright cannot drive these browsers as a system packages them, so a script works the page and reports back.
"""

import functools
import json
import os
import queue
import signal
import subprocess
from http.server import SimpleHTTPRequestHandler
from pathlib import Path

import pytest

from benchmarks.chromium import running
from blockenv import Game
from blockenv.agents import hint
from blockenv.web import export_site
from tests.web.games import state_of
from tests.web.hosting import StaticHost
from tests.web.player import READ_STATE
from tests.web.test_hint import crowded_positions

SMOKE = """<!doctype html><meta charset="utf-8">
<iframe src="./?game=fit&board=5" width="800" height="700"></iframe>
<script type="module">
  import { hint } from "./hint/index.js";

  const report = (result) => fetch("report", { method: "POST", body: JSON.stringify(result) });
  const frame = document.querySelector("iframe");
  const readState = () => new Function("document", `return (${READ_STATE})()`)(frame.contentDocument);
  async function shown(selector) {
    while (!frame.contentDocument?.querySelector(selector)?.checkVisibility())
      await new Promise((done) => setTimeout(done, 50));
    return frame.contentDocument.querySelector(selector);
  }
  try {
    await shown("body[data-screen]");
    (await shown("#hint")).click();
    const follow = await shown("#follow");
    const reason = (await shown("#reason")).textContent;
    follow.click();
    while (!readState().score) await new Promise((done) => setTimeout(done, 50));
    await new Promise((done) => setTimeout(done, 2000)); // The score counts up.
    report({ reason, state: readState(), advice: await Promise.all(POSITIONS.map((each) => hint(each))) });
  } catch (error) {
    report({ error: String(error) });
  }
</script>"""


def firefox(url, profile, port):
    """Whatever it asks of other hosts goes to the test's own server, which refuses it."""
    preferences = {"type": 1, "failover_direct": False, "allow_bypass": False}
    preferences |= {"http": "127.0.0.1", "ssl": "127.0.0.1", "http_port": port, "ssl_port": port}
    preferences = {f"network.proxy.{name}": value for name, value in preferences.items()}
    preferences |= {"network.dns.disabled": True, "network.trr.mode": 5}
    preferences |= {f"network.{name}-service.enabled": False for name in ("captive-portal", "connectivity")}
    lines = (f'user_pref("{name}", {json.dumps(value)});\n' for name, value in preferences.items())
    (profile / "user.js").write_text("".join(lines))
    return ["firefox", "--headless", "--no-remote", "--profile", profile, url]


def webkit(url, profile, port):
    program = min(Path("/usr").glob("lib*/**/webkit2gtk-*/MiniBrowser"), default=None)
    assert program, "WebKitGTK's MiniBrowser is missing. On Debian: sudo apt-get install webkit2gtk-driver"
    return ["xvfb-run", "--auto-servernum", program, url]


@pytest.mark.parametrize("command", [firefox, webkit])
def test_the_page_plays_its_hint_and_the_advice_is_pythons(site, tmp_path, command):
    positions, reports = crowded_positions("fit", 100) + crowded_positions("puzzle", 100), queue.Queue()
    values = {"READ_STATE": READ_STATE, "POSITIONS": [each.to_dict() for each in positions]}
    smoke = f"{SMOKE}<script>Object.assign(window, {json.dumps(values)})</script>"
    export_site(site | {"smoke.html": smoke.encode()}, tmp_path / "site")

    class Handler(SimpleHTTPRequestHandler):
        def do_POST(self):
            if self.path == "/report":
                reports.put(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
            self.send_error(404)

    host = StaticHost(("127.0.0.1", 0), functools.partial(Handler, directory=tmp_path / "site"))
    environment = {"PATH": os.environ["PATH"], "HOME": str(tmp_path), "NO_AT_BRIDGE": "1"}
    environment |= {f"DBUS_{bus}_BUS_ADDRESS": "disabled:" for bus in ("SESSION", "SYSTEM")}
    arguments = command(f"http://127.0.0.1:{host.server_port}/smoke.html", tmp_path, host.server_port)
    with running(host), subprocess.Popen(arguments, env=environment, start_new_session=True) as browser:
        try:
            report = reports.get(timeout=180)
        finally:
            os.killpg(browser.pid, signal.SIGTERM)

    assert "error" not in report
    game = Game("fit", 5)
    advice = hint(game)
    game.play(advice.move)
    assert advice.reason in report["reason"].lower() and report["state"] == state_of(game)
    assert report["advice"] == [each and each.to_dict() for each in hint(positions)]
