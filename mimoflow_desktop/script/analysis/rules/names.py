"""Names that mean nothing: of variables, options, agent types, models and workflows."""

from collections.abc import Iterator, Mapping

from tree_sitter import Node

from mimoflow_desktop.core.language import tr
from mimoflow_desktop.script.analysis.findings import Finding, misspelt, nearest, quoted
from mimoflow_desktop.script.analysis.usage import NameUsage
from mimoflow_desktop.script.lookup import NAME, SUFFIXES
from mimoflow_desktop.script.reading.syntax import field
from mimoflow_desktop.script.vocabulary import Signature

# What an option, or `workflow()`, can name in some project, each with a line of help.
Names = Mapping[str, Mapping[str, str]]
MOST_UNDEFINED = 20  # each suggestion compares a name with all the others


def name_findings(usage: NameUsage, names: Names) -> Iterator[Finding]:
    yield from _undefined(usage)
    for primitive in usage.vocabulary.values():
        for call in usage.calls(primitive.name):
            yield from _unknown_options(primitive, usage.options(primitive, call))
    yield from _not_isolating(usage)

    types, models = (usage.given_as(option, "agent", "skill") for option in ("agentType", "model"))
    workflows = usage.first_arguments("workflow")
    for nodes, kind, message in (
        (types, "agentType", tr("There is no agent type “{name}”.")),
        (models, "model", tr("“{name}” names no model, so the run's model is used.")),
        (workflows, "workflow", tr("There is no workflow named “{name}”.")),
    ):
        if kind in names:
            yield from _unlisted(usage, nodes, names[kind], message)


def _undefined(usage: NameUsage) -> Iterator[Finding]:
    for name in usage.undeclared()[:MOST_UNDEFINED]:
        defined = (*usage.declared, *sorted(usage.globals))
        alike = [each for each in defined if each[0].lower() == name[0].lower()]
        first = usage.uses[name][0]
        written = str if first.type == "identifier" else f"{name}: {{}}".format  # as in `{ name }`
        yield misspelt(first, tr("“{name}” is not defined.", name=name), nearest(name, alike), written)


def _unknown_options(primitive: Signature, given: dict[str, Node]) -> Iterator[Finding]:
    known = {name for option in primitive.options for name in (option.name, *option.spellings)}
    unused = [option.name for option in primitive.options if option.name not in given]
    for name, entry in given.items():
        if name not in known:
            message = tr("{call}() has no option “{name}”.", call=primitive.name, name=name)
            written = str if entry.type == "pair" else f"{{}}: {name}".format  # as in `{ name }`
            yield misspelt(field(entry, "key"), message, nearest(name, unused), written)


def _not_isolating(usage: NameUsage) -> Iterator[Finding]:
    for node in usage.given_as("isolation", "agent", "skill"):
        word = usage.value(node)
        if isinstance(word, str) and word not in ("", "none", "worktree"):
            message = tr("“{word}” does not isolate an agent: it would work in your own files.", word=word)
            yield misspelt(node, message, nearest(word, ["worktree"]), quoted)


def _unlisted(
    usage: NameUsage, nodes: list[Node], known: Mapping[str, str], message: str
) -> Iterator[Finding]:
    """Paths, source text and `provider/model` are not names."""
    folded = {name.casefold() for name in known}
    for node in nodes:
        word = usage.value(node)
        is_name = isinstance(word, str) and NAME.fullmatch(word) and not word.endswith(SUFFIXES)
        if is_name and word.casefold() not in folded:
            yield misspelt(node, message.format(name=word), nearest(word, known), quoted)
