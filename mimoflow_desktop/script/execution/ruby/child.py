"""The process that holds one script in CRuby, which runs as WebAssembly with no folder and no socket.

Arguments: the folder of `wasmtime`, the compiled interpreter, and bytes of memory. The prelude
then speaks on standard input and output just as the JavaScript child does.
With `--compile`, the arguments are that folder, the interpreter, and where to put it compiled.
"""

import contextlib
import os
import struct
import sys
from typing import Any

PRELUDE = ("branches.rb", "regexps.rb", "primitives.rb", "confinement.rb", "protocol.rb")
RUBY = ("ruby", "-EUTF-8", "-W0", "--disable-gems", "-e_=0")
# Every branch of a batch is a fiber. These two come to just under two pages of WebAssembly memory.
FIBER_STACKS = {"RUBY_FIBER_VM_STACK_SIZE": "57344", "RUBY_FIBER_MACHINE_STACK_SIZE": "65536"}
LAST_WORDS_BYTES = 16 << 20
WASI = "wasi_snapshot_preview1"


def compile_interpreter(source: str, target: str) -> None:
    import wasmtime

    with open(target, "wb") as file:  # noqa: PTH123
        file.write(wasmtime.Module.from_file(wasmtime.Engine(), source).serialize())


def run(compiled: str, most_bytes: int) -> None:
    import wasmtime

    engine = wasmtime.Engine()
    module = wasmtime.Module.deserialize_file(engine, compiled)
    store, linker, wasi = wasmtime.Store(engine), wasmtime.Linker(engine), wasmtime.WasiConfig()
    wasi.inherit_stdin()
    wasi.inherit_stdout()
    wasi.env = FIBER_STACKS.items()
    store.set_wasi(wasi)
    store.set_limits(memory_size=most_bytes)

    def zeros(address: int, size: int) -> int:
        memory.write(store, bytes(size), address)
        return 0

    # Whatever a script digs up, its clock stands still and the system gives it no randomness.
    i32, i64 = wasmtime.ValType.i32(), wasmtime.ValType.i64()
    linker.define_wasi()
    linker.allow_shadowing = True
    clock = wasmtime.FuncType([i32, i64, i32], [i32])
    linker.define_func(WASI, "clock_time_get", clock, lambda _id, _precision, address: zeros(address, 8))
    linker.define_func(WASI, "random_get", wasmtime.FuncType([i32, i32], [i32]), zeros)
    linker.define_unknown_imports_as_default_values(store, module)  # its bridge to JavaScript
    exports: dict[str, Any] = {
        name.partition(":")[0]: value
        for name, value in linker.instantiate(store, module).exports(store).items()
    }
    memory = exports["memory"]

    def put(data: bytes) -> tuple[int, int]:
        address = exports["cabi_realloc"](store, 0, 0, 4, len(data))
        memory.write(store, data, address)
        return address, len(data)

    def evaluate(source: bytes) -> None:
        exports["rb-eval-string-protect"](store, *put(source + b"\0"))

    try:
        exports["_initialize"](store)
        words = b"".join(struct.pack("<II", *put(f"{word}\0".encode())) for word in RUBY)
        exports["ruby-init"](store, put(words)[0], len(RUBY))
        evaluate(read_prelude())
    except (wasmtime.Trap, wasmtime.WasmtimeError):
        # The interpreter gives up like this when its memory or one of its fixed stacks is full.
        cause = "memory" if memory.data_len(store) > most_bytes * 0.9 else "stack"
        store.set_limits(memory_size=most_bytes + LAST_WORDS_BYTES)
        with contextlib.suppress(wasmtime.Trap, wasmtime.WasmtimeError):
            evaluate(f"MiMoFlow.gave_up({cause!r})".encode())
        # Only the first report is read, so this one counts if the interpreter could not give its line.
        print(f'{{"end":{{"type":"Failure","cause":"{cause}"}}}}', flush=True)


def read_prelude() -> bytes:
    text = b""
    for name in PRELUDE:
        with open(f"{__file__.rpartition('child.py')[0]}prelude/{name}", "rb") as file:  # noqa: PTH123
            text += file.read()
    return text


if __name__ == "__main__":
    sys.path.append(sys.argv[1])
    if sys.argv[2] == "--compile":
        compile_interpreter(*sys.argv[3:])
    else:
        run(sys.argv[2], int(sys.argv[3]))
    os._exit(0)
