from contextlib import closing

import pytest

from mimoflow_desktop.runtime.record import recorder
from mimoflow_desktop.store import database
from support.runner import Runner


@pytest.fixture
def flow(project, model, monkeypatch):
    monkeypatch.setattr(database, "BUSY_SECONDS", 0.05)
    monkeypatch.setattr(recorder, "RETRY_S", 0.01)
    with closing(Runner(project)) as runner:
        yield runner
