import pytest

both_logs = pytest.mark.parametrize("log_kind", ["table", "kafka"])
