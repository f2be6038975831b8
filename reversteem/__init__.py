"""The command line, and the one place where the parts are wired."""

import gc

# Here, so that it holds in each role's process. By default the collector runs several times
# in one batch or large answer, which takes a tenth of our time.
gc.set_threshold(50_000)
