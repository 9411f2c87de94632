"""A report as one HTML page that needs no other file and runs no script."""

import base64
from collections.abc import Sequence
from importlib import resources

import jinja2

from blockenv.evaluation.charts import score_chart, survival_chart
from blockenv.evaluation.result import Result
from blockenv.evaluation.tables import benchmark_section, by_game

# With these escaped, nothing inside the JSON can end its element.
_JSON_IN_HTML = {ord(character): f"\\u{ord(character):04x}" for character in "<>&'"}


def report_page(results: Sequence[Result], report_json: str) -> str:
    """The page. It also holds the JSON report, so that it can be compared with others."""
    games = [
        {
            "section": benchmark_section(group),
            "results": group,
            "survival_chart": base64.b64encode(survival_chart(group)).decode(),
            "score_chart": base64.b64encode(score_chart(group)).decode(),
        }
        for group in by_game(results)
    ]
    source = resources.files("blockenv.evaluation").joinpath("page.html.jinja").read_text(encoding="utf-8")
    template = jinja2.Environment(autoescape=True, trim_blocks=True, lstrip_blocks=True).from_string(source)
    return template.render(games=games, report_json=report_json.translate(_JSON_IN_HTML))
