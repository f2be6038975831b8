"""A simulated Steem node with players, for the demo, tests and benchmarks."""
