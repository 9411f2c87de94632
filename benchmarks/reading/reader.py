"""The screenshot reader, called in a browser."""

import base64
from typing import Any

from playwright.sync_api import Page

_READ = """async ([file, options]) => {
  const { readScreenshot } = await import("./screenshot/index.js");
  const blob = await (await fetch(`data:;base64,${file}`)).blob();
  const start = performance.now();
  const reading = await readScreenshot(blob, options).catch((error) => ({ error: String(error) }));
  return { ...reading, seconds: (performance.now() - start) / 1000 };
}"""


def read(page: Page, file: bytes, **options: Any) -> dict[str, Any]:
    """What a page of the site reads in a picture's file, or its `error`, and the `seconds` that it took."""
    reading: dict[str, Any] = page.evaluate(_READ, [base64.b64encode(file).decode(), options])
    return reading
