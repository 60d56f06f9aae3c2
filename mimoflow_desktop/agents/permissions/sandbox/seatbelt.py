"""A plan as a profile for `sandbox-exec`, on macOS."""

from mimoflow_desktop.agents.permissions.sandbox.plan import Plan

PROGRAM = "/usr/bin/sandbox-exec"


def wrapper(plan: Plan) -> list[str]:
    """The last rule that matches holds. Paths go in as parameters, so that they stay text."""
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
    templates = {
        "read": "(allow file-read-data (subpath {0}))",
        "write": "(allow file-read-data file-write* network-outbound (subpath {0}))"
        "(deny file-write-unlink (literal {0}))",
        "freeze": "(deny file-write* (subpath {0}))",
        "hide": "(deny file-read-data file-write* (subpath {0}))",
    }
    parameters = []
    for at, (path, how) in enumerate(plan.layers()):
        parameters.append(f"-DP{at}={path}")
        rules.append(templates[how].format(f'(param "P{at}")'))
    return [PROGRAM, *parameters, "-p", "\n".join(rules)]
