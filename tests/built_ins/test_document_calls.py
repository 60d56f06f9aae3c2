from support.documents import pdf

ROUND_TRIP = """
await writeTable('out/t.xlsx', {columns: ['id', 'sum'], rows: [['007', 'two']]})
return [await readTable('out/t.xlsx'), await exists('out/t.xlsx')]"""
READ_BACK = [{"columns": ["id", "sum"], "rows": [["007", "two"]], "above": []}, True]


def test_a_table_is_written_and_read_back(stage, project):
    view = stage.run(ROUND_TRIP)
    assert (view.ended.result, list(view.files)) == (READ_BACK, ["out/t.xlsx"])


def test_a_dry_run_keeps_a_table_in_memory(stage, project):
    assert stage.result(ROUND_TRIP, dry=True) == READ_BACK
    assert not (project.path / "out").exists()


def test_resume_keeps_the_text_that_was_built_on(stage, project):
    (project.path / "a.pdf").write_bytes(pdf("first"))
    view = stage.run("const {text} = await readDocument('a.pdf'); await writeFile('b', 'x'); return text")
    (project.path / "a.pdf").write_bytes(pdf("second"))
    assert "first" in stage.resume(view).ended.result


def test_a_ragged_table_is_refused(stage):
    view = stage.run("await writeTable('t.csv', {columns: ['a'], rows: [[1], [2, 3]]})")
    assert "Row 2 has 2 cells" in view.ended.error


def test_a_table_replaces_only_what_the_same_job_wrote(stage, project):
    def write(cell, **args):
        return stage.result(
            f"return writeTable('out/t.csv', {{columns: ['a'], rows: [[{cell}]]}})", args=args
        )

    assert [write(1), write(2), write(3, task="another")] == ["out/t.csv", "out/t.csv", "out/t-2.csv"]
    project.write("out/t.csv", "edited by hand")
    assert [write(4), write(5)] == ["out/t-3.csv"] * 2
    assert project.read("out/t.csv") == "edited by hand" and "5" in project.read("out/t-3.csv")


def test_two_tables_beside_one_source_are_both_kept(stage, project, tmp_path_factory):
    source = tmp_path_factory.mktemp("downloads") / "in.csv"
    source.write_text("a\n1\n")
    script = """for (const name of ["x", "y"])
        await writeTable(`${name}.csv`, {columns: [name], rows: []}, {beside: args.source})"""
    stage.run(script, args={"source": str(source)}, allow=[f"external:{source}"])
    written = [source.with_name(name).read_text("utf-8-sig") for name in ("in-table.csv", "in-table-2.csv")]
    assert written == ["x\n", "y\n"]
