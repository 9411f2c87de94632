"""`blockenv play`: the server gives out the game's files and nothing else."""

import http.client
import os
import signal
import subprocess
import sys
from urllib.parse import urlsplit

import pytest

from blockenv.cli.app import main
from blockenv.web import SiteServer, server


def ask(url, path, method="GET", **headers):
    connection = http.client.HTTPConnection(urlsplit(url).netloc, timeout=30)
    connection.request(
        method, path, headers={name.replace("_", "-"): value for name, value in headers.items()}
    )
    with connection.getresponse() as response:
        return response.status, response.headers, response.read()


def test_every_file_of_the_site_is_served(site, url):
    assert {path: ask(url, f"/{path}")[2] for path in site} == site
    assert ask(url, "/?game=fit&board=1")[2] == site["index.html"]
    assert ask(url, "/page/main.js")[1]["Content-Type"].startswith("text/javascript")
    assert ask(url, "/index.html", "HEAD")[::2] == (200, b"")


@pytest.mark.parametrize(
    "path",
    [
        "/server.py",
        "/../server.py",
        "/%2e%2e/server.py",
        "/page/../../site.py",
        "/page/",
        "/page",
        "/pyproject.toml",
    ],
)
def test_nothing_else_is_served(url, path):
    assert ask(url, path)[0] == 404


def test_nothing_can_be_written(url):
    assert {ask(url, "/index.html", method)[0] for method in ("POST", "PUT", "DELETE")} == {501}


def test_only_this_machines_own_names_are_answered(url):
    assert url.startswith("http://127.0.0.1:")
    assert ask(url, "/", Host="localhost:9000")[0] == 200
    assert ask(url, "/", Host="elsewhere.example")[0] == 403


def test_an_unchanged_file_is_not_sent_twice(url):
    tag = ask(url, "/site.json")[1]["ETag"]
    assert ask(url, "/site.json", If_None_Match=tag)[::2] == (304, b"")
    assert ask(url, "/index.html", If_None_Match=tag)[0] == 200


def test_a_busy_port_is_an_error_if_asked_for_and_is_passed_over_if_not(url, capsys, monkeypatch):
    busy = urlsplit(url).port
    assert main(["play", "--port", str(busy), "--no-browser"]) == 2
    assert f"cannot listen on port {busy}" in capsys.readouterr().err
    monkeypatch.setattr(server, "USUAL_PORTS", [busy, 0])
    with SiteServer({}) as other:
        assert other.url != url


def test_play_prints_its_address_opens_the_browser_and_stops_on_ctrl_c():
    # `webbrowser` runs the command in BROWSER, with the address in place of %s.
    environment = os.environ | {"BROWSER": "echo opened %s"}
    command = [sys.executable, "-m", "blockenv.cli", "play", "--port", "0", "--game", "puzzle"]
    with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True) as play:
        try:
            url = play.stdout.readline().strip()
            assert play.stdout.readline().strip() == f"opened {url}"
            assert ask(url, "/weights/puzzle.safetensors")[0] == 200
            assert ask(url, "/weights/fit.safetensors")[0] == 404
            play.send_signal(signal.SIGINT)
            assert play.wait(30) == 0
        finally:
            play.kill()
