"""Chooses the window's language, and translates the shipped text that is not in `tr()`."""

from collections.abc import Callable
from functools import partial

from msgspec.structs import replace
from PySide6.QtCore import QCoreApplication, QLibraryInfo, QLocale, QTranslator

from mimoflow_desktop.core.errors import Refused
from mimoflow_desktop.core.language import translate_with
from mimoflow_desktop.core.paths import Scope, is_built_in, resource
from mimoflow_desktop.core.settings import load_settings
from mimoflow_desktop.core.values import Json
from mimoflow_desktop.runtime.workflows import Meta

# Qt's contexts
CODE = "MiMoFlow"
BUILT_INS = "Built-in workflows"
VOCABULARY = "Script vocabulary"

CHINESE, ENGLISH = QLocale.Language.Chinese, QLocale.Language.English
Say = Callable[[str], str]


def install_language(application: QCoreApplication) -> None:
    """Call it before any widget is made: text is not translated again."""
    language = _chosen()
    if (QLocale().language() == CHINESE) != (language == CHINESE):  # dates follow the words around them
        QLocale.setDefault(QLocale(language))
    if language == CHINESE:
        translate_with(partial(QCoreApplication.translate, CODE))
        qt_folder = QLibraryInfo.path(QLibraryInfo.LibraryPath.TranslationsPath)
        for name, folder in (("qtbase_zh_CN", qt_folder), ("zh_CN", str(resource("translations")))):
            translator = QTranslator(application)
            if translator.load(name, folder):
                application.installTranslator(translator)


def _chosen() -> QLocale.Language:
    try:
        setting = load_settings().language
    except Refused:  # the window reports it, in the system's language
        setting = "system"
    names = QLocale.system().uiLanguages() if setting == "system" else [setting]
    languages = (QLocale(name).language() for name in names)
    return next((each for each in languages if each in (CHINESE, ENGLISH)), ENGLISH)


def vocabulary_help(text: str) -> str:
    return QCoreApplication.translate(VOCABULARY, text)


def shown_meta(meta: Meta, scope: Scope) -> Meta:
    """For display only: a run knows its phases by their English titles. Others' scripts stay as written."""
    return reworded(meta, partial(QCoreApplication.translate, BUILT_INS)) if scope == "built-in" else meta


def shown_phase(title: str, script_path: str) -> str:
    """The same, for a phase in a run of that script."""
    return QCoreApplication.translate(BUILT_INS, title) if is_built_in(script_path) else title


def reworded(meta: Meta, say: Say) -> Meta:
    """With `say` applied to each text that the window shows."""
    return replace(
        meta,
        title=say(meta.title),
        group=meta.group and say(meta.group),
        description=say(meta.description),
        phases=[replace(phase, title=say(phase.title)) for phase in meta.phases],
        permissions=[replace(spec, reason=say(spec.reason)) for spec in meta.permissions],
        args=meta.args and _reworded_schema(meta.args, say),
    )


def _reworded_schema(schema: Json, say: Say) -> Json:
    changes: Json = {key: say(schema[key]) for key in ("title", "description") if key in schema}
    if "enum" in schema:
        changes["oneOf"] = [{"const": value, "title": say(value)} for value in schema["enum"]]
    if "examples" in schema:
        changes["examples"] = [_reworded_example(each, schema, say) for each in schema["examples"]]
    if fields := schema.get("properties"):
        changes["properties"] = {name: _reworded_schema(field, say) for name, field in fields.items()}
    return schema | changes


def _reworded_example(value: Json, schema: Json, say: Say) -> Json:
    """Only its prose, since paths and commands are the same in any language."""
    if isinstance(value, dict):
        return {key: _reworded_example(part, schema["properties"][key], say) for key, part in value.items()}
    return say(value) if schema.get("format") == "multiline" else value
