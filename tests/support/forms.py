"""Fills in forms and lists in the real window."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QListView, QWidget


def control(user, name):
    """Waits for the visible control with that accessible name."""
    return user.until(lambda: next((w for w in user.visible(QWidget) if w.accessibleName() == name), None))


def enter(user, name, text, finish=False):
    field = control(user, name)
    user.qtbot.keyClick(field, Qt.Key.Key_A, Qt.KeyboardModifier.ControlModifier)
    user.qtbot.keyClick(field, Qt.Key.Key_Delete)
    user.qtbot.keyClicks(field, text)
    if finish:
        user.qtbot.keyClick(field, Qt.Key.Key_Return)


def rows(view):
    return [view.model().index(at, 0).data() for at in range(view.model().rowCount())]


def click_row(user, name, start):
    """Waits for a row of the named list whose text starts so, and clicks it."""

    def find():
        views = (view for view in user.visible(QListView, user.screen) if view.accessibleName() == name)
        return next(
            ((v, at) for v in views for at, text in enumerate(rows(v)) if text.startswith(start)), None
        )

    view, at = user.until(find)
    user.click_row(view, view.model().index(at, 0))


def choose_workflow(user, name):
    """From Start, by its card. The built-in `task` has the task box's link in place of one."""
    user.click("Start")
    cards, launcher = user.screen.cards, user.screen.launcher
    if name == "task":
        user.click("Options…")
    else:

        def card():
            names = [not isinstance(row, str) and row.listing and row.listing.name for row in cards.rows]
            return name in names and cards.model().index(names.index(name))

        user.click_row(cards, user.until(card))
    page = user.until(lambda: (page := launcher.page) and page.isVisible() and page.run.isEnabled() and page)
    assert page.script.meta.name == name
    return page


def click_run(user, text="Run"):
    """Gives the view of the run that the window then shows."""
    user.click(text)
    run_id = user.until(lambda: getattr(user.app.route, "run_id", None))
    view = user.app.service.history.views[run_id]
    user.wait(user.app.service.wait(run_id))
    return view


def use_keyring(monkeypatch):
    """A keyring in memory."""
    saved = {}
    monkeypatch.setattr("keyring.get_password", lambda *where: saved.get(where))
    monkeypatch.setattr(
        "keyring.set_password", lambda service, name, key: saved.update({(service, name): key})
    )
    monkeypatch.setattr("keyring.delete_password", lambda *where: saved.pop(where))
    return saved
