"""One pass of a run. A call goes from its script to the journal, to admission, to its primitive."""
