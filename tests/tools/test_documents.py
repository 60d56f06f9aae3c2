"""`read`, `webfetch`, `edit` and `write` on documents, and on text that is not UTF-8."""

import base64
import codecs
import io
import zipfile

import psutil
import pytest

from mimoflow_desktop.agents.tools.builtin.webfetch import Fetch, fetch
from mimoflow_desktop.agents.tools.context import ToolFailed
from mimoflow_desktop.documents import model, reading
from support.documents import docx, locked_pdf, pdf, pptx, xlsx, zipped


def read(bench, content, **more):
    bench.file("合同.bin", content)
    return bench.call("read", path="合同.bin", **more)


def unnumbered(result):
    return "\n".join(line.partition("\t")[2] for line in result.text.splitlines())


def test_a_pdf_is_read_by_page(bench):
    content = pdf("one", "two")
    assert unnumbered(read(bench, content)) == "[Page 1 of 2]\none\n\n[Page 2 of 2]\ntwo"
    assert read(bench, content, page=2).text == "4\t[Page 2 of 2]\n5\ttwo"
    assert "ends at page 2" in read(bench, content, page=3).text


def test_office_files_are_read(bench):
    word = unnumbered(read(bench, docx("a_b &lt;i&gt; 甲", ["k", "v"], ["1", "2"])))
    assert word == "a_b <i> 甲\n\n| k | v |\n| --- | --- |\n| 1 | 2 |"
    assert unnumbered(read(bench, pptx("Plan", "Say hello"))) == "[Slide 1 of 1]\nPlan\nNotes: Say hello"
    book = unnumbered(read(bench, xlsx(A=[["007", 7, 0.1 + 0.2]], B=[["x,y"]])))
    assert book == '[Sheet 1 of 2: A]\n007,7,0.3\n\n[Sheet 2 of 2: B]\n"x,y"'


def test_a_word_file_s_headers_and_footers_are_read_once(bench):
    with zipfile.ZipFile(io.BytesIO(docx("Terms"))) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    header = (
        "<hdr><p><r><t>Dra</t></r><r><t>ft</t><tab/><t>3</t></r><del><delText>2</delText></del></p><p/></hdr>"
    )
    parts |= {"word/header1.xml": header, "word/header2.xml": header, "word/header3.xml": "<hdr/>"}
    code = "<moveFrom><t>old</t></moveFrom><t>12</t><noBreakHyphen/><t>34</t><cr/><t>56</t>"
    parts["word/footer1.xml"] = f"<ftr><p><t>Ann</t><box><p><t>Page 1</t></p></box>{code}</p></ftr>"
    parts["word/footer2.xml"] = "<ftr"
    assert unnumbered(read(bench, zipped(parts))).split("\n\n") == [
        "Terms",
        "Header: Draft\t3",
        "Footer: Ann | Page 1 | 12-34\t56",
        "Footer: [This part is damaged, and could not be read.]",
    ]


def test_a_slide_s_smart_art_and_comments_are_read(bench):
    from pptx import Presentation
    from pptx.opc.constants import RELATIONSHIP_TYPE as LINK
    from pptx.opc.package import Part
    from pptx.opc.packuri import PackURI

    deck, file = Presentation(io.BytesIO(pptx("Plan", ""))), io.BytesIO()
    slide = deck.slides[0].part
    steps = "".join(f"<pt><t><p><r><t>{step}</t></r></p></t></pt>" for step in ("Build", "Ship"))
    for name, link, xml in (
        ("data", LINK.DIAGRAM_DATA, f"<dataModel>{steps}</dataModel>"),
        ("comments", LINK.COMMENTS, "<cmLst><cm><text>Too soon</text></cm></cmLst>"),
    ):
        slide.relate_to(Part(PackURI(f"/ppt/{name}.xml"), "text/xml", slide.package, xml.encode()), link)
    deck.save(file)
    text = unnumbered(read(bench, file.getvalue()))
    assert text == "[Slide 1 of 1]\nPlan\nSmartArt: Build | Ship\nComments: Too soon"


def test_scanned_pages_are_named_and_come_as_images(bench):
    content = pdf("typed", *[None] * 5)
    first, rest = read(bench, content), read(bench, content, page=6)
    assert "[Page 2 of 6: a scan, unreadable as text]" in first.text and "page=6" in first.text
    assert (len(first.images), len(rest.images)) == (4, 1)
    assert base64.b64decode(rest.images[0].base64).startswith(b"\xff\xd8")


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: pdf("x")[:60], "is damaged"),
        (lambda: docx("x")[:-30], "is damaged"),
        (lambda: docx("<unclosed>"), "is damaged"),
        (locked_pdf, "password"),
        (lambda: model.OLD_OFFICE + "EncryptedPackage\0".encode("utf-16-le"), "password"),
        (lambda: model.OLD_OFFICE + "WordDocument".encode("utf-16-le"), "Save it as .docx"),
        (lambda: zipped({"a.txt": "a"}), "not a PDF, Word"),
        (lambda: xlsx(Far=[*[[]] * 20_000, [None] * 600 + ["x"]]), "10,000,000 cells"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(bench, make, cause):
    result = read(bench, make())
    assert result.failed and "合同.bin" in result.text and cause in result.text


@pytest.mark.parametrize(("limit", "cause"), [("MOST_SECONDS", "seconds"), ("MOST_MEMORY_MB", "memory")])
def test_a_parser_past_its_limit_is_ended(bench, monkeypatch, limit, cause):
    monkeypatch.setattr(reading, limit, 0)
    monkeypatch.setattr(reading, "WATCH_SECONDS", 0.01)
    result = read(bench, docx("x", *[["a"]] * 20_000))
    assert result.failed and cause in result.text
    assert not [each for each in psutil.Process().children() if reading.PARSER in each.cmdline()]


def test_documents_and_legacy_text_are_fetched(bench, site):
    bench.allow("web", "external")
    text = "编号,姓名,城市\n1,张三,北京\n"
    pages = {"/paper": pdf("one", "two"), "/scan": pdf(None), "/gbk": text.encode("gbk")}
    site.pages = {path: [(200, {"Content-Type": "text/plain"}, body)] for path, body in pages.items()}
    assert bench.call("webfetch", url=f"{site.url}/paper", page=2).text == "[Page 2 of 2]\ntwo"
    assert bench.call("webfetch", url=f"{site.url}/gbk").text == text
    assert len(bench.call("webfetch", url=f"{site.url}/scan").images) == 1
    with pytest.raises(ToolFailed, match="unreadable"):  # as a script asks, which takes no images
        bench.wait(fetch(bench.box().call("call", bench), Fetch(f"{site.url}/scan"), 1000))


@pytest.mark.parametrize(
    ("text", "encoding", "mark"),
    [
        ("名字 = 1\r\n", "utf-16-le", codecs.BOM_UTF16_LE),
        ("名字 = 1\r\n", "utf-16-be", codecs.BOM_UTF16_BE),
        ("# 这是一个简单的配置文件，请不要修改\nname = 1\n", "gbk", b""),
        ("# café crème, déjà vu\nname = 1\n", "cp1252", b""),
    ],
)
def test_a_file_keeps_its_encoding(bench, text, encoding, mark):
    bench.allow("edit")
    path = bench.file("old.txt", mark + text.encode(encoding))
    assert text.splitlines()[0] in bench.call("read", path="old.txt").text
    assert "= 2" in bench.call("edit", path="old.txt", old_string="= 1", new_string="= 2").diff
    assert path.read_bytes() == mark + text.replace("1", "2").encode(encoding)
    bench.call("write", path="old.txt", content=text.replace("\r", ""))
    assert path.read_bytes() == mark + text.encode(encoding)


def test_an_edit_never_matches_half_a_character(bench):
    bench.allow("edit")
    text = "これは表示のテストです。ソフトを使います。 a\\b\n"  # 表 and ソ end in the byte of a backslash
    path = bench.file("old.txt", text.encode("cp932"))
    bench.call("edit", path="old.txt", old_string="\\", new_string="/", replace_all=True)
    assert path.read_bytes() == text.replace("\\", "/").encode("cp932")


def test_a_document_is_not_overwritten_with_text(bench):
    bench.allow("edit")
    path = bench.file("notes.docx", content := docx("old"))
    assert bench.call("write", path="notes.docx", content="new").failed and path.read_bytes() == content
