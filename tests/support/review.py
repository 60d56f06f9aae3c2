"""Runs workflows that leave worktrees, and decides on those, with no window."""

import json

from mimoflow_desktop.core.events import RunOptions
from mimoflow_desktop.runtime.review import queue
from mimoflow_desktop.runtime.review.decisions import Review
from support.scripts import MODEL, script


class Bench:
    def __init__(self, wait, service, project):
        self.wait, self.service, self.project, self.review = wait, service, project, Review(service)

    def run(self, *agents, **options):
        """Each agent is its steps and its check. Gives the ids of the worktrees."""
        body = "".join(
            f"await agent(P('a{n}', {steps}), {json.dumps({'isolation': 'worktree'} | ({'check': check} if check else {}))});"
            for n, (steps, check) in enumerate(agents)
        )
        chosen = RunOptions(MODEL, allow=["bash"], **options)
        self.view = self.finish(self.service.start(script(body), self.project.path, options=chosen))
        return [item.id for item in self.items()]

    def finish(self, starting):
        view = self.wait(starting)
        self.wait(self.service.wait(view.id))
        return view

    def items(self):
        return queue.read_queue(self.service.store, self.project.path).items

    def entry(self, id):
        return self.wait(self.review.entry(id))

    def checkout(self):
        return self.project.git("rev-parse", "HEAD"), self.project.git("status", "--porcelain")


def committed(bench, id):
    return bench.project.git("diff", "--name-only", f"...{bench.entry(id).worktree.branch}").split()
