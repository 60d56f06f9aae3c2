"""The catalogue is complete and sound, and the window takes the right language from it."""

import os
import re
import subprocess
import sys

import pytest
from PySide6.QtCore import QLocale, QTranslator
from PySide6.QtWidgets import QComboBox

from mimoflow_desktop.core.paths import resource
from mimoflow_desktop.core.settings import save_setting
from mimoflow_desktop.ui.editor.context import help_at
from mimoflow_desktop.ui.language import install_language
from support.forms import click_row, enter
from support.run_page import watch
from support.translations import COMPILED, catalogue, wanted, window_texts

UPDATE = "Run `uv run python tests/support/translations.py`."
SPEAK = """
from PySide6.QtCore import QCoreApplication
from mimoflow_desktop.ui.language import install_language
from mimoflow_desktop.core.language import tr
from mimoflow_desktop.ui.formatting import day

application = QCoreApplication()
install_language(application)
print(tr("Review"), application.translate("QLineEdit", "Select All"), day(1e9), sep="|")
"""


def placeholders(text):
    """A lone brace counts too: `format` would refuse it."""
    return set(re.findall(r"\{[^{}]*\}|[{}]", text))


def test_the_catalogue_holds_exactly_the_texts_in_use():
    assert set(catalogue()) == wanted(), UPDATE


def test_every_text_is_translated_with_the_same_placeholders():
    for (_, english), chinese in catalogue().items():
        assert chinese, f"{english!r} is not translated. {UPDATE}"
        assert placeholders(chinese) == placeholders(english), english


def test_the_compiled_file_is_up_to_date():
    compiled = QTranslator()
    assert compiled.load(str(COMPILED))
    assert {key: compiled.translate(*key) for key in catalogue()} == catalogue(), UPDATE


@pytest.mark.parametrize("code", ["tr(name)", "tr(f'{n} runs')", "tr('a' if n else 'b')", "map(tr, names)"])
def test_tr_takes_only_a_literal(code):
    with pytest.raises(ValueError, match=r"screen\.py:2: tr\(\) takes one literal"):
        list(window_texts(f"tr('Run')\n{code}", "screen.py"))


@pytest.mark.skipif(
    sys.platform != "linux", reason="Only here does the environment give the system's language"
)
@pytest.mark.parametrize(
    ("system", "settings", "in_chinese"),
    [
        ("zh_CN", "", True),
        ("en_US:zh_CN", "", False),
        ("zh_CN", 'language = "en"', False),
        ("en_US", 'language = "zh"', True),
        ("zh_CN", "not TOML", True),
    ],
)
def test_the_language_follows_the_system_unless_it_is_set(home, system, settings, in_chinese):
    home.mkdir()
    (home / "settings.toml").write_text(settings)
    given = {"LANGUAGE": system, "LC_ALL": f"{system[:5]}.UTF-8", "PYTHONIOENCODING": "utf-8"}
    said = subprocess.check_output([sys.executable, "-c", SPEAK], env=os.environ | given, encoding="utf-8")
    assert said.startswith("审阅|全选|2001年9月" if in_chinese else "Review|Select All|")
    assert ("September" in said) != in_chinese


@pytest.fixture
def chinese(qapp):
    before = QLocale()
    save_setting(["language"], "zh")
    install_language(qapp)
    yield
    for translator in qapp.findChildren(QTranslator):
        qapp.removeTranslator(translator)
    QLocale.setDefault(before)


def choose(user, name):
    click_row(user, "工作流", name)
    user.sees(name)


def test_a_built_in_is_shown_in_chinese_and_is_given_its_own_values(chinese, user):
    choose(user, "研究一个问题")
    user.click("可选项（3）")
    for text in ("每条引文都在原页面上核对过", "截至日期", "搜索并阅读网页"):
        user.sees(text)
    page = user.screen.launcher.page
    (depth,) = user.visible(QComboBox, page.form)
    depth.setCurrentIndex(depth.findText("深入"))
    enter(user, "问题", "Why?")
    assert page.form.value()["depth"] == "deep"
    assert page.script.meta.phases[0].title == "Brief"


def test_a_script_of_the_users_is_shown_as_written(chinese, launch, project, model):
    folder = project.path / ".mimoflow/workflows"
    folder.mkdir(parents=True)
    (folder / "deep-research.js").write_bytes(resource("workflows", "deep-research.js").read_bytes())
    user = launch(project.path)
    choose(user, "Research a question")
    user.click("可选项（3）")
    for text in ("A report in which", "As of", "Search the web and read pages", "此次运行可以"):
        user.sees(text)


def test_the_help_on_a_name_is_in_chinese(chinese):
    assert help_at("exists('a')", 2, {}).endswith("exists(path)\n判断文件或文件夹是否存在。")


def test_a_lower_layers_message_reaches_the_window_in_chinese(chinese, user):
    watch(user, 'await agent(P("a", { fail: [401] }))').ends("paused")
    user.sees("或在窗口中输入密钥，然后继续。")
    user.sees("将从停下处继续。继续运行可能")
