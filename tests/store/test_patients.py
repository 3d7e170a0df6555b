import pytest
from msgspec.structs import replace

from annotator.domain.colorectal import Lesion, LesionHistology, Quote, Status
from annotator.domain.colorectal_rules import status_of
from annotator.domain.errors import AnnotatorError
from annotator.domain.labels import Labels
from annotator.domain.reading import Identity
from annotator.domain.review import Conflict
from annotator.domain.worklist import Query, State
from annotator.store import patients, refreshing, reports, review, undo, views, worklist
from annotator.store.patients import GivenPatient
from tests.filling import BREAST, add_files, codes, new_file, suggestion_for

KNOWN = Identity("Example, Alpha B", "1950-01-02", "General Hospital", "00123-456")
SMALL = Lesion("sigmoid colon", 4, LesionHistology.TUBULAR)
POLYP = "DIAGNOSIS:\nSigmoid polyp:\nTubular adenoma, 4 mm."


@pytest.fixture
def patient_of(workspace):
    return lambda report_id: workspace.run(views.report, report_id).patient_id


@pytest.fixture
def add_polyp(add_report):
    def added(date="2024-01-10", patient="p1", lesion=SMALL):
        suggestion = suggestion_for(POLYP, reportable=False, lesions=[lesion])
        return add_report(POLYP, suggestion, identity=Identity(date=date), patient=patient)

    return added


def test_reports_join_by_record_number_only_when_nothing_is_in_doubt(add_report, patient_of):
    known = patient_of(add_report(identity=KNOWN))
    joins = [
        {"name": "ALPHA EXAMPLE", "record_number": "00123 456"},
        {"name": "Exanple, Alpha", "birth_date": ""},
        {"facility": ""},
    ]
    apart = [
        {"record_number": "00123-457"},
        {"record_number": ""},
        {"birth_date": "1950-01-03"},
        {"name": "Example, Omega"},
        {"facility": "County Clinic"},
        {"facility": "", "name": "", "birth_date": ""},
    ]
    for change in joins + apart:
        joined = patient_of(add_report(identity=replace(KNOWN, **change))) == known
        assert joined == (change in joins), change


@pytest.mark.parametrize("number", ["", "000000", "N/A"])
def test_a_blank_or_placeholder_number_joins_nobody(add_report, patient_of, number):
    identity = replace(KNOWN, record_number=number)
    assert patient_of(add_report(identity=identity)) != patient_of(add_report(identity=identity))


def test_one_number_with_two_birth_dates_is_pointed_out(workspace, add_report):
    add_report(identity=KNOWN, file="earlier.pdf")
    later = add_report(identity=replace(KNOWN, birth_date="1961-05-05"))
    assert "earlier.pdf" in workspace.run(views.report, later).warnings[0]


def test_folders_of_one_name_join_unless_their_people_differ(workspace, patient_of):
    other = replace(KNOWN, birth_date="1970-01-01")
    deliveries = [("january", KNOWN), ("february", KNOWN), ("march", other), ("january", other)]
    files = [replace(new_file(identity=i), patient=GivenPatient("1", by)) for by, i in deliveries]
    owners = list(map(patient_of, add_files(workspace, files)))
    assert owners[0] == owners[1] == owners[3] != owners[2]
    assert workspace.run(views.patient, owners[0]).warnings


def test_correcting_a_misread_number_regroups(workspace, add_report, patient_of):
    first, misread = (
        add_report(identity=KNOWN),
        add_report(identity=replace(KNOWN, record_number="9")),
    )
    workspace.run(patients.edit_identity, misread, KNOWN)
    assert patient_of(misread) == patient_of(first)
    workspace.run(patients.edit_identity, misread, replace(KNOWN, record_number="8"))
    assert patient_of(misread) != patient_of(first)
    assert [found for found, _ in workspace.run(patients.find, "123-456")] == [patient_of(first)]
    with pytest.raises(AnnotatorError, match="year-month-day"):
        workspace.run(patients.edit_identity, first, replace(KNOWN, date="3/4/24"))


def test_colonoscopies_years_apart_are_separate_episodes(workspace, add_polyp, patient_of):
    late, early, its_pathology = map(add_polyp, ("2029-03-01", "2024-01-10", "2024-01-15"))
    view = workspace.run(views.patient, patient_of(late))
    assert [row.report_id for row in view.reports] == [early, its_pathology, late]
    assert [episode.report_ids for episode in view.episodes] == [(early, its_pathology), (late,)]
    workspace.run(patients.move_to_episode, its_pathology)
    assert workspace.run(views.episode, early).report_ids == (early,)
    workspace.run(patients.move_to_episode, its_pathology, late)
    assert workspace.run(views.episode, late).report_ids == (its_pathology, late)
    assert workspace.run(views.episode, early).report_ids == (early,)


def test_an_episode_of_several_reports_waits_for_the_model_to_read_them_together(
    workspace, add_polyp
):
    first = add_polyp()
    assert workspace.run(views.episode, first).suggestion.code is Status.NAA
    add_polyp()
    assert workspace.run(views.episode, first).suggestion is None
    waiting = workspace.run(refreshing.patients_awaiting_status)
    ((key, inputs),) = workspace.run(refreshing.status_inputs, waiting).items()
    assert [text for text, _ in inputs] == [POLYP, POLYP]
    workspace.run(refreshing.save_statuses, {key: status_of([replace(SMALL, mm=12)])})
    assert workspace.run(worklist.count, Query(status="AA")) == 2
    assert workspace.run(refreshing.patients_awaiting_status) == []


def test_editing_a_lesion_changes_the_suggested_status_and_is_signed_with_it(workspace, add_polyp):
    large = replace(SMALL, mm=12)
    episode = workspace.run(review.edit_lesions, report_id := add_polyp(), [large])
    assert (episode.suggestion.code, episode.state) == (Status.AA, State.TO_REVIEW)
    assert workspace.run(worklist.ids, Query(status_confirmed=False)) == [report_id]
    workspace.run(review.confirm_status, episode, Status.AA)
    assert workspace.run(worklist.ids, Query(status_confirmed=False)) == []
    view = workspace.run(views.report, report_id)
    assert (view.episode.decision.lesions, view.episode.edited) == ((large,), False)
    assert (view.episode.state, view.state) == (State.CONFIRMED, State.TO_REVIEW)


def test_a_new_report_or_regrouping_marks_the_status_for_recheck(workspace, add_polyp):
    quoted = replace(SMALL, evidence=(Quote(0, 9, report=0),))
    first = add_polyp(lesion=quoted)
    workspace.run(review.confirm_codes, first, Labels(False, ()))
    workspace.run(review.confirm_status, shown := workspace.run(views.episode, first), Status.NAA)
    earlier = add_polyp("2024-01-05")
    view = workspace.run(views.report, first)
    assert view.state is view.episode.state is State.RECHECK
    assert view.episode.decision.lesions[0].evidence[0].report == 1
    with pytest.raises(Conflict):
        workspace.run(review.confirm_status, shown, Status.NAA)
    workspace.run(reports.delete, [earlier])
    assert workspace.run(views.report, first).state is State.CONFIRMED
    workspace.run(patients.move_reports, [first])
    assert workspace.run(views.episode, first).state is State.RECHECK
    workspace.run(undo.undo)
    assert workspace.run(views.episode, first).state is State.CONFIRMED


def test_a_status_is_not_overwritten_unseen(workspace, second, add_polyp):
    shown = workspace.run(views.episode, add_polyp())
    second.run(review.confirm_status, shown, Status.AA)
    with pytest.raises(Conflict):
        workspace.run(review.confirm_status, shown, Status.NAA)


def test_a_person_can_give_a_status_where_the_model_saw_nothing_colorectal(workspace, add_report):
    assert workspace.run(views.report, report_id := add_report()).episode is None
    workspace.run(review.confirm_status, workspace.run(views.episode, report_id), Status.NEG)
    assert workspace.run(worklist.ids, Query(status="NEG")) == [report_id]


def primaries(workspace, report_id):
    view = workspace.run(views.patient, workspace.run(views.report, report_id).patient_id)
    return [[(m.report_id, m.position) for m in primary.mentions] for primary in view.primaries]


def test_a_biopsy_and_its_resection_count_once_unless_a_person_says_otherwise(
    workspace, add_report
):
    biopsy = add_report(BREAST, suggestion_for(BREAST, "C50.9"), patient="p")
    resection = add_report(patient="p")
    other_side = add_report(BREAST, suggestion_for(BREAST, laterality="1"), patient="p")
    assert primaries(workspace, biopsy) == [[(biopsy, 0), (resection, 0)], [(other_side, 0)]]
    workspace.run(patients.unlink_tumour, resection, 0)
    assert len(primaries(workspace, biopsy)) == 3
    workspace.run(patients.link_tumours, [(resection, 0), (other_side, 0)])
    assert [(resection, 0), (other_side, 0)] == primaries(workspace, biopsy)[-1][-2:]
    with pytest.raises(AnnotatorError, match="one patient"):
        workspace.run(patients.link_tumours, [(biopsy, 0), (add_report(), 0)])


def test_a_link_follows_its_tumour_when_another_is_removed(workspace, add_report):
    both, single = add_report(patient="p"), add_report(patient="p")
    lung, colon = codes("C34.1").tumours, codes("C18.7").tumours
    workspace.run(review.confirm_codes, both, Labels(True, lung + colon))
    workspace.run(patients.link_tumours, [(both, 1), (single, 0)])
    workspace.run(review.confirm_codes, both, Labels(True, colon))
    assert primaries(workspace, both) == [[(both, 0), (single, 0)]]
