import re
import shutil

import pyarrow as pa
import pytest

from tests.manual import ROOT, on_a_terminal, run_page

MANUAL = sorted((ROOT / "docs").rglob("*.md"))
# The other guides need real data or a service, and have tests of their own.
GUIDES = ("explorer.md", "hypernyms.md", "review.md", "tag.md", "up-to-date.md")
PAGES = [page for page in MANUAL if "guides" not in page.relative_to(ROOT).parts or page.name in GUIDES]
ALL_PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *MANUAL]


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    folder = tmp_path_factory.mktemp("demo")
    assert on_a_terminal("dsmstore demo", folder)[0] == 0
    return folder


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.relative_to(ROOT).as_posix())
def test_the_examples_print_what_the_page_shows(page, demo, tmp_path):
    run_page(page, shutil.copytree(demo, tmp_path / "here"))


def test_the_readme_shows_a_real_run(shared, tmp_path):
    lines = pa.input_stream(shared / "corpus/medical.txt.zst").read().splitlines(keepends=True)
    (tmp_path / "health").mkdir()
    for first in range(117_000, 132_000, 500):  # these lines are MedQuAD's
        (tmp_path / "health" / f"{first}.txt").write_bytes(b"".join(lines[first : first + 500]))
    run_page(ROOT / "README.md", tmp_path, any_score=True)


@pytest.mark.parametrize("page", ALL_PAGES, ids=lambda page: page.relative_to(ROOT).as_posix())
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        target = page.parent / (path or page.name)
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]
