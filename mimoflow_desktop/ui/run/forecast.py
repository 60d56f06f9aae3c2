"""The line that says what a live run's unfinished agents will still cost and take."""

import math
import time

from mimoflow_desktop.core.language import tr
from mimoflow_desktop.runtime import Forecast, RunView, forecast_of
from mimoflow_desktop.ui.formatting import agent_count, duration, money
from mimoflow_desktop.ui.widgets.basics import Label, tip

EVERY_S = 1.0  # a forecast walks over all the agents


class ForecastLabel(Label):
    """Shows the forecast, and is hidden while there is none."""

    def __init__(self, view: RunView) -> None:
        super().__init__("", "small", "muted")
        self._view, self._made_at = view, -math.inf
        why = tr("Judged by the agents that have finished. The script may still ask for more.")
        self.setToolTip(tip(why))
        self.hide()

    def refresh(self) -> None:
        if self._view.ended or time.monotonic() - self._made_at >= EVERY_S:
            self._made_at = time.monotonic()
            forecast = forecast_of(self._view, time.time())
            self.say(_in_words(forecast) if forecast else "")


def _in_words(forecast: Forecast) -> str:
    agents, left = agent_count(forecast.agents), duration(math.ceil(forecast.seconds))
    if not forecast.cost:
        return tr("{agents} to go: about {time}", agents=agents, time=left)
    return tr("{agents} to go: about {time} and {cost}", agents=agents, time=left, cost=money(forecast.cost))
