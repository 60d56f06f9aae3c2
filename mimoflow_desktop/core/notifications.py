"""Desktop notifications through the system's own program, which any process can send."""

import html
import logging
import os
import sys

from mimoflow_desktop.core.paths import home, resource
from mimoflow_desktop.core.processes import start_unattached
from mimoflow_desktop.core.values import one_line

logger = logging.getLogger(__name__)
# The words reach these scripts as arguments or variables, so they are never read as code.
APPLESCRIPT = "on run argv\ndisplay notification (item 2 of argv) with title (item 1 of argv)\nend run"
POWERSHELL = (
    "Add-Type -AssemblyName System.Windows.Forms, System.Drawing; "
    "$icon = New-Object System.Windows.Forms.NotifyIcon; "
    "$icon.Icon = [System.Drawing.SystemIcons]::Information; $icon.Visible = $true; "
    "$icon.ShowBalloonTip(8000, $env:MIMOFLOW_TITLE, $env:MIMOFLOW_TEXT, 'None'); "
    "Start-Sleep 8; $icon.Dispose()"
)


def notify(title: str, text: str) -> None:
    """Returns at once. The notification is shown even if this process ends first."""
    title, text = (one_line(each, 300).replace("\0", "") for each in (title, text))
    words = {"MIMOFLOW_TITLE": title, "MIMOFLOW_TEXT": text or title}
    try:
        start_unattached(_command(title, text), cwd=home(), env=os.environ | words)
    except OSError as error:
        logger.info("No notification could be sent: %r", error)


def _command(title: str, text: str) -> list[str]:
    icon = resource("icons", "mimoflow.svg")
    body = html.escape(text, quote=False).replace("\\", "\\\\")  # notify-send reads markup and escapes
    return {
        "darwin": ["osascript", "-e", APPLESCRIPT, "--", title, text],
        "win32": ["powershell", "-NoProfile", "-Command", POWERSHELL],
    }.get(sys.platform, ["notify-send", "--app-name=MiMoFlow", f"--icon={icon}", "--", title, body])
