import base64
import csv
import dataclasses
import json
import re
import shutil
import subprocess
from html.parser import HTMLParser
from xml.etree import ElementTree

import pytest
from hypothesis import given, settings
from markdown_it import MarkdownIt

from blockenv import __version__, load_rules
from blockenv.evaluation import evaluate, measure_survival, read_report, write_report
from blockenv.evaluation.figures import survival_curve
from blockenv.evaluation.reports import LARGEST_REPORT, report_json, survival_json
from blockenv.evaluation.results import GameResult
from blockenv.evaluation.tables import terminal_sections
from tests.command_line import SAMPLES
from tests.evaluation.hostile_json import damaged

SAMPLE = json.loads((SAMPLES / "report-1.json").read_text())
MARKUP = "</script><script>alert(1)</script><img src=x onerror=alert(1)>\"'{{7*7}}$\\frac{$ <!--"


@pytest.fixture(scope="module")
def results():
    return [evaluate(agent, "puzzle", "1-8", jobs=1) for agent in ("classic", "greedy")]


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.texts = [], []
        self.feed(path.read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, text):
        self.texts.append(text.strip())

    def named(self, name):
        return [attributes for tag, attributes in self.tags if tag == name]


def test_json_has_the_figures_the_games_and_what_makes_them_citable(results):
    report = json.loads(report_json(results))
    first = report["results"][0]
    assert first["games"][0] == {"board_number": 1, "score": 495, "moves": 74, "end": "dead"}
    assert [first[key] for key in ("game", "agent", "par", "max_moves")] == ["puzzle", "classic", 600, 1000]
    assert (first["version"], first["rules_hash"]) == (__version__, load_rules("puzzle").fingerprint)
    assert first["moves"] == sum(game["moves"] for game in first["games"]) and first["deaths"] == 8
    assert report["comparisons"][0]["difference"]["value"] == results[0].mean - results[1].mean


def test_a_report_of_format_1_still_reads(results):
    stored = [
        dataclasses.replace(each, version=__version__) for each in read_report(SAMPLES / "report-1.json")
    ]
    assert stored == [dataclasses.replace(each, last_pieces={}, piece_weights={}) for each in results]


def test_a_survival_report_keeps_every_key_of_format_1():
    (stored,) = json.loads((SAMPLES / "survival-1.json").read_text())["survival"]
    (now,) = json.loads(survival_json([measure_survival("classic", "puzzle", 2000, jobs=1)]))["survival"]
    assert stored.keys() <= now.keys()
    assert all(now[key] == stored[key] for key in ("moves", "deaths", "points", "last_board", "rules_hash"))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_report_saved_again_by_an_editor_or_a_shell_reads_the_same(results, tmp_path, encoding):
    path = tmp_path / "report.json"
    path.write_text(json.dumps(json.loads(report_json(results)), indent=2), encoding, newline="\r\n")
    assert read_report(path) == results


def test_the_page_stands_alone_with_tables_charts_and_boards_and_reads_back(results, tmp_path):
    write_report(results, tmp_path / "report.HTML")
    page = Page(tmp_path / "report.HTML")
    assert {"classic", f"{results[0].mean:,.1f}", "92/200"} <= set(page.texts)
    assert [image["src"][:5] for image in page.named("img")] == ["data:"] * 2 and not page.named("link")
    worst = [each for result in results for each in result.worst]
    cells = sum("".join([*each.board, *filter(None, each.tray)]).count("#") for each in worst)
    cells += sum(len(piece.cells) for piece in load_rules("puzzle").pieces)
    assert len(worst) == 12 and sum("class" not in rect for rect in page.named("rect")) == cells
    assert read_report(tmp_path / "report.HTML") == results


def test_names_are_only_text_in_the_page_and_its_charts(results, tmp_path):
    named = [dataclasses.replace(results[0], game=MARKUP, agent=name) for name in (MARKUP, "<b>$x$\0")]
    write_report(named, tmp_path / "report.html")
    page = Page(tmp_path / "report.html")
    assert page.named("script") == [{"type": "application/json", "id": "report"}]
    assert len(page.named("img")) == 2 and not page.named("b") and MARKUP in page.texts
    for image in page.named("img"):
        assert "<b>$x$?" in ElementTree.fromstring(base64.b64decode(image["src"].split(",")[1])).itertext()
    assert read_report(tmp_path / "report.html") == named


LABELS = ["[1] a_b|c & 50% $x$ #{~^} --", "_\\input{x}<b>*λ=0.9*</b>"]


@pytest.fixture(scope="module")
def labelled(results):
    """Two methods of two runs each, in two games."""
    return [
        dataclasses.replace(run, label=label, rules_hash=game, game=f"{game}_1")
        for game in ("a", "b")
        for label in LABELS
        for run in results
    ]


def test_labels_are_only_text_in_markdown(labelled, tmp_path):
    write_report(labelled, tmp_path / "table.md")
    (tmp_path / "shown.html").write_text(
        MarkdownIt().enable("table").render((tmp_path / "table.md").read_text("utf-8")), "utf-8"
    )
    page = Page(tmp_path / "shown.html")
    assert [page.texts.count(label) for label in LABELS] == [5, 5] and len(page.named("table")) == 4


def test_labels_are_only_text_in_latex(labelled, tmp_path):
    write_report(labelled, tmp_path / "table.tex")
    text = (tmp_path / "table.tex").read_text("utf-8")
    assert r"{[}1{]} a\_b\textbar{}c \& 50\% \$x\$ \#\{\textasciitilde{}\textasciicircum{}\} -{}- & 2" in text
    assert r"\input" not in text and r"$\lambda$=0.9" in text and text.isascii()


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="TeX is not installed")
def test_the_latex_table_compiles_with_no_package(labelled, tmp_path):
    write_report(labelled, tmp_path / "table.tex")
    paper = r"\documentclass{article}\begin{document}\begin{table}\input{table}\end{table}\end{document}"
    (tmp_path / "paper.tex").write_text(paper)
    done = subprocess.run(
        ["pdflatex", "-halt-on-error", "paper"], cwd=tmp_path, capture_output=True, input=b""
    )
    assert done.returncode == 0, done.stdout


def test_the_figure_has_the_labels_as_text_in_its_legend(labelled, tmp_path):
    write_report(labelled, tmp_path / "figure.svg")
    legend = ElementTree.parse(tmp_path / "figure.svg").find(".//*[@id='legend_1']")
    assert [text for text in legend.itertext() if text.strip()] == LABELS


@pytest.mark.parametrize(("name", "mark"), [("figure.pdf", b"/FontFile2"), ("figure.png", b"\x89PNG")])
def test_the_figure_is_also_a_picture_or_a_pdf_with_real_fonts(results, tmp_path, name, mark):
    write_report(results, tmp_path / name)
    assert mark in (tmp_path / name).read_bytes()


def test_csv_has_a_row_for_each_game(results, tmp_path):
    write_report(results, tmp_path / "report.csv")
    rows = list(csv.DictReader((tmp_path / "report.csv").read_text().splitlines()))
    assert [(row["agent"], int(row["score"])) for row in rows] == [
        (result.agent, score) for result in results for score in result.scores
    ]


@pytest.mark.parametrize(
    "name", ["=1+1", "+1", "-1", "@SUM(1)", " =1", "\t=1", "a;=1", 'a,"\r\n=1', "\uff1d1"]
)
def test_no_name_starts_a_formula_in_a_spreadsheet(results, tmp_path, name):
    write_report([dataclasses.replace(results[0], agent=name, game=name)], tmp_path / "report.csv")
    lines = (tmp_path / "report.csv").read_text(encoding="utf-8").splitlines()
    cells = [cell for mark in ",;\t" for row in csv.reader(lines, delimiter=mark) for cell in row]
    assert len(lines) == 9 and not any(re.match(r"\s*[=+\-@\uff1d]", cell) for cell in cells)


def test_a_capped_game_leaves_the_survival_curve_without_lowering_it(results):
    ends = [(10, "dead"), (20, "illegal"), (30, "dead"), (40, "cap")]
    games = tuple(GameResult(number, 0, *end) for number, end in enumerate(ends, 1))
    moves, alive = survival_curve(dataclasses.replace(results[0], games=games))
    assert moves == [0, 10, 20, 30, 40] and alive == pytest.approx([1, 0.75, 0.75, 0.375, 0.375])


@pytest.mark.parametrize("name", ["report.txt", "absent/report.json"])
def test_a_report_is_not_written_where_it_cannot_be(results, tmp_path, name):
    with pytest.raises(ValueError, match="cannot write"):
        write_report(results, tmp_path / name)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("game,agent\n", "no JSON or HTML report"),
        (json.dumps(SAMPLE)[:300], "not valid JSON"),
        (json.dumps(SAMPLE | {"format": 2}), "format 2.*upgrade blockenv"),
        (json.dumps(SAMPLE).replace('"dead"', '"won"'), r"'won' - at `\$.results\[0\].games\[0\].end`"),
        (json.dumps(SAMPLE).replace('"board_number": 2,', '"board_number": 1,'), "two games on one board"),
        (json.dumps(SAMPLE).replace('"score": 495', '"score": -1'), ">= 0 - at .*score"),
        ((SAMPLES / "survival-1.json").read_text(), "measures survival"),
        ((SAMPLES / "record-1.json").read_text(), "missing required field `results`"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_report_names_its_file_and_the_cause(tmp_path, text, cause):
    (tmp_path / "bad.json").write_text(text)
    with pytest.raises(ValueError, match=f"bad.json: .*{cause}"):
        read_report(tmp_path / "bad.json")


def test_a_report_over_the_limit_is_refused(tmp_path):
    with (tmp_path / "huge.json").open("wb") as file:
        file.truncate(LARGEST_REPORT + 1)
    with pytest.raises(ValueError, match="over the limit of 64 MB"):
        read_report(tmp_path / "huge.json")


@pytest.mark.parametrize("value", ["[]", "1.5"])
def test_a_report_of_millions_of_tiny_values_is_refused_before_it_is_parsed(tmp_path, value):
    (tmp_path / "bomb.json").write_text('{"format": 1, "results": [' + f"{value}," * 6_000_000 + "0]}")
    with pytest.raises(ValueError, match="more values than any report"):
        read_report(tmp_path / "bomb.json")


@settings(max_examples=120)
@given(report=damaged(SAMPLE))
def test_a_damaged_report_is_refused_or_can_be_shown_and_saved(tmp_path_factory, report):
    path = tmp_path_factory.getbasetemp() / "damaged.json"
    path.write_text(json.dumps(report))
    try:
        read = read_report(path)
    except ValueError as error:
        assert str(error).startswith(str(path)) and "\n" not in str(error)
    else:
        assert all(each.title.encode() for each in terminal_sections(read, details=True, verdicts=True))
        assert len(json.loads(report_json(read))["results"]) == len(read)


@pytest.mark.filterwarnings("error")
def test_games_that_end_before_their_first_move_can_be_drawn(tmp_path):
    results = [evaluate(lambda _: 999, game, "1-20") for game in ("fit", "blast")]
    write_report(results, tmp_path / "figure.svg")
    write_report(results, tmp_path / "report.html")
    assert read_report(tmp_path / "report.html") == results
