"""The screenshot reader, in a real browser, on pictures drawn here and on the page's own."""

import base64

import pytest

from benchmarks.reading.scenes import random_scene, saved
from benchmarks.reading.themes import STYLES

READ = """async ([file, options]) => {
  const { readScreenshot } = await import("./screenshot/index.js");
  const blob = new Blob([Uint8Array.from(atob(file), (letter) => letter.charCodeAt(0))]);
  return readScreenshot(blob, options).catch((error) => `${error.name}: ${error.message}`);
}"""


@pytest.fixture
def read(blank_page):
    return lambda file, **options: blank_page.evaluate(READ, [base64.b64encode(file).decode(), options])


@pytest.mark.parametrize(("seed", "style"), list(enumerate(STYLES)))
def test_each_style_of_tile_is_read_from_a_small_jpeg(read, seed, style):
    scene = random_scene(seed, style)
    reading = read(saved(scene.picture, 0.7, quality=60))
    assert (reading["board"], reading["tray"]) == (scene.board, scene.tray)
