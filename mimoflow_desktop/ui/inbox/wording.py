"""What an item of the inbox asks, in words."""

from mimoflow_desktop.core.language import plural, tr
from mimoflow_desktop.core.values import one_line, spelled_out
from mimoflow_desktop.runtime import Approval, FanOut, InboxItem, Question
from mimoflow_desktop.ui.formatting import unmarked


def asks(item: InboxItem) -> str:
    who = one_line(item.label or item.run_name, 40)
    match item:
        case Question():
            return tr("{who} has a question", who=who)
        case FanOut():
            more = plural(
                item.waiting, tr("{who} wants to start 1 more agent"), tr("{who} wants to start {n} agents")
            )
            return more.format(who=one_line(item.run_name, 60))
        case Approval(need=need) if need.is_command:
            return tr("{who} wants to run a command outside the sandbox", who=who)
        case Approval(need=need):
            return {
                "edit": tr("{who} wants to change a file"),
                "bash": tr("{who} wants to run a command"),
                "web": tr("{who} wants to use the web"),
                "mcp": tr("{who} wants to use an MCP server"),
                "external": tr("{who} wants something private, or outside the project"),
            }[need.kind].format(who=who)


def gist(item: InboxItem) -> str:
    match item:
        case Question():
            return unmarked(item.text.strip().partition("\n")[0])
        case FanOut():
            return item.model
        case Approval():
            return one_line(spelled_out(item.need.subject))
