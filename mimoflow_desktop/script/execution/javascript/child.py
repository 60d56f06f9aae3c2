"""The process that holds one script in QuickJS. It imports next to nothing, so that it starts fast.

Arguments: the folder of `_quickjs`, bytes of memory, and CPU seconds for one step. Input: the
body's length on a line, the body, then one line of JSON for each step. Output: one line of JSON
for the compiled body, and one for each step.
"""

import sys
import time

PRELUDE = (
    "state", "web", "url", "rejections", "values", "errors", "arguments", "calls", "batches", "timers",
    "progress", "text", "helpers", "protocol",
)  # fmt: skip
# How long past its time a chain of promises may go on, for the engine to interrupt it at a known line.
OVERTIME_S = 0.05
# Half of what the system gives a main thread.
STACK_BYTES = (1 if sys.platform == "win32" else 4) << 20


def main() -> None:
    sys.path.append(sys.argv[1])
    import _quickjs

    memory, seconds = int(sys.argv[2]), float(sys.argv[3])
    source, sink = sys.stdin.buffer, sys.stdout.buffer
    body = source.read(int(source.readline())).decode()
    context = _quickjs.Context()
    context.set_max_stack_size(STACK_BYTES)
    # All code has the same file name in a stack trace. The prelude's lines start after the script's.
    lines = body.count("\n") + 1
    host = context.eval("\n" * lines + f"(() => {{{read_prelude()}\n;return host({lines}) }})()")

    def reply(failure: str = "") -> None:
        context.set_time_limit(-1)
        context.set_memory_limit(-1)
        sink.write(host("report", failure).encode() + b"\n")
        sink.flush()

    def step(message: str) -> str:
        deadline = time.process_time() + seconds
        context.set_memory_limit(memory)
        context.set_time_limit(seconds)
        host("receive", message)
        while (left := deadline - time.process_time()) > -OVERTIME_S:
            context.set_time_limit(max(left, 0))
            if not context.execute_pending_job():
                return ""
        return "InternalError: interrupted"

    try:
        host("load", context.eval_bytecode(context.compile(body)))
        reply()
        for message in source:
            reply(step(message.decode()))
    except _quickjs.JSException as error:
        reply(str(error))


def read_prelude() -> str:
    text = ""
    for name in PRELUDE:
        with open(f"{__file__.rpartition('child.py')[0]}prelude/{name}.js", "rb") as file:  # noqa: PTH123
            text += file.read().decode()
    return text


if __name__ == "__main__":
    main()
