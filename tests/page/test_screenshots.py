"""The script that takes the manual's picture."""

import subprocess
import sys
from pathlib import Path


def test_it_takes_every_view_in_every_look(tmp_path: Path) -> None:
    script = Path(__file__).with_name("screenshots.py")
    subprocess.run([sys.executable, script, tmp_path], check=True)
    assert (tmp_path / "screen-light.png").exists() and len(list(tmp_path.iterdir())) == 10 * 3
