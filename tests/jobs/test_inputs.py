import os
import sys

import pytest

from annotator.jobs.inputs import find_files, load_file, patient_folder
from annotator.jobs.watching import FolderWatcher
from annotator.reading.limits import MAX_FILE_BYTES
from tests.reading.forms import printed


@pytest.mark.skipif(sys.platform != "linux", reason="needs links, pipes and any bytes in a name")
def test_folders_as_they_are_really_found(tmp_path):
    (tmp_path / "p1" / "2026").mkdir(parents=True)
    for name in (
        "p1/2026/a.txt",
        "p1/Thumbs.db",
        "p1/.DS_Store",
        "p1/~$open.docx",
        os.fsdecode(b"z\xe9.txt"),
    ):
        (tmp_path / name).write_text("report")
    (tmp_path / "p1" / "loop").symlink_to(tmp_path)
    os.mkfifo(tmp_path / "pipe")
    with (tmp_path / "vast.pdf").open("wb") as vast:
        vast.truncate(4 * MAX_FILE_BYTES)
    paths = find_files([tmp_path, tmp_path / "p1/2026/a.txt", tmp_path / "gone.pdf"])
    assert [
        (file.name.removeprefix(f"{tmp_path}/"), str(file.error)[:22])
        for file in map(load_file, paths)
    ] == [
        ("p1/2026/a.txt", "None"),
        ("pipe", "it is not an ordinary "),
        ("vast.pdf", "the file has 1,000 MB "),
        ("z\ufffd.txt", "None"),
        ("gone.pdf", "there is no such file "),
    ]
    assert patient_folder(paths[0], [tmp_path]) == tmp_path / "p1"


def test_a_watched_file_is_reported_once_when_it_is_whole(tmp_path):
    watcher, path, data = (
        FolderWatcher(tmp_path, quiet_seconds=0),
        tmp_path / "a.pdf",
        printed().tobytes(),
    )

    def scans():
        return [watcher.scan() for _ in range(3)]

    (tmp_path / "b.pdf.part").write_bytes(data)
    for length in (0, len(data) // 2):
        path.write_bytes(data[:length])
        assert scans() == [[], [], []]
    path.write_bytes(data)
    assert scans() == [[], [path], []]
    path.write_bytes(printed("Another report under the same name").tobytes())
    assert scans() == [[], [path], []]


def test_a_file_that_is_never_finished_is_reported_in_the_end(tmp_path):
    watcher = FolderWatcher(tmp_path, quiet_seconds=0, patience=0)
    (tmp_path / "cut.pdf").write_bytes(b"%PDF-1.4")
    assert [watcher.scan(), watcher.scan()] == [[], [tmp_path / "cut.pdf"]]
