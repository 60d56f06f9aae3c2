"""Learns from a script's code without running it: its mistakes, and the arguments it takes."""
