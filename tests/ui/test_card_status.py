"""A card paints the status that its agent has."""

import pytest
from PySide6.QtGui import QColor

from mimoflow_desktop.ui.theme.tokens import colours
from support.run_page import said, watch

AGENTS = """await parallel([
    () => agent(P('done'), {label: 'first'}),
    () => agent(P('failed', {fail: [400]}), {label: 'second'}),
    () => agent(P('refused', {tool: 'read', input: {path: '/etc/hostname'}}, {}), {label: 'third'}),
    () => agent(P('held', {gate: 'go'}), {label: 'fourth'}),
])"""


def painted_tones(watcher, label):
    """The status colours in the corner of its card that holds the icon."""
    cards = watcher.cards
    card = cards.visualRect(cards.model().index(watcher.row(label), 0))
    image = cards.viewport().grab(card.adjusted(8, 6, 50 - card.width(), 28 - card.height())).toImage()
    pixels = [image.pixelColor(x, y) for x in range(image.width()) for y in range(image.height())]

    def near(one, other):
        return sum(abs(a - b) for a, b in zip(one.getRgb(), other.getRgb(), strict=True)) < 40

    tones = ("good", "bad", "warn")
    return {tone for tone in tones if any(near(pixel, QColor(colours().of(tone))) for pixel in pixels)}


@pytest.mark.usefixtures("model")
def test_each_card_paints_and_speaks_its_own_status(user):
    watcher = watch(user, AGENTS)
    user.until(lambda: user.app.service.inbox.items)
    user.until(lambda: watcher.view.root.counts["completed"] == watcher.view.root.counts["failed"] == 1)
    expected = {
        "first": ("Done", {"good"}),
        "second": ("Failed", {"bad"}),
        "third": ("Waiting for you", {"warn"}),
        "fourth": ("Running", set()),
    }
    for label, (status, tones) in expected.items():
        assert said(watcher.cards)[watcher.row(label)].startswith(f"{label} · {status}")
        assert painted_tones(watcher, label) == tones

    user.wait(user.app.service.cancel(watcher.view.id))
    watcher.ends("cancelled")
    watcher.tab("Agents")
    assert said(watcher.cards)[watcher.row("fourth")].startswith("fourth · Unfinished")
    assert painted_tones(watcher, "fourth") == {"warn"}
