import pytest

from mimoflow_desktop.core.errors import Refused
from mimoflow_desktop.runtime.attachments import SAMPLE
from mimoflow_desktop.runtime.authoring import trial_args
from support.scripts import script

TAKES = "args: {properties: {one: {format: 'attachment'}, many: {type: 'array', format: 'attachment'}}}"


def test_a_resume_reads_the_file_as_it_was_and_deleting_the_run_deletes_it(flow, tmp_path, home):
    note = tmp_path / "笔记 1.txt"
    note.write_text("mark88")
    view = flow.run("throw new Error('later')", meta=TAKES, args={"one": str(note)})
    note.unlink()
    flow.resume(view, "await agent(P('a', R(args.one), {})); return readFile(args.one)")
    assert view.ended.result == "mark88"
    assert any("1\tmark88" in getattr(message, "text", "") for message in flow.messages(view))
    flow.wait(flow.service.history.delete(view.id))
    assert not list((home / "attachments").iterdir())


def test_files_of_one_name_stay_apart_and_a_dry_run_keeps_none(flow, tmp_path, home):
    (tmp_path / "a.txt").write_text("other")
    args = {"many": ["a.txt", str(tmp_path / "a.txt")]}
    texts = flow.result(
        "return Promise.all(args.many.map((f) => readFile(f)))", meta=TAKES, args=args, dry=True
    )
    assert texts == [(flow.project.path / "a.txt").read_text(), "other"]
    assert not list((home / "attachments").iterdir())


def test_nothing_can_change_an_attachment(flow):
    view = flow.run("await writeFile(args.one, 'new')", meta=TAKES, args={"one": "a.txt"})
    assert "no tool or script may write" in view.ended.error


@pytest.mark.parametrize(
    ("files", "why"),
    [(["gone.txt"], "not a file"), (["."], "not a file"), ([".env"], "secrets"), (["big"], "over 50 MB")],
)
def test_what_cannot_be_attached_is_refused_before_the_run(flow, files, why):
    (flow.project.path / ".env").write_text("KEY=1")
    with (flow.project.path / "big").open("wb") as big:
        big.truncate(51 << 20)
    with pytest.raises(Refused, match=why):
        flow.start("return 1", meta=TAKES, args={"many": files})


def test_a_script_cannot_attach_a_file_by_itself(flow):
    with pytest.raises(Refused, match="cannot have a default"):
        flow.start("return 1", meta="args: {properties: {one: {format: 'attachment', default: 'a.txt'}}}")


def test_nor_through_a_default_for_all_arguments(flow):
    meta = "args: {default: 'a.txt', required: ['one'], properties: {one: {format: 'attachment'}}}"
    with pytest.raises(Refused, match="cannot have a default"):
        flow.start("return 1", meta=meta)


@pytest.mark.parametrize("offer", ["", "const: 'a.txt'", "enum: ['a.txt']", "type: 'array', minItems: 1"])
def test_a_rehearsal_gets_a_sample_and_no_file_that_the_script_names(flow, offer):
    meta = f"args: {{required: ['one'], properties: {{one: {{format: 'attachment', {offer}}}}}}}"
    _, args = trial_args(script("return 1", meta=meta))
    assert args["one"] in (str(SAMPLE), [str(SAMPLE)])
    if "a.txt" not in offer:
        text = flow.result("return readFile([args.one].flat()[0])", meta=meta, args=args, dry=True)
        assert text == SAMPLE.read_text()
