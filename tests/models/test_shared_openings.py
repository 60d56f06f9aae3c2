"""What sibling agents share is cached once, and the model still reads each task as it was written."""

import json
import random
import time

import pytest

from mimoflow_desktop.core.conversation import Briefing, Prompt, Reply, ToolCall, ToolResult
from support.bill import Bill

DIFF = "".join(f"+ changed line {n}\n" for n in range(1000))
MARKING = ["anthropic/m", "openrouter/anthropic/m", "openai/gpt-9-test"]
LATER = [Reply("", calls=[ToolCall("a", "read", "{}")]), ToolResult("a", "text")]


def task_blocks(request):
    messages = request.body.get("messages") or request.body["input"]
    content = next(message["content"] for message in messages if message.get("role") == "user")
    return [{"text": content}] if isinstance(content, str) else content


def texts(request):
    return [block["text"] for block in task_blocks(request)]


def ask_together(client, name, tasks, **options):
    replies = client.together(*(client.asking(name, Prompt(task), **options) for task in tasks))
    assert [reply.text for reply in replies] == ["ok"] * len(tasks)


def hold_the_first(stage):
    """Gives a list that will hold how many requests had come when the first was answered."""
    arrived = []

    def first(request):
        time.sleep(0.1)
        arrived.append(len(stage.requests))
        return stage.ok(request)

    stage.answers = [first, stage.ok]
    return arrived


def test_a_run_pays_to_cache_a_shared_opening_once(project, model, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_BASE_URL", model.url)
    monkeypatch.setenv("ANTHROPIC_API_KEY", "not-a-real-key")
    model.bill = Bill()
    plan = json.dumps({"steps": [{"tool": "read", "input": {"path": "a.txt"}}, {"say": "done"}]})
    body = f"return parallel([...'abcdefgh'].map(n => () => agent({json.dumps(DIFF)} + n + '@@{plan}@@')))"
    report = project.json("run", project.workflow(body), "--model", "anthropic/m", "--max-concurrent", 4)
    assert report["result"] == ["done"] * 8
    writes = [entry["usage"]["cache_creation_input_tokens"] for entry in model.log]
    assert [tokens > len(DIFF) // 8 for tokens in writes] == [True] + [False] * 15


@pytest.mark.parametrize("name", [*MARKING, "deepseek/m", "openai/gpt-5"])
def test_siblings_start_once_their_opening_is_cached(client, stage, name):
    client.open(name)
    arrived, tasks = hold_the_first(stage), [f"{DIFF}Check finding {n}." for n in range(4)]
    ask_together(client, name, tasks)
    assert arrived == [1]
    assert sorted("".join(texts(request)) for request in stage.requests) == tasks
    if name in MARKING:
        [opening] = {texts(request)[0] for request in stage.requests}
        assert opening.endswith("\n") and len(opening) > len(DIFF) - 600
        assert all("cache" in json.dumps(task_blocks(request)[0]) for request in stage.requests)
    else:
        assert all(len(texts(request)) == 1 for request in stage.requests)


def test_siblings_wait_for_a_long_briefing_to_be_cached(client, stage):
    arrived = hold_the_first(stage)
    ask_together(client, "anthropic/m", list("abcd"), briefing=Briefing("Some advice. " * 400, []))
    assert arrived == [1]


@pytest.mark.parametrize("name", [*MARKING, "deepseek/m"])
def test_tasks_that_share_nothing_neither_wait_nor_are_cut(client, stage, name):
    ask_together(client, name, [f"Check finding {n}.\n{DIFF}" for n in range(4)])
    assert client.heard.waits == []
    assert all(len(texts(request)) == 1 for request in stage.requests)


def test_each_group_gets_the_opening_that_saves_it_most(client, stage):
    client.open("anthropic/m")
    tasks = [f"{DIFF[:3000]}{group}{DIFF}{n // 2}{DIFF[:1500]}{n}" for group in "ab" for n in range(6)]
    ask_together(client, "anthropic/m", tasks)
    openings = {texts(request)[0] for request in stage.requests}
    assert len(openings) == 2 and all(len(opening) > len(DIFF) for opening in openings)


def test_a_task_is_cut_alike_on_every_turn_and_has_four_marks_at_most(client, stage):
    first, second = Prompt(DIFF + "a"), Prompt(DIFF + "b")
    for messages in [first], [second], [first, *LATER], [second, *LATER]:
        client.ask("anthropic/m", *messages)
    cuts = [texts(request) for request in stage.requests]
    assert cuts[:2] == cuts[2:] and list(map(len, cuts[:2])) == [1, 2]
    assert stage.requests[-1].raw.count(b"cache_control") == 4


def test_after_a_refusal_one_request_goes_first_again(client, stage):
    client.open("anthropic/m")
    tasks = [DIFF + own for own in "abc"]
    stage.answers = [(401, {"error": {"message": "invalid x-api-key"}})]
    client.together(*(client.asking("anthropic/m", Prompt(task)) for task in tasks))
    stage.requests.clear()
    arrived = hold_the_first(stage)
    ask_together(client, "anthropic/m", tasks)
    assert arrived == [1]


@pytest.mark.parametrize("seed", range(8))
def test_any_task_arrives_whole_and_in_no_blank_block(client, stage, seed):
    client.open("anthropic/m")
    chance = random.Random(seed)
    pieces = ["word ", "\n", "\r\n", "中文😀", " " * 3000, "\n" * 700, "x" * 3000]
    shared = "".join(chance.choices(pieces, k=12)) + "."
    tasks = [shared + "".join(chance.choices(pieces, k=chance.randrange(3))) for _ in range(5)]
    ask_together(client, "anthropic/m", tasks)
    assert sorted("".join(texts(request)) for request in stage.requests) == sorted(tasks)
    assert all(text.strip() for request in stage.requests for text in texts(request))
