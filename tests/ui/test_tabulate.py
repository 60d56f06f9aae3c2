from pathlib import Path

from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDesktopServices, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QApplication, QFileDialog, QTableView

from mimoflow_desktop.core.settings import save_setting
from support.forms import choose_workflow, control, enter
from support.scripts import MODEL


def drop(path, widget):
    dragged = QMimeData()
    dragged.setUrls([QUrl.fromLocalFile(str(path))])
    how = Qt.DropAction.CopyAction, dragged, Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
    for kind in (QDragEnterEvent, QDropEvent):
        QApplication.sendEvent(widget, kind(QPointF(5, 5), *how))


def test_a_dropped_file_becomes_a_workbook_with_no_project(launch, model, tmp_path_factory, monkeypatch):
    save_setting(("models", "default"), MODEL)
    source = tmp_path_factory.mktemp("downloads") / "people.csv"
    source.write_text("id\n" + "".join(f"00{n}\n" for n in range(8)))
    user = launch()
    drop(source, choose_workflow(user, "tabulate"))
    enter(user, "Task", "Judge it")
    user.click("Optional fields (4)")
    enter(user, "Columns to fill", "verdict")
    user.click("Run")
    user.sees("“Fill in a table” has a question")
    user.click("Answer…", user.window.inbox)
    (sample,) = user.visible(QTableView, user.window.inbox)
    assert sample.model().rowCount() == 5
    columns = control(user, "Columns to fill")
    columns.setPlainText("\n".join(f"verdict{n} [good | bad]: What it is" for n in range(5)))
    user.until(
        lambda: columns.height() > 90 and columns.visibleRegion().boundingRect().height() == columns.height()
    )
    user.click("Fill the rest")
    opened = []
    monkeypatch.setattr(QDesktopServices, "openUrl", lambda url: not opened.append(Path(url.toLocalFile())))
    user.click("Open people-table.xlsx")
    assert user.until(lambda: opened) == [source.with_name("people-table.xlsx")]
    user.click("Save as…")
    user.pick("CSV (.csv)")
    (dialog,) = user.until(lambda: user.visible(QFileDialog, user.window))
    dialog.accept()
    user.until(source.with_name("people-table.csv").exists)
