"""What a run gave: prose, a chart, tables, other data and files."""
