"""A checkpoint of release 0.1.0 gives the browser the advice that it gave then."""

import json

from tests.released.behaviour import SAMPLES, gist

ADVISE = """async ([weights, positions]) => {
  const { loadHint } = await import("./hint/index.js");
  const hint = await loadHint(new Uint8Array(weights));
  return JSON.stringify(positions.map((position) => hint(position)));
}"""


def test_a_released_checkpoint_gives_the_same_advice(blank_page):
    answers = json.loads((SAMPLES / "answers.json").read_text()).values()
    positions = [answer["position"] for answer in answers]
    advice = blank_page.evaluate(ADVISE, [list((SAMPLES / "fit.safetensors").read_bytes()), positions])
    assert [gist(each) for each in json.loads(advice)] == [answer["hint"] for answer in answers]
