import asyncio
from contextlib import AsyncExitStack

import pytest

from mimoflow_desktop.runtime.service import open_service
from support.review import Bench


@pytest.fixture
def bench(project, model):
    stack = AsyncExitStack()
    with asyncio.Runner() as runner:
        yield Bench(runner.run, runner.run(stack.enter_async_context(open_service())), project)
        runner.run(stack.aclose())
