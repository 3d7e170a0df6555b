"""Saves a small populated workspace of the current format, for every later release to open.

Run it once for each new format: python -m tests.workflows.make_format_fixture
"""

import gzip
import tempfile
from pathlib import Path

from annotator.domain.colorectal import Lesion, LesionHistology, Status
from annotator.domain.local_vocabulary import LocalVocabulary
from annotator.domain.reading import Identity
from annotator.domain.sizes import Size
from annotator.store import blind, bulk, patients, results, review, schema, settings, views
from annotator.workflows.workspace import Workspace
from tests.filling import BREAST, add_report, codes, span_of, suggestion_for
from tests.store.test_models import add_model

FORMATS = Path(__file__).with_name("formats")
POLYP = "DIAGNOSIS:\nSigmoid polyp:\nTubular adenoma, 12 mm."


def populate(workspace):
    run, size = workspace.run, span_of(BREAST, "1.8 cm")
    add_report(workspace, file="blind.txt")
    run(blind.start_sample, 1)
    add_report(workspace, BREAST, suggestion_for(BREAST, confidence=0.99), "accepted.txt")
    run(bulk.accept, 0.95, audit_share=0)
    identity = Identity("Example, Alpha", "1950-01-02", "General", "4711", "S24-1", "2024-01-10")
    confirmed = add_report(workspace, file="confirmed.txt", identity=identity)
    drafted = add_report(workspace, file="drafted.txt", identity=identity)
    lesions = [Lesion("sigmoid colon", 12, LesionHistology.TUBULAR)]
    suggestion = suggestion_for(POLYP, reportable=False, lesions=lesions)
    polyp = add_report(workspace, POLYP, suggestion, "polyp.txt")
    run(settings.set_vocabulary, LocalVocabulary((("8500/3", "house term"),)))
    run(review.save_draft, drafted, codes("C50.2"))
    run(review.confirm_status, run(views.episode, polyp), Status.AA)
    run(review.flag, polyp, "Ask the laboratory")
    run(review.confirm_sizes, confirmed, [Size(size.start, size.end, 18)])
    run(patients.link_tumours, [(confirmed, 0), (drafted, 0)])
    run(review.confirm_codes, confirmed, codes("C50.1"), seconds=12)
    run(results.record_export, "csv", "out.csv", {confirmed: "1"})
    add_model(workspace, "house", trained_on=[confirmed])


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        with Workspace.open(folder, passphrase="", coder="first") as opened:
            populate(opened)
        saved = gzip.compress(opened.files.database.read_bytes(), mtime=0)
    (FORMATS / f"{schema.FORMAT}.db.gz").write_bytes(saved)
