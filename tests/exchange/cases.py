"""Reports and decisions that several tests of exports share."""

from annotator.domain.colorectal import Lesion, LesionHistology, Quote
from annotator.domain.reading import Identity
from annotator.store import review, views
from tests.filling import add_report, span_of, suggestion_for

JANE = Identity(
    "QUILLFEATHER, Jane Q", "1950-01-02", "Elm General", "00123", "S24-77", "2024-03-01"
)
POLYP = "FINDINGS:\nSigmoid colon:\nTubular adenoma, 12 mm.\n"
_SIZE = span_of(POLYP, "12 mm")
ADENOMA = Lesion(
    "sigmoid", 12.0, LesionHistology.TUBULAR, evidence=(Quote(_SIZE.start, _SIZE.end, 0),)
)


def add_polyp(workspace, **options):
    suggestion = suggestion_for(POLYP, reportable=False, lesions=[ADENOMA])
    return add_report(workspace, POLYP, suggestion, **options)


def accept(workspace, report_id, sizes=False, status=False):
    """Confirms what is suggested."""
    view = workspace.run(views.report, report_id)
    workspace.run(review.confirm_codes, report_id, view.shown, view.seen)
    if sizes:
        workspace.run(review.confirm_sizes, report_id, view.shown.sizes)
    if status:
        workspace.run(review.confirm_status, view.episode, view.episode.suggestion.code)
    return report_id


def pick(row, names):
    return tuple(row.get(name) for name in names.split())
