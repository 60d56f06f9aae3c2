"""A plan as a profile for `sandbox-exec`, on macOS."""

import os
import sys
from pathlib import Path

from mimoflow_desktop.agents.permissions.sandbox.plan import TMP, Plan

PROGRAM = "/usr/bin/sandbox-exec"
USER_TEMP_DIR = 65537  # _CS_DARWIN_USER_TEMP_DIR, for which Python has no name


def wrapper(plan: Plan) -> list[str]:
    """The `sandbox-exec` command for a plan. Its last matching rule holds, and paths are parameters."""
    rules = [
        "(version 1)(allow default)(deny file-write*)(deny appleevent-send)(deny lsopen)(deny job-creation)",
        "(deny signal)(allow signal (target same-sandbox))",
        "(deny process-info*)(allow process-info* (target same-sandbox))",
        '(deny mach-lookup (global-name "com.apple.SecurityServer") (global-name "com.apple.securityd.xpc"))',
        '(allow file-write* (regex #"^/dev/(null|zero|tty.*|ptmx|dtracehelper|fd/.*)$"))',
        '(deny network-outbound)(allow network-outbound (remote ip "localhost:*"))',
    ]
    if plan.network:
        rules.append('(allow network-outbound (remote ip) (literal "/private/var/run/mDNSResponder"))')
    parameters = []
    for at, folder in enumerate(temp_folders()):
        parameters.append(f"-DT{at}={folder}")
        rules.append(f'(allow file-write* (subpath (param "T{at}")))')
    # Among them are other agents' folders, our own scratch files, and launchd's sockets.
    rules.append(r'(deny file-write* (regex #"/(T|tmp)/(mimoflow-|com\.apple\.launchd\.)"))')
    templates = {
        "read": "(allow file-read-data (subpath {0}))(deny file-write* (subpath {0}))",
        "write": "(allow file-read-data file-write* network-outbound (subpath {0}))"
        "(deny file-write-unlink (literal {0}))",
        "freeze": "(deny file-write* (subpath {0}))",
        "hide": "(deny file-read-data file-write* (subpath {0}))",
    }
    for at, (path, how) in enumerate(plan.layers()):
        parameters.append(f"-DP{at}={path}")
        rules.append(templates[how].format(f'(param "P{at}")'))
    return [PROGRAM, *parameters, "-p", "\n".join(rules)]


def temp_folders() -> list[Path]:
    """The shared temporary folders. Apple's tools and `mktemp` use the user's, whatever $TMPDIR says."""
    folders = [TMP]
    if sys.platform == "darwin" and (users := os.confstr(USER_TEMP_DIR)):
        folders.append(Path(users))
    return [folder.resolve() for folder in folders]
