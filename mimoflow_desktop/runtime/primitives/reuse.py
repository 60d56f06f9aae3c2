"""Takes an agent's answer from an earlier run, if it still holds. `docs/reference/resume.md` gives the rules.

The earlier conversation is copied into this run, and the agent goes on from its end like one that resumes:
it reads its result and runs its check, with no request to a model.
"""

import asyncio
import hashlib
from collections import Counter, defaultdict
from dataclasses import dataclass

import msgspec

from mimoflow_desktop.agents.recheck import NotReusable, recheck
from mimoflow_desktop.agents.tools.builtin.today import names_another_day
from mimoflow_desktop.agents.tools.toolbox import Toolbox
from mimoflow_desktop.core.conversation import Briefing, Compacted, Message, Reply, Usage
from mimoflow_desktop.core.events import LAST_RUN, AgentBriefed, AnswerReused
from mimoflow_desktop.core.language import tr
from mimoflow_desktop.runtime.context.call import CallContext
from mimoflow_desktop.runtime.context.permissions import CallToolContext
from mimoflow_desktop.runtime.context.run import RunContext
from mimoflow_desktop.runtime.record.history import stored_conversation
from mimoflow_desktop.runtime.record.journal import CallRecord, Journal


def fingerprint(model: str, effort: str | None, briefing: Briefing, task: Message) -> str:
    """A digest of all that an agent starts with."""
    return hashlib.blake2b(msgspec.json.encode([model, effort, briefing, task]), digest_size=12).hexdigest()


@dataclass(frozen=True)
class EarlierAnswer:
    """A conversation of the earlier run that still holds."""

    briefing: Briefing
    messages: list[Message]

    def record_as_used(self, call: CallContext) -> None:
        paid = (each.usage for each in self.messages if isinstance(each, Reply | Compacted))
        saved = sum(paid, Usage())
        call.run.cap.output_tokens += saved.output  # so a script that loops on its budget stops as before
        call.run.recorder.add(AnswerReused(call.id, call.run.options.reuse, saved))


class EarlierRun:
    """The run that `RunOptions.reuse` names, as one pass sees it."""

    def __init__(self, run: RunContext) -> None:
        self._run, self._store, self._id = run, run.resources.store.runs, run.options.reuse
        self._calls: defaultdict[str, list[CallRecord]] = defaultdict(list)  # its agents, by key
        self._journal = Journal()
        self._ranks: list[int] = []  # for each call of this run, how many before it have its key
        self._keys: Counter[str] = Counter()

    async def answer_for(
        self, call: CallContext, briefings: dict[str, Briefing], toolbox: Toolbox
    ) -> EarlierAnswer | None:
        """`briefings` has those that the agent could start with today, by their fingerprints."""
        record = call.record
        if record.briefing or record.since or record.notes:  # it continues, or a person has stepped in
            return None
        await self._run.once("earlier run", self._load)
        twins, rank = self._calls.get(record.key, []), self._rank(record)
        if rank >= len(twins) or not twins[rank].briefing:
            return None
        earlier = await asyncio.to_thread(stored_conversation, self._store, self._id, twins[rank].id)
        if not earlier.fingerprint:
            return None
        try:
            if earlier.fingerprint not in briefings:
                raise NotReusable(_why_it_starts_otherwise(self._journal.briefings[twins[rank].briefing]))
            messages = await recheck(earlier.messages, toolbox, CallToolContext(call))
        except NotReusable as reason:
            self._run.note_once(str(reason))
            return None
        return EarlierAnswer(briefings[earlier.fingerprint], messages)

    async def _load(self) -> None:
        events = await asyncio.to_thread(self._store.read, self._id, bodies=[AgentBriefed])
        if not events:
            gone = tr("Run {run} has been deleted, so nothing more is reused.", run=self._id)
            self._run.note_once(tr("There is no earlier run to reuse.") if self._id == LAST_RUN else gone)
        self._journal = await asyncio.to_thread(Journal, events)
        for record in self._journal.records.values():
            if record.is_agent and not record.retired:
                self._calls[record.key].append(record)

    def _rank(self, record: CallRecord) -> int:
        """How many identical calls came before it. They pair up in order, so three votes stay three."""
        records = self._run.recorder.journal.records
        for call in range(len(self._ranks) + 1, record.id + 1):
            self._ranks.append(self._keys[records[call].key])
            self._keys[records[call].key] += 1
        return self._ranks[record.id - 1]


def _why_it_starts_otherwise(earlier: Briefing) -> str:
    if names_another_day(earlier):
        return tr("Agents whose instructions gave another day's date run again.")
    return tr("Agents whose model, effort, tools or instructions have changed run again.")
