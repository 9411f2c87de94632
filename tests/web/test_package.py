"""The export as an npm package, used from a project outside the checkout. Nothing is fetched.

`make test-bundlers` runs these tests with other versions of the tools, from the folder that TOOLS names.
"""

import json
import os
import re
import shutil
import socket
import subprocess
from pathlib import Path

import pytest
from playwright.sync_api import expect

from blockenv import Game, load_rules
from blockenv.agents import hint
from blockenv.web import build_site, export_site
from tests.web.hosting import static_host

ROOT = Path(__file__).parents[2]
TOOLS = Path(os.environ.get("TOOLS", ROOT)).absolute() / "node_modules" / ".bin"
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
IN_PAGE = """
import { hint } from "blockenv-hint";
import { readPixels } from "blockenv-hint/screenshot";

const answers = workers.map((worker) => {
  worker.postMessage({ position });
  return new Promise((onmessage, onerror) => Object.assign(worker, { onmessage, onerror }));
});
Promise.all([typeof readPixels, hint(position), ...answers.map(async (each) => (await each).data.advice)])
  .then(JSON.stringify, (error) => `${error} ${error.message}`)
  .then((text) => document.querySelector("output").append(text));
"""
IN_OWN_WORKER = """
import { hint } from "blockenv-hint";
onmessage = async ({ data }) => postMessage({ advice: await hint(data.position).catch(String) });
"""
# How each bundler starts the package's worker, and one of the project's own.
WORKERS = {
    "vite": """import HintWorker from "blockenv-hint/worker?worker";
        const workers = [
        new HintWorker(),
        new Worker(new URL("./own.js", import.meta.url), { type: "module" })];""",
    "webpack": """const workers = [
        new Worker(new URL("blockenv-hint/worker", import.meta.url)),
        new Worker(new URL("./own.js", import.meta.url))];""",
    "esbuild": """const workers = [new Worker("dist/worker.js"), new Worker("dist/own.js")];""",
}
# The settings turn off only the minifier, which would take most of this file's time.
WEBPACK = """const settings = { entry: "./main.js", mode: "production", optimization: { minimize: false } };
require(process.argv[1])(settings, (error, stats) => {
  if (error || stats.hasErrors()) throw error ?? new Error(stats.toString());
});"""
BUILDS = {
    "vite": [TOOLS / "vite", "build", "--base", "./"],
    "webpack": ["node", "--eval", WEBPACK, TOOLS.parent / "webpack"],
    "esbuild": [
        TOOLS / "esbuild",
        *["main.js", "own.js", "worker=blockenv-hint/worker", "--bundle", "--minify", "--outdir=dist"],
    ],
}
IN_VITEST = """
import { pathToFileURL } from "node:url";
import { hint, loadHint } from "blockenv-hint";

test("the hint", async () => {
  expect(navigator.userAgent).toContain("jsdom");
  expect(await hint(position)).toEqual(advice);
  const file = pathToFileURL("node_modules/blockenv-hint/weights/puzzle.safetensors");
  expect((await loadHint(file))(position)).toEqual(advice);
});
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
def projects(exported):
    """One has the folder installed, which npm links to. The other has the file that `npm pack` makes."""
    packed = run("npm", "pack", "--offline", "--cache", "cache", exported, cwd=exported.parent).strip()
    sources = {"folder": exported, "tarball": exported.parent / packed}
    return {name: install(source, exported.parent / name) for name, source in sources.items()}


@pytest.fixture(params=["folder", "tarball"])
def project(projects, request):
    return projects[request.param]


def write_page(project, bundler):
    script = 'type="module" src="main.js"' if bundler == "vite" else 'src="dist/main.js"'
    (project / "index.html").write_text(f"<output></output><script {script}></script>")
    (project / "main.js").write_text(ASKED + WORKERS[bundler] + IN_PAGE)
    (project / "own.js").write_text(IN_OWN_WORKER)


def assert_page_advises(browser, address):
    with browser.new_page() as page:
        page.goto(address)
        expect(page.locator("output")).not_to_be_empty()
        text = page.locator("output").inner_text()
    assert text.startswith('["'), text
    assert json.loads(text) == ["function", *[hint(POSITION).to_dict()] * 3]


def test_it_advises_in_node_and_in_a_thread_with_no_bytes_to_pass(project):
    (project / "node.js").write_text(ASKED + IN_NODE)
    assert json.loads(run("node", "node.js", cwd=project)) == ["function", *[hint(POSITION).to_dict()] * 5]


@pytest.mark.parametrize("bundler", BUILDS)
def test_a_build_advises_on_its_page_and_in_workers_and_names_no_local_path(browser, project, bundler):
    shutil.rmtree(project / "dist", ignore_errors=True)
    write_page(project, bundler)
    run(*BUILDS[bundler], cwd=project)
    built = [path for path in project.glob("dist/**/*") if path.is_file()]
    assert [path.name for path in built if os.fsencode(project.parent) in path.read_bytes()] == []
    with static_host(project) as host:
        assert_page_advises(browser, host + ("dist/" if bundler == "vite" else ""))


def test_vites_development_server_advises_on_its_page_and_in_workers(browser, project):
    write_page(project, "vite")
    with socket.create_server(("127.0.0.1", 0)) as free:
        command = [TOOLS / "vite", "dev", "--host", "127.0.0.1", "--port", str(free.getsockname()[1])]
    environment = os.environ | {"NO_COLOR": "1"}
    with subprocess.Popen(command, cwd=project, env=environment, stdout=subprocess.PIPE, text=True) as vite:
        try:
            address = next(found[0] for line in vite.stdout if (found := re.search(r"http://\S+", line)))
            assert_page_advises(browser, address)
        finally:
            vite.terminate()


def test_it_advises_in_vitest_with_jsdom(project):
    advice = f"const advice = {json.dumps(hint(POSITION).to_dict())};"
    (project / "hint.test.js").write_text(ASKED + advice + IN_VITEST)
    run(TOOLS / "vitest", "run", "--globals", "--environment", "jsdom", cwd=project)


def test_its_declarations_accept_right_use_and_refuse_wrong(projects):
    project = projects["tarball"]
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


def test_a_game_that_was_not_exported_is_refused_by_name(blank_page):
    ask = 'async (position) => (await import("./hint/index.js")).hint(position).catch(String)'
    answer = blank_page.evaluate(ask, Game("boxes", 1).position.to_dict())
    assert answer.startswith("RangeError: this export has no game boxes")


def test_a_plain_page_loads_one_games_weights_when_asked_and_again_after_a_failure(browser, exported):
    with static_host(exported) as host, browser.new_page() as page:
        requests = []
        page.on("request", lambda request: "/weights/" in request.url and requests.append(request.url))
        page.route("**/weights/*", lambda route: route.abort(), times=1)
        page.goto(host + "example.html")
        assert requests == []
        ask = 'async (position) => (await import("./hint/index.js")).hint(position).catch(() => "failed")'
        answers = [page.evaluate(ask, POSITION.to_dict()) for _ in range(2)]
        assert answers == ["failed", hint(POSITION).to_dict()]
        assert all("puzzle" in request for request in requests)


def test_an_export_leaves_a_projects_own_package_file_alone(site, tmp_path):
    (tmp_path / "package.json").write_text(mine := '{"name": "my-game"}')
    for _ in range(2):
        export_site(site, tmp_path)
    assert (tmp_path / "package.json").read_text() == mine and (tmp_path / "hint/index.js").exists()


def test_minified_styles_mean_the_same_to_the_browser(site, blank_page):
    for path in (path for path in site if path.endswith(".css")):
        source = (ROOT / "blockenv/web/static" / path).read_text(encoding="utf-8")
        minified, original = (blank_page.evaluate(CSS_RULES, text) for text in (site[path].decode(), source))
        assert minified == original != []
