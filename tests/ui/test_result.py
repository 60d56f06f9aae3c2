"""The Result tab: reports and tables, their links, Copy and Save as…"""

import pypdfium2
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QApplication, QFileDialog, QLabel, QLineEdit, QPlainTextEdit

from mimoflow_desktop.documents.parsers.workbook import sheets
from mimoflow_desktop.ui.forms.fold import Fold
from mimoflow_desktop.ui.run.tabs.result.table import RecordTable
from support.run_page import watch

Key, CTRL = Qt.Key, Qt.KeyboardModifier.ControlModifier
ROWS = '[{id: "10", name: "=1+1"}, null, {id: "007", name: "王"}, {id: "9", name: "b"}]'


def shown_table(user, body):
    run = watch(user, body)
    run.ends()
    return run, user.until(lambda: user.visible(RecordTable))[0]


def first_column(table):
    return [table.model().index(row, 0).data() for row in range(table.model().rowCount())]


def save(user, kind, path):
    user.click("Save as…")
    menu = user.until(QApplication.activePopupWidget)
    action = next(each for each in menu.actions() if kind in each.text())
    user.qtbot.mouseClick(menu, Qt.MouseButton.LeftButton, pos=menu.actionGeometry(action).center())
    dialog = user.until(lambda: user.visible(QFileDialog, user.window))[0]
    dialog.findChild(QLineEdit).setText(str(path.with_suffix("")))
    dialog.accept()
    user.until(path.exists)
    return path.read_bytes()


def test_a_table_has_the_page_and_sorts_filters_copies_and_saves(user, tmp_path):
    run, table = shown_table(user, f"return {ROWS}")
    assert table.height() > run.page.tab.feed.height() * 0.8 and table.width() > run.page.tab.width() * 0.9
    run.press(Key.Key_S, table)
    assert first_column(table) == ["007", "9", "10", "null"]
    run.press(Key.Key_S, table)
    assert first_column(table) == ["10", "9", "007", "null"]
    run.fill("Filter rows", "B")
    assert first_column(table) == ["9"] and user.sees("1 of 4 rows")
    run.press(Key.Key_A, table, CTRL)
    run.press(Key.Key_C, table, CTRL)
    assert QApplication.clipboard().text() == "9\tb"
    user.click("Copy")
    user.until(lambda: QApplication.clipboard().text().startswith("id\tname\r\n10\t'=1+1\r\n"))
    rows = sheets(save(user, "Excel", tmp_path / "out.xlsx"))[0].rows
    assert rows == [["id", "name"], ["10", "=1+1"], ["", ""], ["007", "王"], ["9", "b"]]


def test_new_columns_are_shown_early_and_saved_in_place(user, tmp_path):
    _, table = shown_table(user, 'return { rows: [{ id: "a", old: "b", new: "c" }], newColumns: ["new"] }')
    assert [table.model().index(0, at).data() for at in range(3)] == ["a", "c", "b"]
    assert table.model().headerData(1, Qt.Orientation.Horizontal) == "new" and not user.visible(Fold)
    assert save(user, "CSV", tmp_path / "out.csv").decode("utf-8-sig") == "id,old,new\r\na,b,c\r\n"


def test_no_line_under_a_table_is_cut_in_half(user):
    run, _ = shown_table(user, f'await writeFile("out.txt", "x"); return {{ rows: {ROWS}, more: 1 }}')
    page = run.page.tab.feed.viewport()

    def is_cut(line):
        return 0 < page.height() - line.mapTo(page, QPoint()).y() < line.height()

    details = user.until(lambda: user.button("Details"))
    user.until(lambda: details.visibleRegion().boundingRect().height() == details.height())
    assert not [label.text() for label in page.findChildren(QLabel) if label.isVisible() and is_cut(label)]


def test_a_row_leads_to_its_agent_though_the_answers_are_alike(user):
    run, table = shown_table(
        user,
        """const ask = async (file) => ({ file, verdict: await agent(`Judge ${file} ` + P(file[0], { say: "fine" }), { label: file[0] }) });
        return [...await Promise.all(["a.txt", "b.txt"].map(ask)), { file: "c.txt", verdict: "mine" }]""",
    )
    table.setCurrentIndex(table.model().index(2, 0))
    run.press(Key.Key_Return, table)
    user.until(lambda: user.sees("cannot be traced"))
    run.press(Key.Key_Up, table)
    run.press(Key.Key_Return, table)
    assert user.until(lambda: run.page.panel).agent.label == "b"
    run.press(Key.Key_Space, table)
    assert run.reads("b.txt")
    user.click("Close", QApplication.activeModalWidget())

    user.window.resize(1024, 700)  # which leaves the result little room beside the conversation
    user.until(lambda: run.page.panel.isVisible() and run.page.tab.width() < 500)
    texts = user.sees("An agent reads the run"), user.button("Show the row"), user.button("Save as…")
    user.until(lambda: all(each.width() >= each.sizeHint().width() for each in texts))


def test_tab_reaches_each_link_of_a_long_report_and_then_leaves(user, monkeypatch):
    opened = []
    monkeypatch.setattr(QDesktopServices, "openUrl", lambda url: opened.append(url.toString()))
    run = watch(
        user,
        r"""await writeFile("out.txt", "written");
        return { answer: "True [1], not [2] or gone.txt.\n\n" + "Filler.\n\n".repeat(3000)
            + "See `out.txt:1`.\n\n[1] Source: https://a.example/x?a=1&b=(2).", count: 1 }""",
    )
    run.ends()
    run.reads("True")
    feed = run.page.tab.feed
    run.press(Key.Key_Tab, feed)
    run.press(Key.Key_Return)
    assert opened == ["https://a.example/x?a=1&b=(2)"]
    run.press(Key.Key_Tab)
    passage = QApplication.focusWidget()
    assert passage.textCursor().selectedText() == "out.txt:1"
    assert feed.viewport().rect().contains(passage.mapTo(feed.viewport(), passage.cursorRect().center()))
    run.press(Key.Key_Return)
    user.until(lambda: [text for text in user.visible(QPlainTextEdit) if text.toPlainText() == "written"])
    user.click("Close")
    passage.setFocus()
    for _ in range(5):  # two links, Details, the files, and out
        run.press(Key.Key_Tab)
    assert not feed.isAncestorOf(QApplication.focusWidget())


def test_a_report_is_copied_and_saved_without_its_details(user, tmp_path):
    run = watch(user, 'return { answer: "**Yes** <b>no</b>", stats: { secret: 1 } }')
    run.ends()
    run.reads("Yes")
    user.click("Copy")
    user.until(lambda: QApplication.clipboard().text() == "**Yes** <b>no</b>")
    assert "<strong>Yes</strong> &lt;b&gt;" in QApplication.clipboard().mimeData().html()
    QApplication.clipboard().clear()
    page = pypdfium2.PdfDocument(save(user, "PDF", tmp_path / "out.pdf"))[0]
    assert page.get_textpage().get_text_range().split()[:2] == ["Yes", "<b>no</b>"]
    user.until(lambda: user.app.memory.value("saved_in") == str(tmp_path))


def test_a_file_in_which_something_could_run_is_not_opened(user, monkeypatch):
    opened = []
    monkeypatch.setattr(QDesktopServices, "openUrl", opened.append)
    _, table = shown_table(
        user,
        'await writeFile("sum.csv", "a\\n=1+1"); await writeFile("go.sh", "true"); return [{ ok: true }]',
    )
    assert first_column(table) == ["yes"] and not user.button("Open go.sh")
    user.click("Open sum.csv")
    user.sees("something that could run")
    assert not opened
