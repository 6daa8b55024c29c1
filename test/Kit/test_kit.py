"""Packs the kit, and runs it in an empty folder and a clean environment, with `cpu` standing in."""

import re
import shutil
import subprocess
import sys
from pathlib import Path


def test_goes_on_past_crashes_and_hangs(tmp_path: Path) -> None:
    build = Path(str(shutil.which("ng-run"))).parents[1]
    pack = Path(__file__).with_name("pack.py")
    arguments = [f"--build={build}", f"--conformance={tmp_path / 'none'}"]
    subprocess.run([sys.executable, pack, tmp_path, *arguments], check=True)

    command = [sys.executable, "run", "Kit/Inputs", "--backend=cpu", "--jobs=2", "--timeout=8"]
    process = subprocess.run(command, cwd=tmp_path, env={}, capture_output=True, text=True)
    assert process.returncode == 1, process.stderr
    assert re.search(
        r"passed +failed +crashed +skipped +not run\nKit +1 +1 +2 +0 +0", process.stdout
    )
    log = (tmp_path / "logs/tests.log").read_text()
    assert all(text in log for text in ("on purpose", "in test_crashes", "in test_hangs"))
