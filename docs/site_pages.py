"""MkDocs hooks that add the site's other pages: the README, the API reference, and files that pages link to.

The README's table of pages gives the navigation its order, and pages that it does not list come last.
"""

import re
from pathlib import Path

from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.files import File, Files, InclusionLevel

ROOT = Path(__file__).parents[1]
LINK_OUT_OF_DOCS = re.compile(r"\]\(\.\./([^)#\s]+)\)")
LISTED_PAGE = re.compile(r"^\| \[([^]]+)\]\(docs/([\w-]+\.md)\) \|", re.MULTILINE)


def on_files(files: Files, config: MkDocsConfig) -> Files:
    """Add the pages, and list them in the navigation."""

    def add(path: str, text: str, inclusion: InclusionLevel = InclusionLevel.INCLUDED) -> str:
        files.append(File.generated(config, path, content=text, inclusion=inclusion))
        return path

    readme, manual = (ROOT / "README.md").read_text("utf-8"), files.documentation_pages()
    listed = {page: title for title, page in LISTED_PAGE.findall(readme)}
    unlisted = [page.src_uri for page in manual if page.src_uri not in listed]
    reference = [
        {module: add(f"reference/{module}.md", f"# {module}\n\n::: {module}")}
        for module in config.extra["reference"]
    ]
    config.nav = [
        {"Home": add("index.md", _seen_from_docs(readme))},
        {"Manual": [*({title: page} for page, title in listed.items()), *unlisted]},
        {"API reference": reference},
    ]
    for name in {name for page in files.documentation_pages() for name in _files_linked(page)}:
        add(f"files/{name}.md", _listing(name), InclusionLevel.NOT_IN_NAV)
    return files


def on_page_markdown(markdown: str, **_: object) -> str:
    """Point each link that leaves `docs/` at the page that shows its file."""
    return LINK_OUT_OF_DOCS.sub(r"](files/\1.md)", markdown)


def _seen_from_docs(readme: str) -> str:
    return re.sub(r"\]\((?!\w+:|#)", "](../", readme).replace("](../docs/", "](").replace('"docs/', '"')


def _files_linked(page: File) -> list[str]:
    """A missing file is left out, so that MkDocs reports the link and its page."""
    return [name for name in LINK_OUT_OF_DOCS.findall(page.content_string) if (ROOT / name).is_file()]


def _listing(name: str) -> str:
    path = ROOT / name
    code = f"````{path.suffix[1:] or 'text'}\n{path.read_text('utf-8')}````"
    return f"---\nsearch:\n  exclude: true\n---\n# {name}\n\n{code}\n"
