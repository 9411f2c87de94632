"""A report as a document: an HTML page that needs no other file, or tables in Markdown or LaTeX."""

import base64
import itertools
import re
import unicodedata
from collections.abc import Callable, Sequence
from importlib import resources

import jinja2

from blockenv.evaluation import tables
from blockenv.evaluation.comparison import pool
from blockenv.evaluation.figures import Figures
from blockenv.evaluation.results import Result, by_game
from blockenv.evaluation.tables import Cell, Section, Table

# With these escaped, nothing inside the JSON can end its element.
_JSON_IN_HTML = {ord(character): f"\\u{ord(character):04x}" for character in "<>&'"}
_MARKDOWN_SIGNS = re.compile(r"[\\`*_\[\]|~$#{}]|:(?=//)|(?<=www)\.|^[-+=]|(?<=\d)[.)](?= )")
_MARKDOWN_ENTITIES = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;"})
_GREEK = {
    letter: unicodedata.name(letter).split()[-1].replace("LAMDA", "LAMBDA")
    for letter in "αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΦΨΩ"
}
_LATEX_SIGNS = str.maketrans(
    {sign: f"\\{sign}" for sign in "#$%&_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "|": r"\textbar{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "`": r"\textasciigrave{}", '"': r'\texttt{"}'}
    | {"[": "{[}", "]": "{]}", "*": "{*}", "÷": r"$\div$", "×": r"$\times$", "−": "$-$"}
    | {letter: f"$\\{name.title() if letter.isupper() else name.lower()}$" for letter, name in _GREEK.items()}
)


def html(results: Sequence[Result], report_json: str) -> str:
    """Return the page. It runs no script, and holds the JSON report so that `read_report` can read it."""
    figures, names, games = Figures(results), tables.game_names(results), []
    for group in by_game(results):
        methods = pool(group)
        games.append(
            {
                "section": tables.full_section(methods, names),
                "results": group,
                "pieces": tables.piece_shares(methods),
                "survival_chart": figures.chart(figures.survival, methods),
                "score_chart": figures.chart(figures.scores, methods),
            }
        )
    side_by_side = tables.side_by_side_section(results)
    environment = jinja2.Environment(autoescape=True, trim_blocks=True, lstrip_blocks=True)
    environment.filters["base64"] = lambda content: base64.b64encode(content).decode()
    source = resources.files("blockenv.evaluation").joinpath("page.html.jinja").read_text(encoding="utf-8")
    return environment.from_string(source).render(
        games=games,
        side_by_side=side_by_side,
        lengths_chart=side_by_side and figures.game_lengths(),
        pieces=side_by_side and tables.pieces_section(results),
        summary=tables.summary_section(results),
        report_json=report_json.translate(_JSON_IN_HTML),
    )


def markdown(sections: Sequence[Section]) -> str:
    """Return the sections as Markdown, with GitHub's tables."""
    blocks = []
    for section in sections:
        blocks.append(f"**{_markdown_text(section.title)}**")
        for table in section.tables:
            aligned = [":--" if column < table.labels else "--:" for column in range(len(table.headings))]
            rows = _text_rows(table, _markdown_text, lambda cell: cell.with_interval)
            blocks.append("\n".join(f"| {' | '.join(row)} |" for row in (rows[0], aligned, *rows[1:])))
        blocks += map(_markdown_text, section.notes)
    return "\n\n".join([*blocks, tables.ON_RANGES]) + "\n"


def latex(sections: Sequence[Section]) -> str:
    """Return the sections as `tabular`s that need no package. Their notes follow as comments."""
    titled, blocks = [(section.title, table) for section in sections for table in section.tables], []
    for headings, group in itertools.groupby(titled, lambda each: each[1].headings):
        lines: list[str] = []
        for title, table in group:
            head, *rows = (" & ".join(row) + r" \\" for row in _text_rows(table, _latex_text, _latex_figure))
            columns = ("l" * table.labels).ljust(len(headings), "r")
            lines = lines or [
                rf"{{\small\begin{{tabular}}{{@{{}}{columns}@{{}}}}",
                r"\hline",
                head,
                r"\hline",
            ]
            caption = rf"\multicolumn{{{len(headings)}}}{{@{{}}l}}{{\emph{{{_latex_text(title)}}}}} \\"
            lines += [caption, *rows, r"\hline"]
        blocks.append("\n".join([*lines, r"\end{tabular}}"]))
    notes = [tables.ON_RANGES, *(note for section in sections for note in section.notes)]
    return "\n\n\\medskip\n".join(blocks) + "\n" + "".join(f"% {_latex_text(note)}\n" for note in notes)


def _text_rows(table: Table, text: Callable[[str], str], figure: Callable[[Cell], str]) -> list[list[str]]:
    """Return the headings and then each row, with users' text escaped by `text`."""
    return [[*map(text, table.headings)]] + [
        [*(text(cell.text) for cell in row[: table.labels]), *map(figure, row[table.labels :])]
        for row in table.rows
    ]


def _markdown_text(text: str) -> str:
    return _MARKDOWN_SIGNS.sub(r"\\\g<0>", text.translate(_MARKDOWN_ENTITIES))


def _latex_text(text: str) -> str:
    return re.sub("-(?=-)", "-{}", text.translate(_LATEX_SIGNS))


def _latex_figure(cell: Cell) -> str:
    value, interval = (text.replace("-", "--").replace("%", r"\%") for text in cell)
    return rf"{value} {{\scriptsize({interval})}}" if interval else value
