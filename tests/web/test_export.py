"""`blockenv export-web`: what it writes, and what it leaves alone."""

import json
import subprocess
import zlib
from dataclasses import replace
from importlib import resources
from pathlib import Path

import pytest

from blockenv import load_rules
from blockenv.agents.checkpoint import shipped_checkpoint
from blockenv.cli.app import main
from blockenv.web import build_site, export_site

FIT = str(resources.files("blockenv.checkpoints") / "fit.safetensors")
CHANGED_SCRIPTS = """import { readFileSync } from "node:fs";
import { tokenize } from "espree";
const tokens = (source) => String(tokenize(source, { ecmaVersion: "latest" }).map(({ value }) => value));
for (const [path, before, after] of JSON.parse(readFileSync(0))) {
  if (tokens(before) !== tokens(after)) console.log(path);
}"""


def contents(folder):
    return {
        path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()
    }


def test_the_site_holds_the_packages_own_rules_and_weights(site, tmp_path):
    assert main(["export-web", str(tmp_path)]) == 0
    assert contents(tmp_path) == site
    catalog = json.loads(site["site.json"])
    assert [game["id"] for game in catalog["games"]] == ["fit", "puzzle"]
    assert [game["id"] for game in catalog["setup_games"]] == ["combo", "wood", "tenten"]
    for game in catalog["games"] + catalog["setup_games"]:
        assert game["rules"] == load_rules(game["id"]).to_dict()
        weights = replace(shipped_checkpoint(game["id"]), critic=None, training={}).to_bytes()
        assert zlib.decompress(site[game["weights"]]) == weights[::2] + weights[1::2]
        assert site.get(f"weights/{game['id']}.safetensors") == (
            weights if game in catalog["games"] else None
        )


def test_minifying_changes_no_token_of_a_script(site):
    static = resources.files("blockenv.web") / "static"
    scripts = [
        (path, (static / path).read_text(), site[path].decode())
        for path in site
        if path.endswith(".js") and not path.startswith("weights/")
    ]
    changed = subprocess.check_output(
        ["node", "--input-type=module", "--eval", CHANGED_SCRIPTS],
        input=json.dumps(scripts),
        cwd=Path(__file__).parent,
        text=True,
    )
    assert sorted(changed.split()) == ["engine/core.js", "hint/games.js"]  # The export fills these in.
    commented = [path for path, _, after in scripts if "/**" in after]
    assert commented == ["engine/files.js"]  # Bundlers need one of its comments.


def test_exporting_again_replaces_the_earlier_export_and_nothing_else(site, tmp_path):
    (tmp_path / "CNAME").write_text("mine")
    export_site(site, tmp_path)
    export_site(smaller := build_site(["puzzle"]), tmp_path)
    assert contents(tmp_path) == smaller | {"CNAME": b"mine"}


def test_somebody_elses_page_is_not_overwritten(tmp_path, capsys):
    (tmp_path / "index.html").write_text("mine")
    assert main(["export-web", str(tmp_path)]) == 2
    assert "index.html exists and is not from an earlier export" in capsys.readouterr().err
    assert main(["export-web", str(tmp_path / "index.html")]) == 2
    assert contents(tmp_path) == {"index.html": b"mine"}


def test_an_edited_catalog_cannot_make_an_export_delete_outside_its_folder(site, tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    (tmp_path / "site").mkdir()
    (tmp_path / "site" / "site.json").write_text('{"made_by": "blockenv", "files": ["../notes.txt"]}')
    export_site(site, tmp_path / "site")
    assert (tmp_path / "notes.txt").exists()


@pytest.mark.parametrize("agent", [FIT, f"hint:{FIT}"], ids=["PATH", "hint:PATH"])
def test_a_checkpoint_brings_its_own_game(agent):
    catalog = json.loads(build_site(agents=[agent])["site.json"])
    assert [game["id"] for game in catalog["games"] + catalog["setup_games"]] == ["fit"]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--game", "puzzle", "--agent", FIT], "is for other rules (fit): those given differ in size"),
        (["--agent", FIT, "--agent", FIT], "two agents are for fit"),
        (["--agent", "classic"], "an export runs only the hint"),
        (["--agent", "missing.safetensors"], "no checkpoint at missing.safetensors"),
        (["--game", "chess"], "chess"),
    ],
)
def test_a_bad_game_or_agent_is_refused_before_anything_is_written(tmp_path, capsys, options, cause):
    assert main(["export-web", str(tmp_path / "site"), *options]) == 2
    assert cause in capsys.readouterr().err
    assert not (tmp_path / "site").exists()
