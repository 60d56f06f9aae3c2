import json
from urllib.parse import parse_qs, quote, quote_plus, urlsplit

import pytest
import quickjs
import yaml
from hypothesis import given
from hypothesis import strategies as st

from mimoflow_desktop.agents.recordings.params import Params
from mimoflow_desktop.agents.recordings.reading import Param, RecordedStep, Recording, read_recording
from mimoflow_desktop.core import schemas
from mimoflow_desktop.core.errors import Refused
from mimoflow_desktop.core.settings.limits import Limits
from mimoflow_desktop.script.source import read_script

names = st.text("abz_09名", min_size=1, max_size=6)
words = st.text("ab :#@中required", max_size=20).map(str.strip)
PIECES = [
    "steps:",
    "params:",
    "- ",
    "action: ",
    "click",
    "wait",
    "selector: ",
    "name: ",
    "\n",
    "  ",
    "&a ",
    "*a",
]
PIECES += [
    "[",
    "]",
    "{",
    "}",
    "'",
    "!!int ",
    "~",
    "? ",
    "timeout_ms: ",
    "1e999",
    "\ufeff",
    "\0",
    '"\\U99999999"',
]


@given(
    words.filter(bool),
    st.dictionaries(names, st.tuples(st.booleans(), words)),
    st.sampled_from(["", "\ufeff"]),
    st.sampled_from(["\n", "\r\n", "\r", "\n\n  "]),
)
def test_a_header_reads_back(description, params, bom, end):
    lines = ["#!/usr/bin/env ruby", "# @parameterised", f"# @description {description}"]
    lines += [f"# @param {name}{' required' * needed}: {about}" for name, (needed, about) in params.items()]
    meta = read_script(bom + end.join([*lines, "1", "# @param late required"]), "a b.rb", Limits()).meta
    schema = meta.args or {"properties": {}, "required": []}
    read = {
        name: (name in schema["required"], part["description"]) for name, part in schema["properties"].items()
    }
    assert (meta.name, meta.description, read) == ("a b", description, params)


@given(
    st.lists(
        st.sampled_from(["#", "@param", "@description", " ", ":", "required", "\n"]) | st.text(max_size=3)
    )
)
def test_any_header_gives_a_usable_schema(pieces):
    meta = read_script("# " + "".join(pieces), "a.rb", Limits()).meta
    assert meta.description and (meta.args is None or not schemas.schema_problem(meta.args))


@given(st.text(), st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]), st.sampled_from(["\n", "\r\n"]))
def test_a_recording_reads_back(value, encoding, end):
    written = {"params": None, "steps": [{"Action": "TYPE", "selector": "#名", "value": value, "new": 1}]}
    data = yaml.safe_dump(written, line_break=end).encode(encoding)
    assert read_recording(data, "r.yaml") == Recording([RecordedStep("type", selector="#名", value=value)])


@given(st.lists(st.sampled_from(PIECES)).map("".join).map(str.encode) | st.binary())
def test_anything_else_is_a_recording_or_is_refused_by_name(data):
    try:
        assert isinstance(read_recording(data, "r.yaml").steps, list)
    except Refused as refused:
        assert str(refused).startswith("r.yaml is not a recording: ")


def test_values_that_look_like_numbers_stay_text():
    data = b"params: [{name: zip, default: 007, secret: true}, {name: no, default: 1.10}]\nsteps: []"
    assert read_recording(data, "").params == [Param("zip", "007", True), Param("no", "1.10")]


@pytest.mark.parametrize(
    ("data", "said"),
    [
        (b"steps: [{action: hover}]", r"'hover' - at `steps\[0\].action`"),
        (b"steps: [{action: click}]", "needs `selector`"),
        (b"- " * 1000, "nested too deeply"),
        (b"#" * 600_000, "over 512 KB"),
    ],
    ids=["action", "selector", "depth", "size"],
)
def test_a_bad_recording_names_the_cause(data, said):
    with pytest.raises(Refused, match=said):
        read_recording(data, "r.yaml")


@given(st.text() | st.sampled_from(["{{b}}", "${1}", "'+1+'", "-1.5"]))
def test_a_parameter_stays_text_everywhere(value):
    step = RecordedStep(
        "extract",
        url="http://x/?q={{a}}",
        value="{{a}}",
        js="""JSON.stringify(['{{a}}', "{{a}}", `{{a}}`])""",
    )
    filled = Params(Recording([step], params=[Param("a"), Param("b", "B")]), {"a": value}).filled(step)
    assert filled.value == value
    assert parse_qs(urlsplit(filled.url).query, keep_blank_values=True) == {"q": [value]}
    assert json.loads(quickjs.Context().eval(filled.js)) == [value] * 3


def test_a_parameter_can_be_the_address_or_its_start():
    step = RecordedStep("navigate", url="{{site}}/find?q={{site}}")
    params = Params(Recording([step], params=[Param("site")]), {"site": "http://x:1"})
    assert params.filled(step).url == "http://x:1/find?q=http%3A%2F%2Fx%3A1"


def test_a_secret_is_masked_however_an_address_spells_it():
    secret = "p@ss w&r%d/李"
    params = Params(Recording([], params=[Param("pin", secret=True)]), {"pin": secret})
    typed = params.filled(RecordedStep("extract", js="{{pin}}")).js
    for spelling in (secret, typed, quote_plus(secret), quote(secret, safe="@/"), quote(secret).lower()):
        assert params.masked(f"?pin={spelling}&a") == "?pin=***&a"
