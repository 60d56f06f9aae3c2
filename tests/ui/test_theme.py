import typing

import pytest
from PySide6.QtGui import QColor, QPalette

from mimoflow_desktop.ui.theme import tokens


def luminance(colour):
    channels = [c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in QColor(colour).getRgbF()]
    return 0.2126 * channels[0] + 0.7152 * channels[1] + 0.0722 * channels[2]


@pytest.mark.parametrize("theme", [tokens.LIGHT, tokens.DARK])
def test_every_tone_meets_wcag_aa_on_every_surface(theme):
    surfaces = ("page", "side", "card", "chip", "selected", "hover", "notice", "added", "removed")
    pairs = [(tone, surface) for tone in (*typing.get_args(tokens.Tone), "keyword") for surface in surfaces]
    for pair in [*pairs, ("on_accent", "accent")]:
        dark, light = sorted(luminance(getattr(theme, name)) for name in pair)
        assert (light + 0.05) / (dark + 0.05) >= 4.5, pair


def test_the_theme_changes_while_a_run_goes_on(user, model):
    view = user.start("return agent(P('a', {gate: 'g', say: 'A'}))")
    assert tokens.colours() is tokens.LIGHT
    user.wait(user.app.set(("theme",), "dark"))
    assert user.window.grab().toImage().pixelColor(300, 2).lightness() < 60
    hint = user.window.sidebar.search.palette().color(QPalette.ColorRole.PlaceholderText)
    assert hint == tokens.DARK.of("muted")
    model.open("g")
    assert user.until(lambda: view.ended).result == "A"
