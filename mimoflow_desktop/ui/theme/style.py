"""Applies the theme to Qt's widgets, which choose a look by the properties `tone`, `look` and `surface`."""

from dataclasses import asdict
from string import Template
from typing import Literal

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QPalette
from PySide6.QtWidgets import QApplication

from mimoflow_desktop.core.paths import resource
from mimoflow_desktop.ui.theme import tokens

Role = QPalette.ColorRole
ROLES = {
    Role.Window: "page",
    Role.Base: "page",
    Role.AlternateBase: "side",
    Role.Button: "card",
    Role.ToolTipBase: "card",
    Role.WindowText: "text",
    Role.Text: "text",
    Role.ButtonText: "text",
    Role.ToolTipText: "text",
    Role.PlaceholderText: "muted",
    Role.Highlight: "accent",
    Role.Accent: "accent",
    Role.HighlightedText: "on_accent",
    Role.Link: "accent",
    Role.LinkVisited: "accent",
    Role.Mid: "border",
}


def apply_theme(application: QApplication, theme: Literal["system", "light", "dark"]) -> None:
    """Every widget then gets a PaletteChange or StyleChange event, and repaints."""
    system_is_dark = application.styleHints().colorScheme() == Qt.ColorScheme.Dark
    chosen = asdict(
        tokens.DARK if theme == "dark" or (theme == "system" and system_is_dark) else tokens.LIGHT
    )
    sheet = Template(resource("style.qss").read_text("utf-8")).substitute(
        chosen,
        icons=resource("icons").as_posix(),
        radius=tokens.RADIUS,
        control_radius=tokens.CONTROL_RADIUS,
    )
    if sheet == application.styleSheet():
        return
    palette = QPalette(QColor(chosen["card"]), QColor(chosen["page"]))
    for role, name in ROLES.items():
        palette.setColor(role, QColor(chosen[name]))
    if not application.styleSheet():
        application.setStyle("Fusion")
        application.setFont(tokens.font("body"))
    application.setPalette(palette)
    application.setStyleSheet(sheet)
