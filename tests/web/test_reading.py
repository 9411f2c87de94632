"""JavaScript reads a position as Python does. `tests/blockenv/test_position_json.py` runs the same cases."""

import json

import pytest

from tests.blockenv.test_position_json import CASES, expected, given_by, rules_of

READ = """async (text) => {
  const files = ["position", "reading", "rules"].map((name) => import(`./engine/${name}.js`));
  const { Position, readKeys, readPosition, Rules } = Object.assign({}, ...(await Promise.all(files)));
  const { core } = await Rules.load(JSON.parse(text)[0][0]);
  return JSON.parse(text).map(([game, data]) => {
    const rules = new Rules(game, core);
    try {
      const { goal = null } = readKeys(data), { skipped } = readPosition(rules, data);
      return { ...Position.fromJSON(rules, data).toJSON(), goal, skipped };
    } catch (error) {
      return `${error.name}: ${error.message}`;
    }
  });
}"""


@pytest.fixture(scope="module")
def answers(blank_page):
    asked = json.dumps([[rules_of(case), given_by(case)] for case in CASES.values()])
    return dict(zip(CASES, blank_page.evaluate(READ, asked), strict=True))


@pytest.mark.parametrize("name", CASES)
def test_a_position_is_read_one_way_or_refused_with_the_cause(answers, name):
    if "error" in CASES[name]:
        assert answers[name].startswith("RangeError") and CASES[name]["error"] in answers[name]
    else:
        assert answers[name] == expected(CASES[name])
