"""MkDocs hooks that add the README, the changelog, the API reference and the files that pages link to.

The README's table of pages gives the navigation its order, and pages that it does not list come last.
"""

import re
from pathlib import Path

from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.files import File, Files, InclusionLevel

ROOT = Path(__file__).parents[1]
LINK_OUT_OF_DOCS = re.compile(r"\]\(\.\./([^)#\s]+)\)")
LISTED_PAGE = re.compile(r"^\| \[([^]]+)\]\(docs/([\w-]+\.md)\) \|", re.MULTILINE)
ROOT_PAGES = {"README.md": "index.md", "CHANGELOG.md": "changelog.md"}


def on_files(files: Files, config: MkDocsConfig) -> Files:
    """Add the pages, and list them in the navigation."""

    def add(path: str, text: str, inclusion: InclusionLevel = InclusionLevel.INCLUDED) -> str:
        files.append(File.generated(config, path, content=text, inclusion=inclusion))
        return path

    listed = {page: title for title, page in LISTED_PAGE.findall((ROOT / "README.md").read_text("utf-8"))}
    unlisted = [page.src_uri for page in files.documentation_pages() if page.src_uri not in listed]
    home, changelog = (add(page, _as_if_in_docs(name)) for name, page in ROOT_PAGES.items())
    reference = [
        {module: add(f"reference/{module}.md", _reference(module, names))}
        for module, names in config.extra["reference"].items()
    ]
    config.nav = [
        {"Home": home},
        {"Manual": [*({title: page} for page, title in listed.items()), *unlisted, {"Changelog": changelog}]},
        {"API reference": reference},
    ]
    for name in {name for page in files.documentation_pages() for name in _files_linked(page)}:
        add(_page_for(name), _listing(name), InclusionLevel.NOT_IN_NAV)
    return files


def on_page_markdown(markdown: str, **_: object) -> str:
    """Point each link that leaves `docs/` at the page that shows its file."""
    return LINK_OUT_OF_DOCS.sub(lambda link: f"]({_page_for(link[1])})", markdown)


def _page_for(name: str) -> str:
    return ROOT_PAGES.get(name, f"files/{name}.md")


def _as_if_in_docs(name: str) -> str:
    """Return the text of a page in the project's root, with its links made relative to `docs/`."""
    text = re.sub(r"\]\((?!\w+:|#)", "](../", (ROOT / name).read_text("utf-8"))
    return text.replace("](../docs/", "](").replace('"docs/', '"')


def _reference(module: str, names: list[str] | None) -> str:
    options = f"\n    options:\n      members: [{', '.join(names)}]" if names else ""
    return f"# {module}\n\n::: {module}{options}"


def _files_linked(page: File) -> list[str]:
    """Return the linked files that need a listing. A missing one is left out, so that MkDocs reports it."""
    names = LINK_OUT_OF_DOCS.findall(page.content_string)
    return [name for name in names if (ROOT / name).is_file() and name not in ROOT_PAGES]


def _listing(name: str) -> str:
    """Return a page that shows a file as code, and that search leaves out."""
    path = ROOT / name
    code = f"````{path.suffix[1:] or 'text'}\n{path.read_text('utf-8')}````"
    return f"---\nsearch:\n  exclude: true\n---\n# {name}\n\n{code}\n"
