"""One module for each part. Its docstring is its method, and `measure` prints its tables."""
