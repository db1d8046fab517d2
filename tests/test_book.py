"""The notebooks make one book: each is in the sidebar, and each link leads somewhere."""

import importlib
import json
import re
from operator import attrgetter
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
NBS = ROOT / "nbs"
PAGES = {
    path: json.loads(path.read_text("utf-8"))["cells"]
    for path in NBS.rglob("*.ipynb")
    if ".ipynb_checkpoints" not in path.parts
}


def prose(path):
    cells = [cell for cell in PAGES[path] if cell["cell_type"] == "markdown"]
    return "\n".join("".join(cell["source"]) for cell in cells)


def links(markdown):
    return re.findall(r"\]\((?!https?:)([^)#\s]+\.\w+)(?:#[^)]*)?\)", markdown)


def test_the_sidebar_lists_each_notebook_once():
    listed = re.findall(r"\S+\.ipynb", (NBS / "sidebar.yml").read_text("utf-8"))
    assert sorted(listed) == sorted(path.relative_to(NBS).as_posix() for path in PAGES)


def test_a_first_cell_holds_only_the_title_and_summary():
    form = re.compile(r"# .+\n\n> .+")
    assert [
        p for p, cells in PAGES.items() if not form.fullmatch("".join(cells[0]["source"]))
    ] == []


def test_links_between_notebooks_resolve():
    found = [path.parent / link for path in PAGES for link in links(prose(path))]
    assert found and [target for target in found if not target.exists()] == []


def test_links_to_sections_resolve():
    def anchors(path):
        outputs = [output for cell in PAGES[path] for output in cell.get("outputs", [])]
        shown = ["".join(output.get("data", {}).get("text/markdown", "")) for output in outputs]
        headings = re.findall(r"^#+ (.+)", "\n".join([prose(path), *shown]), re.MULTILINE)
        return {"-".join(re.sub(r"[^\w\s.-]", "", text).lower().split()) for text in headings}

    found = [
        (path.parent / page if page else path, anchor)
        for path in PAGES
        for page, anchor in re.findall(r"\]\(([\w./]+\.ipynb)?#([^)]+)\)", prose(path))
    ]
    assert found and [link for link in found if link[1] not in anchors(link[0].resolve())] == []


def test_the_readme_has_the_links_and_the_output_of_the_index():
    readme, index = (ROOT / "README.md").read_text("utf-8"), NBS / "index.ipynb"
    assert links(readme) == [f"nbs/{link}" for link in links(prose(index))]
    outputs = [output for cell in PAGES[index] for output in cell.get("outputs", [])]
    assert all(line.strip() in readme for output in outputs for line in output["text"])


def test_the_map_of_the_papers_names_code_that_exists():
    named = re.findall(
        r"\[`([\w.]+)`\]\(\.\./(\S+?)\.ipynb\)", prose(NBS / "reference/papers.ipynb")
    )
    assert named
    for name, page in named:
        module = importlib.import_module(f"hyperlit.{page.replace('/', '.')}")
        assert attrgetter(name)(module).__module__ == module.__name__
