"""Import, label, retrain, switch and export through the real command, in processes of its own."""

import csv
import os
import random
import re
import subprocess
import sys

from annotator.store import models, views
from annotator.suggesting.model_files import EMBEDDINGS, WEIGHTS, bundled_files
from annotator.workflows.workspace import Workspace
from tests.filling import CASES
from tests.workflows.scans import page_of, write_pdf

MARKER = "Zqxjvmarker"

# Every Python process loads this, workers included.
_NO_NETWORK = """
import os, sys

def refuse(event, arguments):
    uses_network = event in ("socket.connect", "socket.sendto") and isinstance(arguments[1], tuple)
    if uses_network or event in ("socket.getaddrinfo", "socket.gethostbyname"):
        with open(os.environ["NETWORK_LOG"], "a") as log:
            print(event, file=log)
        raise OSError("The network is disabled")

sys.addaudithook(refuse)
with open(os.environ["NETWORK_LOG"], "a") as log:
    print("guarded", file=log)
"""


def deliver(inbox, labels):
    rng, rows = random.Random(0), [("file", "site", "histology")]
    write_pdf(inbox / f"{MARKER} scan.pdf", [page_of(MARKER, 4711)], scanned=True)
    (inbox / f"{MARKER} broken.pdf").write_text(f"%PDF-1.4 {MARKER}")
    for number in range(20):
        specimen, finding, site, histology, _ = rng.choice(CASES)
        text = f"Patient: {MARKER}\nFINAL DIAGNOSIS:\n{specimen}:\n{finding}, {number + 3} mm.\n"
        (inbox / f"{MARKER} {number}.txt").write_text(text)
        rows.append((f"{MARKER} {number}.txt", site, histology))
    with labels.open("w", newline="") as file:
        csv.writer(file).writerows(rows)


def test_the_whole_job_uses_no_network_and_leaves_the_patient_only_where_asked(tmp_path):
    inbox, guard, home, folder = (
        tmp_path / name for name in ("inbox", "guard", "home", "workspace")
    )
    for made in (inbox, guard, home):
        made.mkdir()
    deliver(inbox, tmp_path / "labels.csv")
    (guard / "sitecustomize.py").write_text(_NO_NETWORK)
    places = ("HOME", "TMPDIR", "TEMP", "XDG_STATE_HOME", "XDG_CONFIG_HOME", "XDG_CACHE_HOME")
    environment = os.environ | dict.fromkeys(places, str(home))
    environment |= {"PYTHONPATH": str(guard), "NETWORK_LOG": str(guard / "log")}
    environment |= {"ANNOTATOR_PASSPHRASE": "secret"}

    def annotator(*arguments, status=0):
        command = [sys.executable, "-m", "annotator", *arguments, "--workspace", folder]
        done = subprocess.run(command, env=environment, capture_output=True, text=True)
        assert done.returncode == status, done.stderr
        return done

    imported = annotator("import", inbox, status=1)
    assert "21 reports" in imported.stdout and len(imported.stderr.splitlines()) == 1
    annotator("import-labels", tmp_path / "labels.csv")
    trained = annotator("retrain", "--epochs", "1").stdout
    version = re.search(r"annotator model use (\S+)", trained)[1]
    assert "before" in trained and "Verdict" in trained
    annotator("model", "use", version)
    annotator("model", "export", home / "shared.model")
    annotator("export", tmp_path / "out.csv")

    assert (tmp_path / "out.csv").read_text("utf-8").count(MARKER) >= 20
    assert set((guard / "log").read_text().split()) == {"guarded"}
    for path in [*home.rglob("*"), *folder.rglob("*")]:
        assert MARKER not in path.name
        assert not (path.is_file() and MARKER[1:].encode() in path.read_bytes()), path.name
    with Workspace.open(folder, passphrase="secret") as workspace:
        files, before = workspace.run(models.files, version), bundled_files()
        assert files[WEIGHTS] != before[WEIGHTS] and files[EMBEDDINGS] == before[EMBEDDINGS]
        used = {workspace.run(views.report, i).suggestion.model_version for i in range(1, 22)}
        assert version in used and len(used) == 2, "only the unreviewed scan is suggested anew"
