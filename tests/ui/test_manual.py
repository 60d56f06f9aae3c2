"""The manual in the app: each screen's page, and its links and pictures."""

import re
from typing import get_args

from PySide6.QtCore import Qt
from PySide6.QtGui import QTextDocument

from mimoflow_desktop.core.paths import manual_folder, resource
from mimoflow_desktop.core.settings.limits import Limits
from mimoflow_desktop.script.source import load_script
from mimoflow_desktop.ui.routes import Route, ToEditor, ToGallery, ToReview
from mimoflow_desktop.ui.shell.manual import GUIDES, PAGES, Manual


def test_every_screen_has_a_page():
    assert set(PAGES) == set(get_args(Route))
    assert all((manual_folder() / page).is_file() for page in [*PAGES.values(), *GUIDES.values()])
    assert all(resource("workflows", f"{name}.js").is_file() for name in GUIDES)


def test_help_opens_at_the_screens_page_with_its_pictures_and_links(user, qtbot):
    user.app.go(ToReview())
    user.click("Help for this screen")
    manual = user.window.findChild(Manual)
    view = manual.view
    assert manual.page == manual_folder() / "guides/review.md"
    pictures = []
    for page in manual_folder().rglob("*.md"):
        manual.go(page)
        found = re.findall(r'<img src="([^"]+)"', view.toHtml())
        assert len(found) == len(re.findall(r"^!\[", page.read_text("utf-8"), re.M))
        pictures += [
            view.document().resource(QTextDocument.ResourceType.ImageResource, each) for each in found
        ]
    assert pictures and all(100 < each.width() < 800 for each in pictures)

    user.app.go(ToGallery(load_script(resource("workflows", "tabulate.js"), Limits())))
    user.until(lambda: user.button("Dry run"))
    user.click("Help for this screen", user.screen)
    assert manual.page.name == "tabulate.md"

    user.app.go(ToEditor())
    user.press("F1")
    assert manual.page.name == "first-script.md"
    user.click("Contents", manual)
    view.setFocus()
    qtbot.keyClick(view, Qt.Key.Key_Tab)
    qtbot.keyClick(view, Qt.Key.Key_Return)
    assert manual.page.name not in ("README.md", "first-script.md") and view.toPlainText()
    user.click("Back", manual)
    assert manual.page.name == "README.md"

    manual.go(manual_folder() / "reference/scripts.md", "options")
    assert view.cursorForPosition(view.rect().center() / 20).block().text() == "Options"
