"""Says when a command seems to have failed because of the sandbox, and which rule would help."""

import re
import shlex

from mimoflow_desktop.agents.permissions.rules import rules_for
from mimoflow_desktop.core.language import tr
from mimoflow_desktop.core.questions import PermissionRequest

# How the C library, curl, git, Node, Python, Go, Java, Ruby and package managers report it.
NO_NETWORK = re.compile(
    r"network is unreachable|temporary failure (in name resolution|resolving)|name or service not known"
    r"|nodename nor servname|could(n't| not) resolve (host|proxy)|unable to resolve host|no such host"
    r"|\b(EAI_AGAIN|ENOTFOUND|ENETUNREACH)\b|failed to lookup address|UnknownHostException|getaddrinfo\b"
    r"|failed to establish a new connection|dial (tcp|udp)\b|error sending request for url|FETCH_FAIL"
    r"|(failed to|could(n't| not)) connect to|npm (error|ERR!) (network|FetchError)|could not reach host"
    r"|ECONNREFUSED|connection refused|ProxyError",
    re.I,
)
REFUSED = re.compile(r"permission denied|not permitted|EACCES|EPERM|not a (regular )?file", re.I)
MASKS_FAILURE = re.compile(r"\|\s*(tail|head|tee)\b|\|\||;")
PRINTS_FILES = re.compile(r"(^|[;&|(]\s*)(cat|sed|rg|grep|git (log|show|diff|grep))\b")
READ_CHARS = 200_000  # of the end of the output


def may_have_failed(command: str, code: int) -> bool:
    """Whether to look for an obstacle. `npm install | tail` exits with 0 anyway; `cat` may print anything."""
    return code != 0 or bool(MASKS_FAILURE.search(command) and not PRINTS_FILES.search(command))


def explain(output: str, *, network: bool, hidden: dict[str, bool]) -> str:
    """What of the sandbox made a command fail, for the model and for people. Empty if nothing shows.

    `hidden` has each hidden file as rules name it, and whether the user had it copied for commands to use.
    """
    output = output[-READ_CHARS:]
    if not network and NO_NETWORK.search(output):
        return tr("A command seems to have failed for lack of network. Allow the web (--allow web).")
    refusals = "\n".join(line for line in output.splitlines() if REFUSED.search(line))
    for subject, wanted in hidden.items():
        if wanted or re.search(rf"(?<![\w.-]){re.escape(subject.rpartition('/')[2])}(?![\w.-])", refusals):
            (rule,) = rules_for(PermissionRequest("external", subject))
            text = tr("Commands cannot read {file}, which may hold secrets. --allow {rule} would grant it.")
            return text.format(file=subject, rule=shlex.quote(rule))
    return ""
