"""One start or resume of a run, from its checks to its end."""
