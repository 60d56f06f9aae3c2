"""What a script can call. `table.py` lists them, and each other module is one family."""
