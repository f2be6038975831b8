import subprocess
import sys
from pathlib import Path

from tests.support.data import ROOT


def test_imports_follow_the_arrows():
    linter = Path(sys.executable).with_name("lint-imports")
    result = subprocess.run([linter, "--no-cache"], cwd=ROOT, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout
