import random

from annotator.domain.reading import Identity
from annotator.domain.worklist import Query, State
from annotator.store import reports, review, views, worklist
from tests.filling import BREAST, codes

CASE = Identity(record_number="4711", accession="S24-118")


def prose(seed):
    rng = random.Random(seed)
    return BREAST + " ".join("".join(rng.choices("abcdefghilmnoprstu", k=6)) for _ in range(300))


def misread(text):
    return "".join("l" if at % 150 == 149 else letter for at, letter in enumerate(text))


def test_a_rescan_is_found_among_other_reports_and_can_be_dismissed(workspace, add_report):
    original, *_ = (add_report(prose(seed), compare=True) for seed in range(8))
    rescan = add_report(misread(prose(0)), compare=True)
    (twin,) = workspace.run(views.report, rescan).near_duplicates
    assert (twin.report_id, twin.amended) == (original, False)
    assert workspace.run(worklist.ids, Query(near_duplicate=True)) == [original, rescan]
    workspace.run(reports.dismiss_duplicate, original, rescan)
    assert workspace.run(worklist.ids, Query(near_duplicate=True)) == []


def test_another_patient_on_the_same_template_is_no_duplicate(workspace, add_report):
    add_report(prose(0), identity=CASE, compare=True)
    add_report(prose(0), identity=Identity(record_number="5", accession="S24-119"), compare=True)
    assert workspace.run(worklist.count, Query(near_duplicate=True)) == 0


def test_an_amendment_marks_the_confirmed_report_for_recheck(workspace, add_report):
    original = add_report(prose(0), identity=CASE, compare=True)
    workspace.run(review.confirm_codes, original, codes())
    amendment = add_report("ADDENDUM: the carcinoma is lobular.", identity=CASE, compare=True)
    assert workspace.run(worklist.ids, Query(states=(State.RECHECK,))) == [original]
    workspace.run(reports.delete, [amendment])
    assert workspace.run(worklist.ids, Query(states=(State.CONFIRMED,))) == [original]
    workspace.run(reports.restore, [amendment])
    workspace.run(review.confirm_codes, original, codes(histology="8520/3"))
    assert workspace.run(views.report, original).state is State.CONFIRMED


def test_a_late_copy_of_the_first_version_does_not_reopen_the_amended_one(workspace, add_report):
    amended = add_report(prose(0) + "\nADDENDUM: lobular.", identity=CASE, compare=True)
    workspace.run(review.confirm_codes, amended, codes())
    add_report(prose(0), identity=CASE, compare=True)
    view = workspace.run(views.report, amended)
    assert view.state is State.CONFIRMED and view.near_duplicates[0].amended


def test_unnamed_reports_on_one_template_differ_by_their_measurements(workspace, add_report):
    for size in ("1.8", "3.4"):
        add_report(prose(0).replace("1.8", size), compare=True)
    assert workspace.run(worklist.count, Query(near_duplicate=True)) == 0
