"""Runs a built-in workflow with only the permissions it declares, against a model that plays parts."""

import json

from mimoflow_desktop.core.events import RunOptions
from mimoflow_desktop.core.paths import resource
from mimoflow_desktop.core.settings.limits import Limits
from mimoflow_desktop.runtime.engine.choices import wanted_rules
from mimoflow_desktop.runtime.record.ledger import UNDECIDED, entries
from mimoflow_desktop.script.source import read_script
from support.model_server import ModelServer, text_of
from support.runner import Runner
from support.scripts import MODEL

CRASH = [{"fail": [400]}]


def gives(value):
    return writes({}, value)


def writes(files, value):
    """An agent's steps: it writes each file with real tools, then gives `value`."""
    steps = [{"tool": "write", "input": {"path": path, "content": text}} for path, text in files.items()]
    return [*steps, {"say": value} if isinstance(value, str) else {"value": value}]


def in_turn(*plays):
    """A different play each time. The last repeats."""
    left = list(plays)
    return lambda _: left.pop(0) if len(left) > 1 else left[0]


class Actors(ModelServer):
    """`parts` maps a prompt's opening words to steps, or to a function from the prompt to steps."""

    def __init__(self):
        super().__init__()
        self.parts, self.prompts, self._plans = {}, [], {}

    def asked(self, opening):
        return [prompt for prompt in self.prompts if prompt.startswith(opening)]

    async def _answer(self, dialect, raw, writer):
        body = json.loads(raw)
        first = next(message for message in body["messages"] if message["role"] == "user")
        prompt = text_of(first["content"])
        if first is body["messages"][-1]:
            self.prompts.append(prompt)
            part = next((part for opening, part in self.parts.items() if prompt.startswith(opening)), CRASH)
            self._plans[prompt] = {"id": len(self.prompts), "steps": part(prompt) if callable(part) else part}
        first["content"] = f"@@{json.dumps(self._plans[prompt])}@@"
        await super()._answer(dialect, json.dumps(body).encode(), writer)


class Stage(Runner):
    def __init__(self, project, site, attended=False):
        super().__init__(project, attended)
        self._site = site

    def launch(self, name, args, dry=False, folder=".", allow=()):
        path = resource("workflows") / f"{name}.js"
        script = read_script(path.read_text("utf-8"), str(path), Limits())
        allow = [*allow, *wanted_rules(script), f"external:{self._site}/*"]
        options = RunOptions(model=MODEL, allow=allow, limits={"concurrency": 16})
        return self.wait(self.service.start(script, self.project.path / folder, args, options, dry))

    def play(self, name, args, status="completed", **how):
        """Also holds every workflow to leaving the user's branch and files as they were."""
        state = ("status", "--porcelain=v2", "--branch")
        before = self.project.git(*state)
        view = self.finish(self.launch(name, args, **how))
        assert view.status == status, view.ended
        assert self.project.git(*state) == before
        return view

    def answer(self, reply):
        """Answers the next question with `reply(question)`, and gives that question."""
        inbox = self.service.inbox
        question = self.until(lambda: next(iter(inbox.items), None))
        super().answer(question, reply(question))
        return question

    def in_review(self, view):
        return entries(self.service.store.worktrees, UNDECIDED, run=view.id)

    def changes(self, entry):
        """Each file that a worktree changed, with its text."""
        git, tree = self.project.git, entry.worktree
        names = git("diff", "--name-only", "-z", tree.base, tree.branch).split("\0")[:-1]
        return {name: git("show", f"{tree.branch}:{name}") for name in names}
