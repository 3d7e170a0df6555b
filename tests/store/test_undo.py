import random

import pytest
from msgspec.structs import replace
from sqlalchemy import select

from annotator.domain.colorectal import Lesion, LesionHistology, Status
from annotator.domain.errors import AnnotatorError
from annotator.domain.local_vocabulary import LocalVocabulary
from annotator.domain.reading import Identity
from annotator.domain.review import Conflict, Part, Step
from annotator.domain.worklist import Query, State
from annotator.store import (
    blind,
    bulk,
    claims,
    history,
    patients,
    reports,
    review,
    settings,
    tables,
    undo,
    views,
)
from tests.filling import add_reports, codes

_COMPARED = ("reports", "decisions", "drafts", "tumour_links", "settings", "worklist", "outcomes")


def snapshot(tx):
    every = (tables.metadata.tables[name] for name in _COMPARED)
    return [tx.all(select(table).order_by(*table.primary_key)) for table in every]


def act_at_random(workspace, rng, ids):
    run, one, other = workspace.run, *rng.sample(ids, 2)
    view = run(views.report, one)
    labels = replace(view.shown, tumours=codes(rng.choice(["C50.1", "C50.2"])).tumours)
    lesions = [Lesion(mm=rng.randint(2, 20), histology=LesionHistology.TUBULAR)]
    rng.choice(
        [
            lambda: run(review.save_draft, one, labels),
            lambda: run(review.discard_draft, one),
            lambda: run(review.confirm_codes, one, labels),
            lambda: run(review.confirm_sizes, one, []),
            lambda: run(review.correct_sections, one, []),
            lambda: run(review.withdraw, one, rng.choice(list(Part))),
            lambda: run(review.flag, one, str(rng.random())),
            lambda: run(review.edit_lesions, one, lesions),
            lambda: run(review.choose_status, one, rng.choice(list(Status))),
            lambda: view.episode and run(review.confirm_status, view.episode, Status.AA),
            lambda: run(patients.edit_identity, one, Identity("Test", record_number="7")),
            lambda: run(patients.move_reports, [one], run(views.report, other).patient_id),
            lambda: run(patients.move_reports, [one]),
            lambda: run(patients.rename, view.patient_id, "renamed"),
            lambda: run(patients.move_to_episode, one),
            lambda: run(patients.link_tumours, [(one, 0), (other, 0)]),
            lambda: run(reports.delete, [one]),
            lambda: run(reports.restore, [one]),
            lambda: run(claims.assign, Query(site="C50"), rng.choice(["", "second"])),
            lambda: run(bulk.accept, 0.8, seed=1),
            lambda: run(blind.start_sample, 1, seed=1),
            lambda: run(settings.set_vocabulary, LocalVocabulary((("C50.9", str(rng.random())),))),
        ]
    )()


@pytest.mark.parametrize("seed", range(2))
def test_undo_and_redo_retrace_any_run_of_actions_across_restarts(open_as, seed):
    workspace, rng = open_as("first"), random.Random(seed)
    ids = add_reports(workspace, 5, seed)
    states = [workspace.run(snapshot)]
    while len(states) < 40:
        before = workspace.run(history.last_event)
        try:
            act_at_random(workspace, rng, ids)
        except AnnotatorError:
            assert workspace.run(snapshot) == states[-1]
        if workspace.run(history.last_event) != before:
            states.append(workspace.run(snapshot))
    for step, expected in ((undo.undo, states[-2::-1]), (undo.redo, states[1:])):
        workspace.close()
        workspace = open_as("first")
        for state in expected:
            assert workspace.run(step)
            assert workspace.run(snapshot) == state
        assert workspace.run(step) is None
    assert all(workspace.run(history.of_report, report_id) for report_id in ids)


def test_undo_names_the_report_and_a_new_action_ends_redo(workspace, add_report):
    workspace.run(review.confirm_codes, report_id := add_report(), codes())
    assert workspace.run(undo.undo) == Step("Confirm codes", report_id)
    assert workspace.run(undo.next_steps) == (None, Step("Confirm codes", report_id))
    add_report()
    assert workspace.run(undo.next_steps)[1], "an import in the background leaves redo alone"
    workspace.run(review.flag, report_id)
    assert workspace.run(undo.redo) is None
    entries = workspace.run(history.of_report, report_id)
    assert [(e.action, e.undone) for e in entries[1:3]] == [
        ("Confirm codes", True),
        ("Undo: Confirm codes", False),
    ]


def test_undo_touches_only_ones_own_work(workspace, second, add_report):
    mine, theirs = add_report(), add_report()
    workspace.run(review.confirm_codes, mine, codes())
    second.run(review.confirm_codes, theirs, codes())
    assert workspace.run(undo.undo).report_id == mine
    assert workspace.run(undo.undo) is None
    assert workspace.run(views.report, theirs).state is State.CONFIRMED


def test_a_step_that_another_coder_replaced_is_refused_and_passed_over(
    workspace, second, add_report
):
    earlier, later = add_report(), add_report()
    workspace.run(review.confirm_codes, earlier, codes())
    workspace.run(review.confirm_codes, later, codes())
    second.run(review.confirm_codes, later, codes("C50.1"), second.run(views.report, later).seen)
    with pytest.raises(Conflict):
        workspace.run(undo.undo)
    assert workspace.run(views.report, later).decisions[Part.CODES].coder == "second"
    assert workspace.run(undo.undo).report_id == earlier
