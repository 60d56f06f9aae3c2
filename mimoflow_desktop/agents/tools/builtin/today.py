"""The `today` tool, which gives the date to agents whose answers may be reused on a later day.

An answer that was given under "Today is ..." holds only on that day. With the tool, the date is one more
result to compare, and only the agents that asked for it are bound to it.
"""

import datetime
import re

from msgspec import Struct

from mimoflow_desktop.agents.tools.tool import Invocation, tool
from mimoflow_desktop.core.conversation import Briefing, ToolResult

DATE_SENTENCE = re.compile(r"Today is ([\d-]+)\.")  # in `prompts.system_prompt`
ASK_FOR_DATE = "You do not know today's date. If the task depends on it, call the today tool."


class TodayArguments(Struct):
    pass


@tool("Get today's date.")
async def today(call: Invocation, given: TodayArguments) -> ToolResult:
    date = str(datetime.date.today())
    return ToolResult(call.id, date, summary=date)


def with_today_tool(briefing: Briefing) -> Briefing:
    """The briefing, with the tool in place of the date."""
    system = DATE_SENTENCE.sub(ASK_FOR_DATE, briefing.system, count=1)
    return Briefing(system, [*briefing.tools, today.spec])


def names_another_day(briefing: Briefing) -> bool:
    found = DATE_SENTENCE.search(briefing.system)
    return found is not None and found[1] != str(datetime.date.today())
