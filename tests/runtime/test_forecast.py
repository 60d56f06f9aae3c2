"""The forecast of a live run, on records whose times are known."""

import pytest

from mimoflow_desktop.core import events as ev
from mimoflow_desktop.core.conversation import Usage
from mimoflow_desktop.core.questions import Question
from mimoflow_desktop.runtime.record.forecast import Forecast, forecast_of
from mimoflow_desktop.runtime.record.history import view_of

ASKED = ev.QuestionAsked(5, Question(call=5, label="a", id="id-1", text="Go on?"), time=11)


def run(done, running, queued, cost=0.5, more=()):
    """Those that are done took ten seconds each, and those that are running began then."""
    events = [ev.PassStarted("test", "", "", "", ev.RunOptions(), 0, 0)]
    calls = range(1, done + running + queued + 1)
    events += [ev.CallIssued(call, "agent", "key", line=2) for call in calls]
    events += [ev.CallStarted(call) for call in calls[:done]]
    for call in calls[:done]:
        events += [ev.MessageRecorded(call, usage=Usage(cost=cost), time=10), ev.CallFinished(call, time=10)]
    events += [ev.CallStarted(call, time=10) for call in calls[done : done + running]]
    for seq, event in enumerate(events := [*events, *more], 1):
        event.seq = seq
    return view_of("id", events)


def test_it_spreads_the_work_that_is_left_over_the_agents_at_work():
    assert forecast_of(run(4, 4, 8), now=14) == Forecast(agents=12, seconds=26, cost=6)
    assert forecast_of(run(4, 4, 0, cost=None), now=14) == Forecast(agents=4, seconds=6, cost=None)


@pytest.mark.parametrize(
    ("view", "now"),
    [
        pytest.param(run(2, 2, 8), 14, id="too few have finished"),
        pytest.param(run(4, 60, 0), 14, id="only the quickest have finished"),
        pytest.param(run(4, 4, 8), 31, id="one is unlike those that finished"),
        pytest.param(run(4, 1, 0), 22, id="all are overdue"),
        pytest.param(run(4, 4, 0, more=[ev.CallIssued(9, "agent", "key", line=7)]), 14, id="another kind"),
        pytest.param(run(4, 4, 0, more=[ASKED]), 14, id="a person"),
        pytest.param(run(4, 0, 0), 14, id="nobody is at work"),
    ],
)
def test_it_says_nothing_when_it_cannot_tell(view, now):
    assert forecast_of(view, now) is None
