"""Finding the runs that mention a word, and the index that makes it quick. All of it blocks.

A run's events are indexed in passages. The index only knows which trigrams (three characters in a row) each
passage has, which keeps it small and suits Chinese. It rules passages out, and the others are scanned, along
with all that is not indexed yet. So results never depend on how far the index has got.
"""

from collections.abc import Iterator
from contextlib import suppress

import msgspec
from sqlalchemy import (
    ColumnElement,
    Connection,
    Select,
    Text,
    case,
    column,
    delete,
    exists,
    func,
    literal,
    select,
    table,
    true,
)

from mimoflow_desktop.core.events import MessageRecorded, tag_of
from mimoflow_desktop.store.database import Database, StoreError
from mimoflow_desktop.store.tables import events, passages, runs

PASSAGE_CHARACTERS = 100_000  # larger passages make a smaller index, which rules out less
MOST_TRIGRAMS = 50  # of one word
LAST_CHARACTER = "\U0010ffff"

# SQLite's FTS5 table, whose rowids are the ids of passages, and the list of its trigrams.
_index = table("search_index", column("rowid"), column("text"), column("search_index"))
_trigrams = table("search_trigrams", column("term"), column("doc"))

# The text that is searched, as JSON arrays, so that our own field names are left out.
_NOTED = func.json_extract(
    events.c.data, "$.name", "$.args", "$.result", "$.error", "$.text", "$.label", "$.subject", type_=Text
)
_SAID = func.json_extract(events.c.body, "$.text", "$.summary", type_=Text)
_IS_MESSAGE = events.c.kind == tag_of(MessageRecorded)
_INDEXED_UP_TO = (
    select(func.coalesce(func.max(passages.c.last_seq), 0))
    .where(passages.c.run == runs.c.id)
    .correlate(runs)
    .scalar_subquery()
)


def mentions(word: str) -> ColumnElement[bool]:
    """Whether a run has the word in its id, title or events. The case of ASCII letters is ignored."""
    in_json = msgspec.json.encode(word)[1:-1].lower().decode()

    def has(text: ColumnElement[str]) -> ColumnElement[bool]:
        return text.contains(in_json, autoescape=True)

    def in_events(which: ColumnElement[bool]) -> ColumnElement[bool]:
        # Looking at a whole column first saves parsing most of them.
        found = (has(events.c.data) & has(_NOTED)) | (_IS_MESSAGE & has(events.c.body) & has(_SAID))
        return exists().where(events.c.run == runs.c.id, which, found).correlate_except(events)

    named = runs.c.id.startswith(word, autoescape=True) | runs.c.title.contains(word, autoescape=True)
    named |= has(func.json_extract(runs.c.summary, "$.asked", "$.workflow", type_=Text))
    if len(word.encode()) == 1:  # nearly every passage has it, so a scan finds it sooner
        return named | in_events(true())
    in_a_passage = exists().where(
        passages.c.run == runs.c.id,
        (passages.c.id + 0).in_(_passages_with(in_json)),  # a bare id would be looked up anew for each run
        in_events(events.c.seq.between(passages.c.first_seq, passages.c.last_seq)),
    )
    return named | in_a_passage | in_events(events.c.seq > _INDEXED_UP_TO)


def _passages_with(word: str) -> Select[tuple[int]]:
    """The ids of the passages that may hold the word. A short one is the start of some trigram."""
    if len(word) < 3:
        return select(_trigrams.c.doc).where(_trigrams.c.term.between(word, word + LAST_CHARACTER * 2))
    trigrams = [word[at : at + 3] for at in range(min(len(word) - 2, MOST_TRIGRAMS))]
    quoted = ('"' + trigram.replace('"', '""') + '"' for trigram in trigrams)
    return select(_index.c.rowid).where(_index.c.search_index.match(" ".join(quoted)))


def indexing(database: Database) -> Iterator[str]:
    """Indexes what ended runs have added, newest first. Each step commits a passage, and gives its run."""
    has_more = exists().where(events.c.run == runs.c.id, events.c.seq > _INDEXED_UP_TO)
    query = select(runs.c.id).where(runs.c.status != "running", has_more).order_by(runs.c.created.desc())
    with database.reading() as connection:
        behind = connection.scalars(query).all()
    for run_id in behind:
        with suppress(StoreError):  # a damaged run is left to be scanned
            while _index_passage(database, run_id):
                yield run_id


def _index_passage(database: Database, run_id: str) -> bool:
    """Indexes a run's next passage. False if there is none, or another process was first."""
    text = func.lower(_NOTED + func.coalesce(case((_IS_MESSAGE, _SAID)), ""))
    texts, size = {}, 0
    with database.reading() as connection:
        after = connection.scalar(select(_INDEXED_UP_TO).select_from(runs).where(runs.c.id == run_id)) or 0
        rest = select(events.c.seq, text).where(events.c.run == run_id, events.c.seq > after)
        with connection.execute(rest.order_by(events.c.seq)) as rows:
            for seq, its_text in rows:
                texts[seq], size = its_text, size + len(its_text)
                if size >= PASSAGE_CHARACTERS:
                    break
    if not texts:
        return False
    passage = select(runs.c.id, literal(after + 1), literal(max(texts)))
    if_still_next = passage.where(runs.c.id == run_id, literal(after) == _INDEXED_UP_TO)
    with database.writing() as connection:
        added = connection.execute(
            passages.insert().from_select(["run", "first_seq", "last_seq"], if_still_next)
        )
        if added.rowcount:  # the two spaces let each of its last characters start a trigram
            connection.execute(
                _index.insert(), {"rowid": added.lastrowid, "text": "".join(texts.values()) + "  "}
            )
    return bool(added.rowcount)


def prune_index(connection: Connection) -> None:
    """Empties the index once half of it is of deleted runs, since it cannot drop single passages."""
    alive, indexed = (select(func.count()).select_from(each).scalar_subquery() for each in (passages, _index))
    if connection.scalar(select(alive * 2 <= indexed)):
        connection.execute(delete(passages))
        connection.execute(_index.insert(), {"search_index": "delete-all"})
