import os
import subprocess
import sys
from pathlib import Path

import pytest

from annotator.workflows.diagnosing import Outcome, examine

MARKER = "Zyxwmarker"


def annotator(*arguments, **variables):
    command = [sys.executable, "-m", "annotator", *arguments]
    return subprocess.run(command, env=os.environ | variables, capture_output=True, text=True)


def outcomes(report):
    return {line[7:20].strip(): line[:7].strip() for line in report.split("\n\n")[0].splitlines()}


def test_a_sound_installation_passes_and_the_report_is_safe_to_share(workspace_folder):
    folder = workspace_folder.rename(workspace_folder.with_name(MARKER))
    before = {path: path.read_bytes() for path in folder.iterdir()}
    done = annotator("doctor", "--workspace", folder, ANNOTATOR_PASSPHRASE=MARKER, USER=MARKER)
    assert done.returncode == 0, done.stdout + done.stderr
    found = outcomes(done.stdout)
    assert {found[part] for part in ("Tesseract", "Model", "Sample scan", "Database")} == {"ok"}
    assert "not encrypted" in done.stdout
    for private in (MARKER, str(folder.parent), str(Path.home()), sys.prefix):
        assert private not in done.stdout + done.stderr
    assert {path: path.read_bytes() for path in folder.iterdir()} == before


def test_each_fault_is_named_and_the_other_checks_still_run(tmp_path):
    (tmp_path / MARKER).touch()
    done = annotator("doctor", "--workspace", tmp_path / MARKER, ANNOTATOR_TESSERACT=MARKER)
    failed = {part for part, outcome in outcomes(done.stdout).items() if outcome == "FAILED"}
    assert (done.returncode, failed) == (1, {"Tesseract", "Sample scan", "Workspace"})
    assert "ANNOTATOR_TESSERACT" in done.stdout and MARKER not in done.stdout + done.stderr


def test_an_unexpected_fault_is_reported_without_its_message():
    finding = examine("Part", lambda: str({}[MARKER]))
    assert finding.outcome is Outcome.FAILED
    assert "KeyError at test_doctor.py" in finding.detail and MARKER not in finding.detail


@pytest.mark.skipif(sys.platform != "linux", reason="other systems always have a display")
@pytest.mark.parametrize("display", ["", "not a display"])
def test_without_a_display_the_window_gives_one_plain_line(display):
    done = annotator(DISPLAY=display, WAYLAND_DISPLAY="", QT_QPA_PLATFORM="")
    (line,) = done.stderr.splitlines()
    assert done.returncode == 1 and line.endswith("so the window cannot open.")
