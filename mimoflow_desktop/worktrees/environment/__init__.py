"""A worktree's environment: its own copy of the checkout's ignored files, such as packages and build output.

`listing` chooses the files, `copying` writes them, `relocation` rewrites the checkout's path in them,
and `copies` brings them to a worktree and takes them away again.
"""
