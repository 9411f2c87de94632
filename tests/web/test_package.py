"""The export as an npm package, used from a project outside the checkout. Nothing is fetched."""

import json
import subprocess
from pathlib import Path

import pytest
from playwright.sync_api import expect

from blockenv import Game, load_rules
from blockenv.agents import hint
from blockenv.web import build_site, export_site
from tests.web.hosting import static_host

ROOT = Path(__file__).parents[2]
TOOLS = ROOT / "node_modules" / ".bin"
POSITION = Game("puzzle", 7).position
ASKED = f"const position = {json.dumps(POSITION.to_dict())};\n"

IN_NODE = """
import { isMainThread, parentPort, Worker } from "node:worker_threads";
import { hint, loadHint } from "blockenv-hint";
import { readPixels } from "blockenv-hint/screenshot";

if (isMainThread) {
  const sources = ["puzzle", "node_modules/blockenv-hint/weights/puzzle.safetensors"];
  sources.push(import.meta.resolve("blockenv-hint/weights/puzzle.safetensors"));
  const answers = [await hint(position)];
  for (const weights of sources) answers.push((await loadHint(weights))(position));
  answers.push(await new Promise((done) => new Worker(new URL(import.meta.url)).on("message", done)));
  console.log(JSON.stringify([typeof readPixels, ...answers]));
} else {
  parentPort.postMessage(await hint(position));
}
"""
IN_VITE = """
import { hint } from "blockenv-hint";
import HintWorker from "blockenv-hint/worker?worker";

const worker = new HintWorker();
const answer = new Promise((onmessage) => Object.assign(worker, { onmessage }));
worker.postMessage({ id: 1, position });
document.querySelector("output").append(JSON.stringify([await hint(position), (await answer).data.advice]));
"""
IN_TYPESCRIPT = """
import { hint, loadHint, type Advice, type WorkerRequest } from "blockenv-hint";
import { readScreenshot } from "blockenv-hint/screenshot";

const advice: Advice | null = await hint(position, undefined, { goal: "points" });
const worth: number = (await loadHint("fit", { effort: "deep" })).after(position, 0).worth;
const request: WorkerRequest = { id: 1, position: await readScreenshot(new Blob()) };
// @ts-expect-error
await loadHint("fit", { goal: "fast" });
// @ts-expect-error
advice?.plan[0].column;
"""
SAME_CODE = """
import { readFileSync } from "node:fs";
import { tokenize } from "espree";

const code = (path) => JSON.stringify(tokenize(readFileSync(path, "utf8"), { ecmaVersion: 2022 }), ["value"]);
const [folder, ...paths] = process.argv.slice(1);
const differs = (path) => code(`blockenv/web/static/${path}`) !== code(`${folder}/${path}`);
console.log(paths.filter(differs).join(" "));
"""
# The browser keeps the spaces in a value that has a var(), so those beside a comma or a bracket are dropped.
CSS_RULES = r"""(text) => {
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(text);
  return [...sheet.cssRules].map(({ cssText }) =>
    cssText.replace(/\s+/g, " ").replace(/([(,]) | (\))/g, "$1$2"));
}"""


def run(*command, cwd):
    done = subprocess.run(command, cwd=cwd, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def install(package, project):
    project.mkdir()
    (project / "package.json").write_text('{"type": "module"}')
    run("npm", "install", "--offline", "--no-audit", "--cache", project / "cache", package, cwd=project)
    return project


@pytest.fixture(scope="module")
def exported(site, tmp_path_factory):
    folder = tmp_path_factory.mktemp("package") / "site"
    export_site(site, folder)
    return folder


@pytest.fixture(scope="module")
def project(exported):
    """It has the file that `npm pack` makes installed."""
    packed = run("npm", "pack", "--offline", "--cache", "cache", exported, cwd=exported.parent).strip()
    return install(exported.parent / packed, exported.parent / "project")


@pytest.mark.parametrize("source", ["its folder", "its packed file"])
def test_it_installs_and_advises_in_node_and_in_a_thread_with_no_bytes_to_pass(
    exported, project, tmp_path, source
):
    folder = install(exported, tmp_path / "project") if source == "its folder" else project
    (folder / "node.js").write_text(ASKED + IN_NODE)
    assert json.loads(run("node", "node.js", cwd=folder)) == ["function", *[hint(POSITION).to_dict()] * 5]


def test_a_vite_build_advises_on_its_page_and_in_a_worker(browser, project):
    (project / "main.js").write_text(ASKED + IN_VITE)
    (project / "index.html").write_text('<output></output><script type="module" src="main.js"></script>')
    run(TOOLS / "vite", "build", "--base", "./", cwd=project)
    assert {path.name.partition("-")[0] for path in project.glob("dist/**/*.safetensors")} == {
        "fit",
        "puzzle",
    }
    with static_host(project) as host, browser.new_page() as page:
        page.goto(host + "dist/")
        expect(page.locator("output")).not_to_be_empty()
        assert json.loads(page.locator("output").inner_text()) == [hint(POSITION).to_dict()] * 2


def test_its_declarations_accept_right_use_and_refuse_wrong(project):
    (project / "typed.ts").write_text(ASKED + IN_TYPESCRIPT)
    options = "--noEmit --strict --skipDefaultLibCheck --module nodenext --target es2022"
    run(TOOLS / "tsc", *options.split(), "typed.ts", cwd=project)


def test_the_only_game_of_an_export_is_found_by_any_name_or_by_none(tmp_path):
    name = 'My "Game" #2'
    export_site(build_site([load_rules("puzzle").to_dict() | {"name": name}]), tmp_path)
    script = f"""{ASKED} import {{ hint }} from "./hint/index.js";
        for (const game of [undefined, {{ name: {json.dumps(name)} }}, {json.dumps(name)}])
          console.log((await hint({{ ...position, game }})).action);"""
    actions = run("node", "--input-type=module", "--eval", script, cwd=tmp_path).split()
    assert actions == [str(hint(POSITION).action)] * 3


def test_an_export_leaves_a_projects_own_package_file_alone(site, tmp_path):
    (tmp_path / "package.json").write_text(mine := '{"name": "my-game"}')
    for _ in range(2):
        export_site(site, tmp_path)
    assert (tmp_path / "package.json").read_text() == mine and (tmp_path / "hint/index.js").exists()


def test_scripts_lose_their_comments_and_no_code_but_for_what_python_fills_in(site, exported):
    scripts = [path for path in site if path.endswith(".js")]
    changed = run("node", "--input-type=module", "--eval", SAME_CODE, exported, *scripts, cwd=ROOT)
    assert changed.split() == ["hint/games.js"]
    commented = [path for path in scripts if b"/**" in site[path]]
    assert commented == [path for path in scripts if b"/* @vite-ignore */" in site[path]] != []


def test_minified_styles_mean_the_same_to_the_browser(site, blank_page):
    for path in (path for path in site if path.endswith(".css")):
        source = (ROOT / "blockenv/web/static" / path).read_text(encoding="utf-8")
        minified, original = (blank_page.evaluate(CSS_RULES, text) for text in (site[path].decode(), source))
        assert minified == original != []
