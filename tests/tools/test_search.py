import asyncio
import os
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from langchain_core.embeddings import Embeddings
from pypdf import PdfWriter
from pypdf.generic import DecodedStreamObject, DictionaryObject, NameObject

from moot.errors import InputError
from moot.tools.base import ToolContext, ToolInput
from moot.tools.search import SearchTool, index
from moot.tools.search.passages import split

TOOL = SearchTool()


@pytest.fixture
def around(workspace, write):
    write("docs/roof.md", "# Roof\n\nThe timbers were rotten.\n\n# Cost\n\nRepairs cost 1,250 pounds.\n")
    write("docs/more/bikes.txt", "\n\nVisitors want bicycle parking at the café.")
    return ToolContext(root=workspace, home=workspace / ".moot", docs=workspace / "docs")


async def sources(query, around, tool=TOOL):
    evidence = await tool.run(ToolInput(query), around)
    found = [passage["source"] for passage in evidence.data["passages"]]
    assert evidence.passed == bool(found)
    assert all(f"[{source}]" in evidence.text for source in found)
    return found


def write_pdf(path, *pages, password=None):
    def names(**entries):
        return DictionaryObject({NameObject(f"/{key}"): value for key, value in entries.items()})

    writer = PdfWriter()
    for text in pages:
        page, stream = writer.add_blank_page(300, 300), DecodedStreamObject()
        font = names(Subtype=NameObject("/Type1"), BaseFont=NameObject("/Helvetica"))
        page[NameObject("/Resources")] = names(Font=names(F=font))
        stream.set_data(f"BT /F 12 Tf ({text}) Tj ET".encode())
        page.replace_contents(stream)
    if password:
        writer.encrypt(password)
    writer.write(path)


class Topics(Embeddings):
    def __init__(self, model="a"):
        self.model, self.embedded = model, []

    def embed_query(self, text):
        return [float("cycl" in text), float("timbers" in text), 0.0]

    def embed_documents(self, texts):
        self.embedded += texts
        return [self.embed_query(text) for text in texts]


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("What did the repair cost?", ["roof.md:5"]),
        ("1250", ["roof.md:5"]),
        ("CAFE", ["more/bikes.txt:1"]),
        ("rotten timber, parking", ["roof.md:1", "more/bikes.txt:1"]),
        ('NEAR("rotten* AND ^terms: -(', ["roof.md:1"]),
        ("What is the zebra?", []),
        ("", []),
        ('"*\0\ud800', []),
    ],
)
async def test_keywords(around, query, expected):
    assert await sources(query, around) == expected


async def test_unspaced_scripts(around, write):
    write("docs/zh.md", "图书馆于2024年重新开放，还养了猫。")
    for query in ("图书馆什么时候开放？", "猫", "2024"):
        assert await sources(query, around) == ["zh.md:1"]


async def test_pdf_pages_and_windows_text(around):
    write_pdf(around.docs / "plan.PDF", "Cover", "The lift serves three floors.")
    (around.docs / "win.md").write_bytes("\ufeff# A\r\nfirst\r\n# B\r\nboiler".encode())
    assert await sources("lift", around) == ["plan.PDF, page 2"]
    assert await sources("boiler", around) == ["win.md:3"]


async def test_follows_changes(around, write):
    versions = [TOOL.version(around)]
    path = write("docs/new.txt", "zebra")
    assert await sources("zebra", around) == ["new.txt:1"]
    versions.append(TOOL.version(around))
    path.write_text("a giraffe")
    assert await sources("zebra", around) == []
    assert await sources("giraffe", around) == ["new.txt:1"]
    versions.append(TOOL.version(around))
    os.utime(path, (1, 1))
    assert TOOL.version(around) == versions[-1]
    path.unlink()
    assert await sources("giraffe", around) == []
    assert len(set(versions)) == 3
    assert TOOL.version(around) == versions[0]


async def test_meaning_is_fused_and_vectors_are_kept(around, write, monkeypatch):
    topics = Topics()
    fused = replace(around, embeddings=lambda: topics)
    TOOL.check(fused)
    assert len(topics.embedded) == 3
    write("docs/new.txt", "zebra")
    assert await sources("cyclists", around) == []
    monkeypatch.setattr(index, "read", None)
    assert await sources("cyclists", fused) == ["more/bikes.txt:1"]
    assert await sources("pounds for cyclists", fused) == ["roof.md:5", "more/bikes.txt:1"]
    assert await sources("giraffe", fused) == []
    assert topics.embedded[3:] == ["zebra"]
    other = replace(around, embeddings=lambda: Topics("b"))
    assert len({TOOL.version(each) for each in (around, fused, other)}) == 3


async def test_concurrent_first_use(around):
    assert await asyncio.gather(*(sources("rotten", around) for _ in range(8))) == [["roof.md:1"]] * 8


async def test_bad_files_warn_once(around, caplog):
    (around.docs / "latin.txt").write_bytes("zebra café".encode("cp1252"))
    (around.docs / "wide.txt").write_bytes("zebra".encode("utf-16-le"))
    (around.docs / "big.txt").write_text("zebra " * 2000)
    (around.docs / "torn.pdf").write_bytes(b"%PDF-1.4 zebra")
    write_pdf(around.docs / "scan.pdf", "")
    write_pdf(around.docs / "locked.pdf", "zebra", password="x")
    tool = SearchTool(max_megabytes=0.01)
    tool.check(around)
    assert await sources("zebra", around, tool) == []
    fixes = ["max_megabytes", "as UTF-8", "without a password", "OCR", "Export it", "as UTF-8"]
    warnings = [record.getMessage() for record in caplog.records if record.name == "moot"]
    assert all(fix in warning for fix, warning in zip(fixes, warnings, strict=True))


async def test_hidden_files_and_links_out_are_skipped(around, write):
    write("docs/.git/a.txt", "zebra")
    (around.docs / "in.txt").symlink_to(write("docs/.hidden.txt", "zebra"))
    (around.docs / "out.txt").symlink_to(write("outside/a.txt", "zebra"))
    (around.docs / "folder").symlink_to(around.root / "outside")
    (around.docs / "loop.txt").symlink_to(around.docs / "loop.txt")
    assert await sources("zebra", around) == []


async def test_which_folder(around, write):
    write("notes/a.txt", "zebra")
    write("empty/blank.md", "")
    tool = SearchTool(folder="notes")
    assert await sources("zebra", replace(around, docs=None), tool) == ["a.txt:1"]
    assert await sources("zebra", around, tool) == []
    for docs, message in [
        (None, "needs a folder"),
        (Path("no"), "not a folder"),
        (Path("empty"), "no readable"),
    ]:
        with pytest.raises(InputError, match=f"{message}.*--docs"):
            TOOL.check(replace(around, docs=docs))


def test_a_damaged_index_names_its_fix(around):
    TOOL.check(around)
    next(around.home.glob("search/*.sqlite")).write_bytes(b"damaged" * 100)
    with pytest.raises(InputError, match=r"Delete .*\.sqlite"):
        TOOL.check(around)


async def test_the_example_has_its_facts(around):
    example = Path(__file__).parents[2] / "examples/report"
    question = ToolInput((example / "question.txt").read_text())
    evidence = await TOOL.run(question, replace(around, docs=example / "docs"))
    assert all(fact in evidence.text for fact in ("2.4 million", "14 September 2024", "120 study seats"))


@settings(derandomize=True, max_examples=100, deadline=None)
@given(
    st.lists(
        st.sampled_from(["word", "end.", " ", "\n", "\n\n", "\n# ", "图书", "。", "x" * 50]), max_size=80
    )
)
def test_passages_lose_nothing_and_stay_short(parts):
    text = "".join(parts)
    passages = list(split(text, 10))
    assert "".join("".join(passage.split()) for _, passage in passages) == "".join(text.split())
    for line, passage in passages:
        assert len(passage.split()) <= 10
        assert passage.split()[0] in text.split("\n")[line - 1]


def test_passages_end_with_a_sentence():
    assert {passage for _, passage in split("One two three four five six seven. " * 5, 10)} == {
        "One two three four five six seven."
    }


def test_importing_the_tools_is_light():
    code = "import sys, moot.tools.search, moot.tools.web, moot.tools.filter, moot.tools.langchain; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"langchain_core", "numpy", "pypdf", "requests", "moot.models"} & set(loaded)
