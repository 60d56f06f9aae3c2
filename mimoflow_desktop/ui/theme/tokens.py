"""Colours, type and spacing. Painted views read `colours()` at paint time, so they follow the theme."""

import functools
from dataclasses import dataclass
from typing import Literal

from pygments.token import Token, _TokenType
from PySide6.QtGui import QColor, QFont, QFontDatabase, QGuiApplication, QPalette

GAP = 8
MARGIN = 20
RADIUS = 8
CONTROL_RADIUS = 6
CONTROL_HEIGHT = 32
ICON = 14
SIDEBAR_WIDTH = 256
PANEL_WIDTH = 440

Tone = Literal["text", "muted", "accent", "good", "bad", "warn"]
Shade = Tone | Literal["page", "card", "chip", "border", "keyword"]
Type = Literal["title", "heading", "strong", "body", "small", "caption", "code"]


@dataclass(frozen=True)
class Colours:
    """Every `Tone` meets WCAG AA on `page`, `side`, `card`, `chip` and `selected`."""

    page: str
    side: str
    card: str
    chip: str
    border: str
    hover: str
    selected: str
    notice: str
    text: str
    muted: str
    accent: str
    on_accent: str
    good: str
    bad: str
    warn: str
    keyword: str
    added: str
    added_word: str
    removed: str
    removed_word: str

    def of(self, shade: Shade) -> QColor:
        return QColor(getattr(self, shade))


LIGHT = Colours(
    page="#ffffff",
    side="#f6f7f9",
    card="#ffffff",
    chip="#eceef1",
    border="#dfe2e7",
    hover="#eef0f4",
    selected="#e0e7f9",
    notice="#fff1cf",
    text="#1b1e24",
    muted="#5d6573",
    accent="#2a5bd7",
    on_accent="#ffffff",
    good="#127443",
    bad="#c0262d",
    warn="#8a5a00",
    keyword="#7a35d6",
    added="#e6f7ec",
    added_word="#b2ebc2",
    removed="#fdecec",
    removed_word="#f8c2c4",
)
DARK = Colours(
    page="#16171b",
    side="#111216",
    card="#1e2026",
    chip="#2a2d35",
    border="#2e313a",
    hover="#24272e",
    selected="#1e2740",
    notice="#33290f",
    text="#e8eaee",
    muted="#969caa",
    accent="#6e9bff",
    on_accent="#0d1220",
    good="#4cc38a",
    bad="#f57379",
    warn="#e5b045",
    keyword="#c79bff",
    added="#15301f",
    added_word="#1f5637",
    removed="#381b1e",
    removed_word="#68282d",
)

SIZES: dict[Type, tuple[int, QFont.Weight]] = {
    "title": (18, QFont.Weight.DemiBold),
    "heading": (15, QFont.Weight.DemiBold),
    "strong": (13, QFont.Weight.DemiBold),
    "body": (13, QFont.Weight.Normal),
    "small": (12, QFont.Weight.Normal),
    "caption": (11, QFont.Weight.Medium),
    "code": (12, QFont.Weight.Normal),
}
CODE_COLOURS = {
    Token.Comment: "muted",
    Token.Keyword: "keyword",
    Token.Operator.Word: "keyword",
    Token.Name.Decorator: "keyword",
    Token.Name.Function: "accent",
    Token.Name.Class: "accent",
    Token.Name.Builtin: "accent",
    Token.Name.Tag: "accent",
    Token.Generic.Heading: "accent",
    Token.String: "good",
    Token.Number: "warn",
    Token.Generic.Inserted: "good",
    Token.Generic.Deleted: "bad",
}


def colours() -> Colours:
    """Those of the palette in force."""
    return DARK if QGuiApplication.palette().color(QPalette.ColorRole.Window).lightness() < 128 else LIGHT


@functools.cache
def font(kind: Type) -> QFont:
    """Shared: copy it before changing it."""
    systems = QFontDatabase.SystemFont
    system = QFontDatabase.systemFont(systems.FixedFont if kind == "code" else systems.GeneralFont)
    chosen = QFont(["JetBrains Mono" if kind == "code" else "Inter", system.family()])
    chosen.setPixelSize(SIZES[kind][0])
    chosen.setWeight(SIZES[kind][1])
    if kind == "code":  # code is shown as it was typed
        chosen.setStyleHint(QFont.StyleHint.Monospace)
        chosen.setFeature(QFont.Tag("calt"), 0)
    return chosen


@functools.cache
def code_role(token: _TokenType) -> str:
    """The field of `Colours` in which a Pygments token is drawn."""
    return next((CODE_COLOURS[kind] for kind in reversed(token.split()) if kind in CODE_COLOURS), "text")
