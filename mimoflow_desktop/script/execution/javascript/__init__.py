"""JavaScript in QuickJS: the body that is compiled, the child, and its prelude."""
