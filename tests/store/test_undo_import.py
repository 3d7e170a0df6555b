from concurrent.futures import wait

import pytest

from annotator.domain.errors import AnnotatorError
from annotator.domain.reading import Identity
from annotator.domain.worklist import Query, State
from annotator.store import claims, intake, patients, reports, review, undo, worklist
from tests.filling import codes, new_file


def begin(workspace):
    """An import, as a function that saves some more of its files."""
    batch_id = workspace.run(intake.start_batch, "delivery", undoable=True)

    def save(count):
        files = [new_file() for _ in range(count)]
        return [ids[0] for ids in workspace.run(intake.add_files, batch_id, files, False)]

    return save


def listed(workspace):
    return workspace.run(worklist.ids, Query())


def test_an_import_is_one_step_behind_what_was_done_while_it_ran(open_as):
    save = begin(workspace := open_as("first"))
    ids = save(2)
    workspace.run(review.confirm_codes, ids[0], codes())
    ids += save(2)
    workspace.close()
    workspace = open_as("first")
    assert workspace.run(undo.undo).action == "Confirm codes"
    assert "4 reports moved to Deleted" in workspace.run(undo.undo).outcome
    assert listed(workspace) == []
    workspace.run(undo.redo)
    assert listed(workspace) == ids
    workspace.run(undo.redo)
    assert workspace.run(worklist.counts)[State.CONFIRMED] == 1


def test_undoing_an_import_spares_what_anyone_has_worked_on(workspace, second):
    *worked_on, untouched, deleted = begin(workspace)(7)
    second.run(review.confirm_codes, worked_on[0], codes())
    second.run(review.save_draft, worked_on[1], codes("C50.1"))
    second.run(review.flag, worked_on[2])
    second.run(patients.edit_identity, worked_on[3], Identity("Example"))
    second.run(claims.claim, worked_on[4])
    second.run(reports.delete, [deleted])
    assert "Kept 5 reports" in workspace.run(undo.undo).outcome
    assert listed(workspace) == worked_on
    workspace.run(undo.redo)
    assert listed(workspace) == [*worked_on, untouched]


def test_undoing_an_import_stops_it(workspace):
    save = begin(workspace)
    save(1)
    workspace.run(undo.undo)
    with pytest.raises(AnnotatorError, match="was undone"):
        save(1)
    assert listed(workspace) == []


def test_undo_takes_the_files_that_another_process_is_saving(open_as):
    command, window = open_as("first"), open_as("first")
    batch_id = command.run(intake.start_batch, "delivery", undoable=True)

    def save_while_undoing(tx):
        intake.add_files(tx, batch_id, [new_file()], False)
        undoing = window.submit(undo.undo)
        wait([undoing], 0.5)  # Its chance to overtake.
        return undoing

    command.run(save_while_undoing).result()
    assert listed(window) == []
