import asyncio
import json
import re
import zipfile

import pytest
from built_ins.stage import CRASH, gives

from mimoflow_desktop.documents import read_table
from mimoflow_desktop.runtime.results import agent_of_row
from support import model_server
from support.documents import docx, locked_pdf, pdf, xlsx

ARGS = {"source": "in.csv", "task": "Shout it", "columns": ["loud"]}
ROWS = "Fill in the columns for each row"


def shouts(prompt):
    rows = re.findall(r"^(row\d+): (.*)$", prompt, re.MULTILINE)
    return gives({key: {"loud": json.loads(row)["name"].upper()} for key, row in reversed(rows)})


@pytest.fixture(autouse=True)
def cast(actors, project):
    actors.parts = {ROWS: shouts}
    project.write("in.csv", "id,name,2026\n" + "".join(f"{n:03},name {n},x\n" for n in range(50)))


def run(stage, status="completed", allow=(), **args):
    view = stage.finish(stage.launch("tabulate", ARGS | args, allow=allow))
    assert view.status == status, view.ended
    return view


def saved(project, name="in-table.xlsx"):
    return asyncio.run(read_table((project.path / name).read_bytes(), name))


def label_of(stage, view, row):
    return stage.wait(agent_of_row(stage.service, view, view.ended.result["rows"][row])).label


def test_rows_share_agents_and_come_out_in_order(stage, actors, project):
    view = run(stage)
    table = saved(project)
    assert table.columns == list(view.ended.result["rows"][0]) == ["id", "name", "2026", "loud"]
    assert table.rows == [[f"{n:03}", f"name {n}", "x", f"NAME {n}"] for n in range(50)]
    assert len(view.agents) == 4
    assert label_of(stage, view, 30) == "Rows 26 to 45"
    assert label_of(stage, view, 6) == "Rows 6 to 25"
    assert any(re.search('row2: .*"name 6"', prompt) for prompt in actors.prompts)  # as the guide says
    assert run(stage).ended.result["output"] == "in-table-2.xlsx"


def test_the_numbers_of_a_csv_file_can_be_summed(stage, actors, project):
    project.write("in.csv", "name,seats,code\na,21,21\nb,416,007\n")
    run(stage)
    assert saved(project).rows == [["a", 21, "21", "A"], ["b", 416, "007", "B"]]
    assert '"seats":"416"' in actors.prompts[0]


def test_only_what_loses_nothing_becomes_a_number(stage, project):
    plain = ["0", "-9.3", "0.0001", "999999999999999", "n/a", ""]
    codes = ["+4420", "1e5", "1.10", "1234567890123456", "-0", ".5", "0.00001", "1.2.3", "A1"]
    names = ["name", *(f"c{n}" for n in range(len(plain + codes)))]
    rows = [names, ["a", *plain, *codes], ["b", *["21"] * len(plain + codes)]]
    project.write("in.csv", "".join(",".join(row) + "\n" for row in rows))
    run(stage)
    first, second = (row[1:-1] for row in saved(project).rows)
    assert first == [0, -9.3, 0.0001, 999999999999999, "n/a", "", *codes]
    assert second == [21] * len(plain) + ["21"] * len(codes)
    assert b'numFmtId="1"' in zipfile.ZipFile(project.path / "in-table.xlsx").read("xl/styles.xml")
    run(stage, output="out.csv")
    assert [line.split(",")[:-1] for line in project.read("out.csv").splitlines()[1:]] == rows[1:]


def test_a_workbooks_text_stays_text(stage, project):
    (project.path / "in.xlsx").write_bytes(xlsx(A=[["name", "order", "seats"], ["a", "12345", 21]]))
    run(stage, source="in.xlsx")
    assert saved(project).rows == [["a", "12345", 21, "A"]]


def test_a_row_finds_its_agent_among_equal_answers(stage, actors):
    actors.parts[ROWS] = lambda prompt: gives({key: {"loud": "no"} for key in re.findall(r"row\d+", prompt)})
    assert label_of(stage, run(stage), 47) == "Rows 46 to 50"


def test_a_row_with_no_answer_is_not_called_filled(stage, actors):
    actors.parts[ROWS] = lambda prompt: gives({key: {"loud": None} for key in re.findall(r"row\d+", prompt)})
    summary = run(stage).ended.result["summary"]
    assert "Filled 0 of 50" in summary and "No answer was found for 50" in summary


def test_a_failed_row_stays_and_retry_fills_only_those(stage, actors, project):
    actors.parts[ROWS] = lambda prompt: shouts(re.sub(".*name 47.*", "", prompt)) * 3
    view = run(stage)
    table = saved(project)
    assert table.columns[-1] == "Problem" and "no usable answer" in table.rows[47][-1] and view.problems
    assert [bool(row[-1]) for row in table.rows] == [False] * 47 + [True] + [False] * 2
    assert [row[-2] for row in table.rows[46:49]] == ["NAME 46", "", "NAME 48"]
    assert label_of(stage, view, 47) == "Row 48"
    assert view.ended.result["newColumns"] == ["loud", "Problem"]
    assert [phase.label for phase in view.root.order if phase.status == "failed"] == ["Fill"]

    actors.parts[ROWS], asked = shouts, len(actors.prompts)
    stage.resume(view, retry_failed=True)
    assert len(actors.prompts) == asked + 1 and "name 46" not in actors.prompts[-1]
    assert saved(project).rows[47] == ["047", "name 47", "x", "NAME 47"]


def test_with_nobody_there_a_failed_sample_stops_the_spending(stage, actors, project):
    actors.parts[ROWS] = CRASH
    assert len(run(stage).agents) == 1
    assert len(saved(project).rows) == 50


def test_the_sample_is_shown_and_the_task_corrected(watched, actors, project):
    view = watched.launch("tabulate", ARGS)
    corrected = {"task": "Shout louder", "columns": ["loud"]}
    question = watched.answer(lambda _: {"choice": "Fill the rest", "value": corrected})
    assert [row["loud"] for row in question.show] == [f"NAME {n}" for n in range(5)]
    assert "the other 45 would cost about" in question.text
    watched.finish(view)
    assert ["Shout louder" in prompt for prompt in actors.prompts] == [False] + [True] * 4


def test_the_columns_are_shown_whole_and_can_be_mended(watched, actors):
    columns = [
        {"name": "Q1: kind", "choices": ["a", "b, c"], "description": "Its\nkind"},
        {"name": "urgent", "type": "boolean", "description": "Is blocked"},
    ]
    cells = {"Q1: kind": "a", "urgent": True}
    actors.parts[ROWS] = lambda prompt: gives(dict.fromkeys(re.findall(r"row\d+", prompt), cells))
    view = watched.launch("tabulate", ARGS | {"columns": columns})
    mended = ["Q1: kind [a | d]: Its sort", "urgent [yes or no]: Loses money: any", "Amount [USD]"]

    def mend(_):
        cells.update({"Q1: kind": "d", "Amount [USD]": 3})
        return {"choice": "Fill the rest", "value": {"task": ARGS["task"], "columns": mended}}

    shown = watched.answer(mend).default["value"]["columns"]
    assert shown == ["Q1: kind [a | b, c]: Its kind", "urgent [yes or no]: Is blocked"]
    assert watched.finish(view).ended.result["rows"][0].items() >= cells.items()
    assert "- Q1: kind: Its sort\n- urgent: Loses money: any\n- Amount [USD]" in actors.prompts[-1]


def test_the_estimate_allows_for_rows_that_share_an_agent(watched, actors, project, monkeypatch):
    monkeypatch.setattr(model_server, "INPUT_TOKENS", 2000)
    actors.parts[ROWS] = lambda prompt: [shouts(prompt)[0] | {"tokens": 10 * prompt.count("\nrow")}]
    project.write("in.csv", "name\n" + "".join(f"name {n}\n" for n in range(405)))
    view = watched.launch("tabulate", ARGS)
    sample = watched.until(lambda: view.questions and view.summary().usage)
    question = watched.answer(lambda asked: asked.default)
    spent = watched.finish(view).summary().usage.tokens - sample.tokens
    assert 0.9 < int(re.search(r"(\d+)k tokens", question.text)[1]) * 1000 / spent < 1.1


def test_a_table_goes_beside_a_source_elsewhere_and_replaces_nothing(stage, project, tmp_path_factory):
    source = tmp_path_factory.mktemp("downloads") / "people.csv"
    source.write_text("name\na\n")
    source.with_name("people-table.xlsx").write_text("mine")
    view = run(stage, source=str(source), allow=[f"external:{source}"])
    assert saved(project, view.ended.result["output"]).rows == [["a", "A"]]
    assert list(view.files) == [str(source.with_name("people-table-2.xlsx"))]
    assert not any(project.path.glob("*.xlsx"))
    again = run(stage, source=str(source), allow=[f"external:{source}"])
    assert list(again.files) == [str(source.with_name("people-table-3.xlsx"))]


@pytest.mark.parametrize("is_edited", [False, True])
def test_a_retry_replaces_its_own_table_elsewhere_unless_edited(
    stage, actors, project, tmp_path_factory, is_edited
):
    source = tmp_path_factory.mktemp("downloads") / "people.csv"
    source.write_text("name\nann\nbob\n")
    first, second = source.with_name("people-table.xlsx"), source.with_name("people-table-2.xlsx")
    actors.parts[ROWS] = lambda prompt: shouts(re.sub(".*bob.*", "", prompt)) * 3
    view = run(stage, source=str(source), allow=[f"external:{source}"])
    assert saved(project, str(first)).columns[-1] == "Problem"
    if is_edited:
        first.write_text("mine")

    actors.parts[ROWS] = shouts
    output = stage.resume(view, retry_failed=True).ended.result["output"]
    assert output == (second if is_edited else first).as_posix()
    assert saved(project, output).rows == [["ann", "ANN"], ["bob", "BOB"]]
    assert first.read_text() == "mine" if is_edited else not second.exists()


def test_what_excel_cannot_hold_is_saved_as_csv(stage, project):
    project.write("in.csv", f"name\n{'a' * 40_000}\n")
    assert saved(project, run(stage).ended.result["output"]).rows == [["a" * 40_000, "A" * 40_000]]


def test_it_asks_which_sheet_or_names_the_cause(watched, project):
    book = xlsx(Old=[["name"], ["a"]], New=[["name", "loud"], ["b", ""]])
    (project.path / "in.xlsx").write_bytes(book)
    view = watched.launch("tabulate", ARGS | {"source": "in.xlsx"})
    assert watched.answer(lambda _: "New").choices == ["Old", "New"]
    result = watched.finish(view).ended.result
    assert (result["rows"], result["newColumns"]) == ([{"name": "b", "loud": "B"}], ["loud"])


@pytest.mark.parametrize(
    ("args", "cause"),
    [
        ({"output": "./in.csv"}, "would overwrite the source"),
        ({"output": "out.pdf"}, "must end in"),
        ({"output": "../out.csv"}, "outside the workspace"),
        ({"source": "none/*.pdf"}, "There is no file"),
        ({"source": "two.xlsx"}, "several sheets: A, B"),
        ({"source": "../elsewhere.csv"}, "--allow external:"),
    ],
)
def test_a_mistake_is_named_before_anything_is_paid(stage, actors, project, args, cause):
    (project.path / "two.xlsx").write_bytes(xlsx(A=[["a"]], B=[["b"]]))
    assert cause in run(stage, "failed", **args).ended.error
    assert actors.prompts == []


def test_a_folder_of_documents_elsewhere(stage, actors, project, tmp_path_factory):
    folder = tmp_path_factory.mktemp("papers") / "[2026]"
    folder.mkdir()
    files = {"10.PDF": pdf("mark10"), "2.docx": docx("mark2"), "3.pdf": locked_pdf(), "~$2.docx": b"lock"}
    for name, content in (files | {"id_rsa": b"mark0"}).items():
        (folder / name).write_bytes(content)
    actors.parts = {
        "Propose": gives([{"name": "Mark", "type": "number", "description": "Its mark"}]),
        "Fill": lambda prompt: gives({"columns": {"Mark": int(re.search(r"mark(\d+)", prompt)[1])}}),
    }
    rule = f"external:{folder.parent}"
    view = run(stage, source=str(folder), columns=[], output="marks.csv", allow=[rule])
    two, locked, ten = saved(project, "marks.csv").rows
    assert (two, ten) == (["2.docx", "2", ""], ["10.PDF", "10", ""]) and "password" in locked[2]
    assert label_of(stage, view, 2) == "10.PDF"
