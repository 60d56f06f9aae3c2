from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QApplication, QTableView

from mimoflow_desktop.core.settings import save_setting
from support.forms import choose_workflow, enter
from support.scripts import MODEL


def drop(path, widget):
    dragged = QMimeData()
    dragged.setUrls([QUrl.fromLocalFile(str(path))])
    how = Qt.DropAction.CopyAction, dragged, Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
    for kind in (QDragEnterEvent, QDropEvent):
        QApplication.sendEvent(widget, kind(QPointF(5, 5), *how))


def test_a_dropped_file_becomes_a_workbook_with_no_project(launch, model, tmp_path_factory):
    save_setting(("models", "default"), MODEL)
    source = tmp_path_factory.mktemp("downloads") / "people.csv"
    source.write_text("id\n" + "".join(f"00{n}\n" for n in range(8)))
    user = launch()
    drop(source, choose_workflow(user, "tabulate"))
    enter(user, "Task", "Judge it")
    user.click("Optional fields (4)")
    enter(user, "Columns to fill", "verdict")
    user.click("Run")
    user.click("Answer…", user.window.inbox)
    (sample,) = user.visible(QTableView, user.window.inbox)
    assert sample.model().rowCount() == 5
    user.click("Fill the rest")
    user.until(source.with_name("people-table.xlsx").exists)
    user.wait(user.app.service.wait(user.app.route.run_id))
