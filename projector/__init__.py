"""The log to tables, and the tables to the timeout feed."""
