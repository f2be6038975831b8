"""Measures every path beside its alternative. Run `python -m bench --help`."""
