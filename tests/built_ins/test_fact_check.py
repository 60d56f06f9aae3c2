import re

import pytest
from built_ins.stage import CRASH, gives

from support.documents import pdf

NAME = "fact-check"


def facts(*statements, quotation="Water boils at 100 degrees"):
    found = [{"statement": each, "quotation": quotation, "weight": "key"} for each in statements]
    return gives({"tier": "primary", "facts": found})


def vote(side):
    return gives({"reason": "Checked", "vote": side})


@pytest.fixture(autouse=True)
def cast(actors, web):
    web.pages |= dict.fromkeys(["/p?id=1", "/p?id=2", "/p/?id=1#top"], "Water boils at 100 degrees.")
    point = {"point": "It boils", "certainty": "high", "basis": "Pages"}
    report = {"answer": "Yes.", "findings": [point | {"facts": [1]}, point | {"facts": [9]}]}
    actors.parts = {
        "Plan": gives([{"topic": name, "query": name} for name in "abc"]),
        "Choose": gives([{"url": web.url + path, "fit": "high"} for path in [*web.pages, "/made-up"]]),
        "From": lambda prompt: facts("boils", "freezes") if "id=1" in prompt else facts("it boils"),
        "Which": gives([[1, 3, 99]]),
        "You are": lambda prompt: [
            {"tool": "websearch", "input": {"query": "water"}},
            *vote("reject" if "freezes" in prompt else "support"),
        ],
        "Answer": gives(report | {"limits": "Few", "followups": []}),
    }


def test_end_to_end(stage, web):
    result = stage.play(NAME, "Does water boil?").ended.result
    pages = [f"{web.url}/p?id=1", f"{web.url}/p?id=2"]
    assert result["answer"].startswith("Yes.") and re.search(r"/\S+>\n  - “\w.*”", result["answer"])
    assert [(each["sources"], each["tally"]) for each in result["findings"]] == [(pages, "3-0")]
    assert result["rejected"] == [{"statement": "freezes", "tally": "0-3", "source": pages[0]}]
    assert [source["url"] for source in result["sources"]] == pages
    assert "/made-up" not in web.requests


def test_an_outage_or_a_tie_is_neither_refutation_nor_support(stage, actors):
    def juror(prompt):
        if "freezes" in prompt or "out of date" in prompt:
            return CRASH
        return vote("reject" if "contradict" in prompt else "support")

    actors.parts["You are"] = juror
    result = stage.play(NAME, "水会沸腾吗").ended.result
    assert result["upheld"] == result["rejected"] == result["findings"] == []
    assert [fact["tally"] for fact in result["undecided"]] == ["1-1", "0-0"]
    assert "尚无定论" in result["answer"]


def test_the_source_cap_is_hard_and_goes_by_fit_and_quotations_are_checked(stage, actors, web):
    web.pages = {f"/{line}{n}": "Something else" for line in "abc" for n in range(6)}

    def choose(prompt):
        (line,) = (line for line in "abc" if f"{web.url}/{line}0" in prompt)
        fit, delay = ("high", 0.1) if line != "a" else ("low", 0)
        return [{"delay": delay, "value": [{"url": f"{web.url}/{line}{n}", "fit": fit} for n in range(6)]}]

    actors.parts["Choose"] = choose
    stats = stage.play(NAME, "Does water boil?").ended.result["stats"]
    assert (stats["sourcesRead"], stats["overBudget"], stats["factsFound"]) == (15, 3, 0)
    assert sorted(path for path in web.requests if re.match(r"/a\d", path)) == ["/a0", "/a1", "/a2"]


def test_a_pdf_is_a_source_and_a_lost_source_is_named(stage, actors, web):
    web.pages = {"/paper.pdf": pdf("Water boils at", "100 degrees."), "/scan.pdf": pdf(None)}
    actors.parts["Choose"] = gives([{"url": web.url + path, "fit": "high"} for path in web.pages])
    result = stage.play(NAME, "Does water boil?").ended.result
    assert [fact["source"] for fact in result["upheld"]] == [f"{web.url}/paper.pdf"]
    assert f"This source could not be read: {web.url}/scan.pdf" in result["answer"]
