import csv
import os
import subprocess
import sys

import pymupdf
import pytest

from annotator.bundled import bundled, sample_folder
from annotator.domain.fields import Field
from annotator.domain.models import MIN_LABELLED_CASES
from annotator.workflows.preferences import (
    default_folder,
    demo_folder,
    last_folder,
    remember_folder,
)
from annotator.workflows.samples import import_samples
from annotator.workflows.workspace import Workspace
from tests.filling import add_report

SOURCES = bundled("resources") / "sample_sources"
EXPECTED = list(csv.DictReader((SOURCES / "expected.csv").read_text().splitlines()))


def demo(**variables):
    screens = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
    environment = {name: value for name, value in os.environ.items() if name not in screens}
    command = [sys.executable, "-m", "annotator", "demo"]
    command += [] if sys.platform == "linux" else ["--no-window"]
    return subprocess.run(command, env=environment | variables, capture_output=True, text=True)


def test_every_sample_is_a_bare_scan_with_a_source_and_expected_codes():
    files = [path for path in sample_folder().rglob("*") if path.is_file()]
    names = {path.relative_to(sample_folder()).as_posix() for path in files}
    sources = (SOURCES / "reports").glob("*/*.txt")
    assert names == {f"{source.parent.name}/{source.stem}.pdf" for source in sources}
    assert names == {row["file"] for row in EXPECTED}
    assert len({path.parent for path in files}) > MIN_LABELLED_CASES
    for path in files:
        assert not any(page.get_text() for page in pymupdf.open(path))


def test_the_demo_prints_sound_suggestions_in_a_workspace_of_its_own():
    first = demo()
    assert first.returncode == 0, first.stderr
    assert "Site       C64.9 Kidney" in first.stdout
    assert "Colorectal status AA: tubular adenoma, 14 mm" in first.stdout
    assert ("There is no display" in first.stdout) == (sys.platform == "linux")
    assert not default_folder().exists()

    with Workspace.open(demo_folder(), create=False) as workspace:
        add_report(workspace, patient="Not a sample")
        patients = import_samples(workspace)
    assert demo().stdout == first.stdout
    found = {report.file: (patient, report) for patient in patients for report in patient.reports}
    assert set(found) == {row["file"] for row in EXPECTED}
    right = []
    for row in EXPECTED:
        patient, report = found[row["file"]]
        assert report.identity.name == f"SAMPLE, {row['file'][len('sample-')].upper()}"
        assert not report.decisions
        assert report.suggestion.reportable == (row["reportable"] == "yes"), row["file"]
        statuses = [episode.suggestion.code for episode in patient.episodes]
        assert statuses == [row["crc_status"]] * bool(row["crc_status"]), row["file"]
        for field in (Field.SITE, Field.HISTOLOGY) if row["site"] else ():
            right.append(row[field] in [t.code(field) for t in report.suggestion.tumours])
    assert sum(right) >= 0.8 * len(right)


def test_without_tesseract_the_demo_says_so_once():
    done = demo(ANNOTATOR_TESSERACT="no-such-program")
    assert (done.returncode, done.stderr.count("need Tesseract")) == (1, 1)


@pytest.mark.parametrize("own", [None, "mine"])
def test_the_next_start_does_not_open_the_demo(tmp_path, own):
    if own:
        remember_folder(tmp_path / own)
    remember_folder(demo_folder())
    assert last_folder() == ((tmp_path / own).resolve() if own else default_folder())
