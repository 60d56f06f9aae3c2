"""Arguments that are secrets stay with the script."""

from mimoflow_desktop.runtime.results import ask_about_run, export_run


def test_a_secret_argument_reaches_no_follow_ups_model_and_no_export(flow, model):
    meta = "args: {properties: {pin: {type: 'string', format: 'password'}}}"
    args = {"pin": "secret-one", "apiToken": "secret-two", "on": "moss"}
    view = flow.finish(flow.start("return 1", meta=meta, args=args))
    flow.finish(flow.wait(ask_about_run(flow.service, view.id, "Why?")))
    exported = flow.wait(export_run(flow.service, view.id, "json"))
    for text in (model.log[-1]["last"], exported, view.summary().subject):
        assert "moss" in text and "secret-" not in text
