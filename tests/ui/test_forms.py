import pytest
from msgspec import UNSET
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLabel, QWidget

from mimoflow_desktop.core.errors import Refused
from mimoflow_desktop.ui.forms.form import SchemaForm
from mimoflow_desktop.ui.forms.inputs import CheckRow
from mimoflow_desktop.ui.forms.parsing import read_date, read_number

LEFT = Qt.MouseButton.LeftButton
SCHEMA = {
    "type": "object",
    "required": ["change"],
    "properties": {
        "change": {"type": "string", "format": "multiline", "description": "<b>What</b> to do"},
        "maxFiles": {"type": "integer", "minimum": 1, "default": 40},
        "verify": {"type": "string", "format": "command", "title": "Check with"},
        "since": {"type": "string", "format": "date"},
        "depth": {"enum": ["quick", "deep"]},
        "draft": {"type": "boolean"},
        "paths": {"type": "array", "items": {"type": "string"}},
        "owner": {"$ref": "#/$defs/person"},
    },
    "$defs": {
        "person": {
            "required": ["name"],
            "properties": {"name": {"type": "string"}, "age": {"type": "number"}},
        }
    },
}


@pytest.fixture
def make(qtbot):
    def make(*args, **options):
        form = SchemaForm(*args, **options)
        qtbot.addWidget(form)
        form.show()
        return form

    return make


def control(form, name):
    return next(w for w in form.findChildren(QWidget) if w.accessibleName() == name and w.isVisible())


def labels(form):
    return [label.text() for label in form.findChildren(QLabel) if label.isVisible()]


def test_typed_values_get_their_types_and_empty_fields_are_left_out(make, qtbot):
    form = make(SCHEMA)
    qtbot.keyClicks(control(form, "Change"), " use httpx ")
    assert form.value() == {"change": "use httpx", "maxFiles": 40}
    qtbot.keyClicks(control(form, "Check with"), "pytest -q")
    qtbot.keyClicks(control(form, "Since"), "2027/1/2")
    qtbot.keyClicks(control(form, "Depth"), "d")
    qtbot.keyClick(control(form, "Draft"), Qt.Key.Key_Space)
    control(form, "Paths").insertPlainText("a, b.py\n\n 文档.md ")
    qtbot.keyClicks(control(form, "Name"), "Lab")
    assert form.value() == {
        "change": "use httpx",
        "maxFiles": 40,
        "verify": "pytest -q",
        "since": "2027-01-02",
        "depth": "deep",
        "draft": True,
        "paths": ["a, b.py", "文档.md"],
        "owner": {"name": "Lab"},
    }
    assert form.commands() == ["pytest -q"]


def test_errors_show_beside_their_fields_until_they_are_edited(make, qtbot):
    form = make(SCHEMA, {"maxFiles": 0, "owner": {"age": 3}})
    with pytest.raises(Refused, match=r"Change: Fill this in\. Name: Fill this in"):
        form.value()
    assert control(form, "Change").property("invalid")
    qtbot.keyClicks(control(form, "Change"), "x")
    qtbot.keyClicks(control(form, "Name"), "x")
    assert "Fill this in." not in labels(form)
    with pytest.raises(Refused, match="Max files"):
        form.value()
    assert "0 is less than the minimum of 1" in labels(form)


@pytest.mark.parametrize(
    ("schema", "value"),
    [
        ({"type": "string"}, "文字"),
        ({"type": "boolean"}, False),
        ({"type": ["integer", "null"]}, 12345678901234567890),
        ({"type": "array", "items": {"type": "number"}}, [1, 2.5]),
        ({"type": "array", "items": {"type": "object"}}, [{"a": None}]),
        ({"oneOf": [{"const": 1, "title": "One"}, {"const": 2, "title": "Two"}]}, 2),
        ({"properties": {"next": {"$ref": "#"}}}, {"next": {"next": {"next": {"next": {}}}}}),
        (True, None),
    ],
)
def test_any_root_gives_its_value_back(make, schema, value):
    form = make(schema, value)
    assert (form.value(), form.is_raw) == (value, False)


def test_what_the_fields_cannot_hold_is_kept_as_json(make, qtbot):
    value = {"change": "x", "extra": [1]}
    form = make(SCHEMA, value)
    qtbot.mouseClick(form.switch, LEFT)
    assert form.is_raw and form.value() == value
    control(form, "JSON").setPlainText('{"change": ')
    with pytest.raises(Refused, match="not JSON"):
        form.value()
    control(form, "JSON").setPlainText('{"change": "y"}')
    qtbot.mouseClick(form.switch, LEFT)
    assert control(form, "Change").toPlainText() == "y"


def test_a_guessed_schema_takes_anything_or_nothing(make, qtbot):
    form = make({"properties": {"n": {"type": "number"}}}, offers_json=True, loose=True)
    assert form.value() is UNSET
    qtbot.mouseClick(form.switch, LEFT)
    qtbot.keyClicks(control(form, "JSON"), '"text"')
    assert form.value() == "text"


def test_five_hundred_choices_are_ticked_by_mouse_and_key(make, qtbot):
    files = [f"src/{n}.py" for n in range(500)]
    form = make({"type": "array", "title": "Files", "items": {"enum": files}, "default": files})
    view = control(form, "Files")
    assert len(form.findChildren(QWidget)) < 60
    qtbot.mouseClick(view.viewport(), LEFT, pos=view.visualRect(view.model().index(0)).center())
    qtbot.keyClick(view, Qt.Key.Key_End)
    qtbot.keyClick(view, Qt.Key.Key_Space)
    assert form.value() == files[1:-1]
    assert "498 of 500 chosen" in labels(form)


def test_numbers_and_dates_as_people_type_them():
    assert [read_number(text) for text in ("1,000", " ２.５ ", "2.5K", "3万", "-1")] == [
        1000,
        2.5,
        2500,
        30000,
        -1,
    ]
    assert read_date("2027年1月2日") == "2027-01-02"
    for text in ("1,5", "0,500", "nan", "1e999", "k", "five"):
        with pytest.raises(Refused):
            read_number(text)
    for text in ("1/2/27", "2027-02-30"):
        with pytest.raises(Refused):
            read_date(text)


def test_a_tick_wraps_a_long_word_instead_of_hiding_it(qtbot):
    tick = CheckRow("--json " + "number,title," * 12)
    qtbot.addWidget(tick)
    assert tick.heightForWidth(260) > 3 * CheckRow("--json").heightForWidth(260)


def test_only_the_left_button_ticks(qtbot):
    tick = CheckRow("Run any command")
    qtbot.addWidget(tick)
    qtbot.mouseClick(tick, Qt.MouseButton.RightButton)
    assert not tick.box.isChecked()
    qtbot.mouseClick(tick, LEFT)
    assert tick.box.isChecked()


def test_a_command_is_found_under_a_name_with_a_dot(make):
    form = make({"properties": {"ci.check": {"type": "string", "format": "command"}}}, {"ci.check": "make"})
    assert form.commands() == ["make"]


@pytest.mark.parametrize(
    ("own", "outer"), [({"default": "/data"}, {}), ({}, {"default": {"source": "/data"}})]
)
def test_a_path_counts_as_chosen_only_if_the_script_did_not_put_it_there(make, qtbot, own, outer):
    form = make(
        {"type": "object", "properties": {"source": {"type": "string", "format": "path"} | own}} | outer
    )
    assert form.value() == {"source": "/data"} and form.chosen_paths() == []
    form.fill({"source": "/mine"})
    assert form.chosen_paths() == ["/mine"]
