"""A run's record: writing it, and folding it into views, resume's journal and reports."""
