import pytest
from built_ins.stage import CRASH, gives

NAME = "parallel-understand"


@pytest.fixture(autouse=True)
def cast(actors, project):
    project.write("src/核心.py", "")
    summary = {"purpose": "Does it", "key_files": ["src/核心.py"]}
    actors.parts = {
        "Divide": gives(["core", " Core", "cli"]),
        "Read": [{"tool": "read", "input": {"path": "a.txt"}}, *gives(summary)],
        "Write an": gives("Start at `src/核心.py`."),
    }


def test_end_to_end(stage, actors):
    assert stage.play(NAME, {}).ended.result == "Start at `src/核心.py`."
    assert len(actors.asked("Read")) == 2
    assert any("alpha" in entry["last"] for entry in actors.log)


def test_failed_readers_extra_subsystems_and_invented_paths_are_gaps(stage, actors):
    invented = gives({"purpose": "x", "key_files": ["a.txt:3", "made_up.py", "../out"]})
    actors.parts["Read"] = lambda prompt: CRASH if prompt.endswith("s1") else invented
    actors.parts["Write an"] = gives("See `src/no.py`.")
    result = stage.play(NAME, {"subsystems": [f"s{n}" for n in range(13)]}).ended.result
    for gap in ("s1: its reader failed", "s12: not read", "../out: cited", "src/no.py: cited"):
        assert gap in result
    assert result.count("made_up.py") == 1
    assert "a.txt" not in result
    assert len(actors.asked("Read")) == 12
    assert "made_up" not in actors.asked("Write an")[0]


def test_a_failed_writer_leaves_the_summaries(stage, actors):
    actors.parts["Write an"] = CRASH
    result = stage.play(NAME, {"focus": "入口在哪里"}).ended.result
    assert result.startswith("**此地图不完整**")
    assert "Does it" in result


def test_a_missing_folder_costs_nothing(stage, actors):
    assert "no folder nope" in stage.play(NAME, "nope", "failed").ended.error
    assert actors.prompts == []
