import pytest


@pytest.mark.parametrize("call", ["writeFile('.mcp.json', '{}')", "readFile('.env')"])
def test_a_script_needs_external_where_an_agent_does(project, model, call):
    project.write("settings.txt", "private")
    (project.path / ".env").symlink_to("settings.txt")
    assert project.start(f"await {call}", "--allow", "all").wait() == 1
    assert not (project.path / ".mcp.json").exists()
    assert project.start(f"await {call}", "--allow", "external").wait() == 0
