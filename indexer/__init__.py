"""Steem nodes to the log."""
