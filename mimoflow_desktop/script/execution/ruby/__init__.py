"""octo's Ruby in WebAssembly: the interpreter, the child, and its prelude."""
