import re

import pytest
from built_ins.stage import CRASH, gives, in_turn

from support.documents import locked_pdf, pdf

NAME = "deep-research"


def angles(*names, searches=1):
    return [{"angle": name, "queries": [f"{name}{n}" for n in range(searches)]} for name in names]


def finding(url, quotation):
    rest = {"sourceType": "primary", "date": "", "confidence": "high"}
    return {"claim": f"Claim: {quotation}", "quotation": quotation, "url": url} | rest


def reports(found, unreadable=()):
    return gives({"findings": found, "unreadable": list(unreadable)})


@pytest.fixture(autouse=True)
def cast(actors, web):
    web.pages["/tides"] = "The **tide** rises [1.5 metres](/unit)\ntwice a day. 潮汐每天涨落两次。"
    url = f"{web.url}/tides"
    found = [finding(url, "The tide rises 1.5 metres twice a day"), finding(url, "潮汐每天涨落两次")]
    actors.parts = {
        "Write a research": gives("A brief"),
        "Split": gives(angles("moon")),
        "Research": [{"tool": "webfetch", "input": {"url": url}}, *reports(found)],
        "Compare": gives({"deltaAngles": angles("sun"), "openQuestions": []}),
        "Write a Markdown": lambda prompt: gives(
            f"# Answer\n{'Tides' if 'tides?' in prompt else 'Waves'} [1]."
        ),
        "Check": gives([]),
    }


def test_end_to_end_and_each_question_keeps_its_own_folder(stage, actors, project, web):
    view = stage.play(NAME, "Why tides?")
    first, second = view.ended.result, stage.play(NAME, "Why waves?").ended.result
    counts = [first[key] for key in ("angles", "deltaAngles", "findingsFiles", "reviewCritical")]
    assert counts == [1, 1, 2, 0]
    assert first["gaps"] == ["Sources confirmed: 1, where this depth aims for 15."]
    report = project.read(first["report"])
    assert (
        re.match(r"# Answer\n\nQuestion, as of .*: Why tides\?\n\n\*\*Limits", report)
        and "Tides [1]." in report
    )
    quotations = "    - “The tide rises 1.5 metres twice a day”\n    - “潮汐每天涨落两次”\n"
    assert report.endswith(f"\n\n1. A page <{web.url}/tides>\n{quotations}")
    assert "Waves" in project.read(second["report"])
    spent = len(actors.log), len(web.requests)
    assert stage.resume(view).ended.result == first
    assert (len(actors.log), len(web.requests)) == spent


def test_failed_trimmed_and_invented_work_is_reported(stage, actors, web):
    honest, url = actors.parts["Research"], f"{web.url}/tides"
    invented = [finding(url, "The tide rises 15 metres"), finding(f"{url}2", "twice a day"), finding(url, "")]
    plays = {"a": honest, "b": CRASH, "c": reports(invented)}
    actors.parts["Split"] = gives(angles(*"abcd", searches=9))
    actors.parts["Research"] = lambda prompt: plays[re.search("Your angle: (.)", prompt)[1]]
    answer = stage.play(NAME, {"question": "Why tides?", "depth": "quick"}).ended.result["answer"]
    for gap in ("over the limit: d", "The research failed: b", "c: dropped 3"):
        assert gap in answer
    assert sum(path.startswith("/search") for path in web.requests) == 1 + 3 * 4
    assert "15 metres" not in actors.asked("Write a Markdown")[0] + answer


def test_citations_are_matched_by_code_and_the_fix_is_reviewed(stage, actors):
    actors.parts["Write a Markdown"] = in_turn(gives("See https://made.invalid [1]."), gives("So [1, 7]."))
    result = stage.play(NAME, "Why tides?").ended.result
    assert "https://made.invalid is not a source" in actors.asked("Write a Markdown")[1]
    assert (result["reviewCritical"], len(actors.asked("Check"))) == (1, 2)
    assert r"\[7\] is not a source" in result["answer"]


def test_a_crashed_reviewer_is_no_approval(stage, actors):
    actors.parts["Check"] = actors.parts["Compare"] = CRASH
    result = stage.play(NAME, "Why tides?").ended.result
    assert result["reviewCritical"] is None
    assert "unreviewed" in result["answer"]
    assert "search for gaps failed" in result["answer"]


@pytest.mark.parametrize("name", [NAME, "fact-check"])
def test_search_is_proved_before_anything_is_spent(stage, actors, web, name):
    web.down = True
    assert (stage.play(name, "Why?", "paused").ended.cause, actors.prompts) == ("search", [])


def test_it_needs_no_repository(stage, project):
    folder = project.path.with_name("plain")
    folder.mkdir()
    report = stage.play(NAME, "Why tides?", folder=folder).ended.result["report"]
    assert "Tides [1]." in (folder / report).read_text("utf-8")


def test_a_pdf_is_a_source_and_each_lost_source_is_named(stage, actors, web):
    paper = pdf("The tide rises 1.5", "metres twice a day.")
    web.pages = {"/paper.pdf": paper, "/scan.pdf": pdf(None), "/locked.pdf": locked_pdf()}
    good, scan, locked = (web.url + path for path in web.pages)
    found = [finding(url, "The tide rises 1.5 metres twice a day") for url in (good, scan)]
    actors.parts["Research"] = reports(found, [locked, f"{web.url}/made-up"])
    result = stage.play(NAME, {"question": "Why tides?", "depth": "quick"}).ended.result
    assert re.findall(r"^\d\. .*", result["answer"], re.MULTILINE) == [f"1. A page <{good}>"]
    lost = dict(re.findall(r"could not be read: (\S+) (.*)", result["answer"]))
    assert lost.keys() == {scan, locked}
    assert "may be a scan" in lost[scan]
    assert "password" in lost[locked]
