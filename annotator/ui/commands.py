"""The table of commands. `manage` and `lead` each add rows of their own."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from annotator.domain.fields import Field
from annotator.domain.review import Part, ReportView
from annotator.store import review as decisions
from annotator.ui import report_actions as report
from annotator.ui.codes.looks import KEYS, LONG_NAMES
from annotator.ui.codes.slots import NOT_REPORTABLE, Place
from annotator.ui.command import Command, Condition, Menu, always
from annotator.ui.help_sheet import show_about, show_keys

if TYPE_CHECKING:
    from annotator.ui.window import MainWindow

ZOOM_STEP = 1.2


def at_desk(window: "MainWindow") -> bool:
    return window.at_desk


def has_report(window: "MainWindow") -> bool:
    return window.at_desk and window.review.view is not None


def can_edit(window: "MainWindow") -> bool:
    return window.at_desk and window.review.editable


def report_that(holds: Callable[[ReportView], object]) -> Condition:
    return lambda window: (
        can_edit(window) and bool(window.review.view and holds(window.review.view))
    )


def coding(window: "MainWindow") -> bool:
    return can_edit(window) and window.desk.panel is window.desk.codes


def on_field(window: "MainWindow") -> bool:
    return coding(window) and window.desk.codes.place.field is not None


def has_selection(window: "MainWindow") -> bool:
    return can_edit(window) and window.desk.viewer.selection is not None


def on_scan(window: "MainWindow") -> bool:
    view = window.review.view
    return (
        window.at_desk and bool(view and view.reading.pages) and not window.desk.viewer.shows_text
    )


def can_confirm(window: "MainWindow") -> bool:
    return can_edit(window) and window.desk.panel.can_confirm and window.prompt is None


def signed_part(window: "MainWindow") -> Part | None:
    desk, view = window.desk, window.review.view
    if view and window.at_desk and desk.panel is desk.patient:
        return Part.STATUS if view.episode and view.episode.decision else None
    part = Part.SIZES if desk.panel is desk.sizes else Part.CODES
    return part if view and window.at_desk and part in view.decisions else None


def on_report(operation: object, said: str, window: "MainWindow", *arguments: object) -> None:
    if view := window.review.view:
        window.review.perform(operation, view.id, *arguments, said=said)


def go_to_worklist(window: "MainWindow", search: bool = False) -> None:
    worklist = window.desk.worklist
    window.desk.show_worklist(True)
    (worklist.search if search else worklist.table).setFocus()
    if search:
        worklist.search.selectAll()


def go_to_filters(window: "MainWindow") -> None:
    window.desk.show_worklist(True)
    window.desk.worklist.toggle_filters()


def go_to_text(window: "MainWindow") -> None:
    window.desk.viewer.tabs.setCurrentIndex(1)
    window.desk.viewer.text.setFocus()


def go_to_field(field: Field, window: "MainWindow") -> None:
    codes = window.desk.codes
    window.desk.show_panel(codes)
    codes.move_to(Place(codes.place.tumour, field))


def zoom(step: int, window: "MainWindow") -> None:
    viewer = window.desk.viewer
    viewer.set_zoom(viewer.scan.scale * ZOOM_STEP**step if step else 1.0)


def turn_to_page(step: int, window: "MainWindow") -> None:
    window.desk.viewer.go_to_page(window.desk.viewer.scan.page + step)


def show_panel(number: int, window: "MainWindow") -> None:
    window.desk.show_panel(window.desk.panels[number])


def take_offer(window: "MainWindow") -> None:
    """That of a passing notice, or else of the first note above the report."""
    if not window.notices.take_offer() and has_report(window):
        offered = (button for banner in window.desk.header.banners() for button in banner.buttons)
        if first := next(offered, None):
            first.click()


def uses_theme(choice: str, window: "MainWindow") -> bool:
    return window.theme_choice == choice


def use_theme(choice: str, window: "MainWindow") -> None:
    window.set_theme(choice)


FILE, EDIT, REPORT, VIEW, HELP = Menu.FILE, Menu.EDIT, Menu.REPORT, Menu.VIEW, Menu.HELP
JUMP = Menu.JUMP

# fmt: off
COMMANDS = (
    Command("import", FILE, 10, "Import…", lambda w: w.importer.choose_files(),
            ("Ctrl+O",), "file-import-outline", toolbar=True),
    Command("import_folder", FILE, 10, "Import a folder…", lambda w: w.importer.choose_folder(),
            ("Ctrl+Shift+O",), "folder-open-outline"),
    Command("import_patients", FILE, 10, "Import a folder of patients…",
            lambda w: w.importer.choose_folder(by_patient=True), icon="folder-account-outline"),
    Command("import_manifest", FILE, 10, "Import with a table of patients…",
            lambda w: w.importer.choose_manifest()),
    Command("import_samples", FILE, 10, "Import the fictional samples",
            lambda w: w.importer.start_samples()),
    Command("cancel", FILE, 10, "Cancel the work in progress", lambda w: w.jobs.cancel_all(),
            enabled=lambda w: bool(w.jobs.running)),
    Command("quit", FILE, 90, "Quit", lambda w: w.close(), ("Ctrl+Q",), enabled=always),

    Command("undo", EDIT, 10, "Undo", lambda w: w.review.undo(), ("Ctrl+Z",), "undo"),
    Command("redo", EDIT, 10, "Redo", lambda w: w.review.undo(redo=True),
            ("Ctrl+Y", "Ctrl+Shift+Z"), "redo"),
    Command("next_doubt", JUMP, 5, "Next doubtful field", lambda w: w.desk.codes.next_doubt(),
            ("Ctrl+Space",), "help-circle-outline", enabled=coding),
    Command("add_tumour", EDIT, 20, "Add a tumour", lambda w: w.desk.codes.add_tumour(),
            ("Ctrl+T",), "plus", enabled=coding),
    Command("remove_tumour", EDIT, 20, "Remove this tumour",
            lambda w: w.desk.codes.remove_tumour(w.desk.codes.place.tumour),
            ("Ctrl+Shift+T",), "minus", enabled=on_field),
    Command("not_reportable", EDIT, 20, "Mark not reportable",
            lambda w: w.desk.codes.set_reportable(NOT_REPORTABLE),
            ("Ctrl+N",), "cancel", enabled=coding),
    Command("other_source", EDIT, 20, "Value is from another source",
            lambda w: w.desk.codes.toggle_source(), ("Ctrl+H",), enabled=on_field,
            checked=lambda w: bool(w.desk.codes.slot and w.desk.codes.slot.other_source)),
    Command("discard", EDIT, 20, "Drop my edits",
            partial(on_report, decisions.discard_draft, "Edits dropped"),
            enabled=report_that(lambda view: view.draft)),
    Command("select", EDIT, 30, "Select words by keyboard", go_to_text,
            ("Shift+F4",), "cursor-text", enabled=has_report),
    Command("evidence", EDIT, 30, "Use the selection as evidence",
            lambda w: w.desk.codes.use_selection(), ("Ctrl+U",), "marker",
            enabled=lambda w: on_field(w) and has_selection(w)),
    Command("add_size", EDIT, 30, "Add the selection as a size", report.add_size,
            ("Ctrl+M",), "ruler", enabled=has_selection),
    Command("section", EDIT, 30, "Make the selection a section…", report.correct_section,
            ("Ctrl+K",), "format-section", enabled=has_selection),
    Command("copy", EDIT, 30, "Copy", lambda w: w.desk.viewer.copy(),
            ("Ctrl+C",), "content-copy", enabled=has_report),
    Command("find", EDIT, 40, "Find in the report", lambda w: w.desk.viewer.open_find(),
            ("Ctrl+F",), "magnify", enabled=has_report),
    Command("find_next", EDIT, 40, "Next match", lambda w: w.desk.viewer.find_next(),
            ("F3",), enabled=has_report, repeats=True),
    Command("find_previous", EDIT, 40, "Previous match", lambda w: w.desk.viewer.find_next(-1),
            ("Shift+F3",), enabled=has_report, repeats=True),
    Command("search", EDIT, 40, "Search all reports", partial(go_to_worklist, search=True),
            ("Ctrl+Shift+F",), enabled=at_desk),

    *(Command(f"field_{field}", JUMP, 10, LONG_NAMES[field], partial(go_to_field, field),
              (key,), enabled=has_report)
      for field, key in KEYS.items()),

    Command("confirm", REPORT, 10, "Confirm and next", lambda w: w.desk.confirm(move_on=True),
            ("Ctrl+Enter", "Ctrl+Return"), "check", enabled=can_confirm),
    Command("confirm_stay", REPORT, 10, "Confirm and stay", lambda w: w.desk.confirm(move_on=False),
            ("Ctrl+Shift+Enter", "Ctrl+Shift+Return"), enabled=can_confirm),
    Command("withdraw", REPORT, 10, "Withdraw the confirmation",
            lambda w: on_report(decisions.withdraw, "Confirmation withdrawn", w, signed_part(w)),
            enabled=lambda w: signed_part(w) is not None),
    Command("flag", REPORT, 10, "Flag…", report.flag,
            ("Ctrl+G",), "flag-outline", enabled=can_edit),
    Command("unflag", REPORT, 10, "Unflag", partial(on_report, decisions.unflag, "Flag removed"),
            ("Ctrl+Shift+G",),
            enabled=report_that(lambda view: view.flag is not None)),
    Command("next", REPORT, 20, "Skip to the next report", lambda w: w.review.step(forward=True),
            ("Ctrl+Down",), "skip-next-outline", enabled=has_report, repeats=True),
    Command("previous", REPORT, 20, "Previous report in the list",
            lambda w: w.review.step(forward=False),
            ("Ctrl+Up",), "skip-previous-outline", enabled=has_report, repeats=True),
    Command("back", REPORT, 20, "Back to the last report", lambda w: w.review.back(),
            ("Ctrl+B", "Alt+Left"), "arrow-left",
            enabled=lambda w: w.at_desk and bool(w.review.trail)),
    Command("list_sizes", REPORT, 25, "Go through the sizes to confirm",
            lambda w: w.desk.list_sizes(), icon="ruler"),
    Command("list_statuses", REPORT, 25, "Go through the statuses to confirm",
            lambda w: w.desk.list_statuses()),
    Command("identity", REPORT, 30, "Edit patient and specimen…", report.edit_identity,
            ("Ctrl+I",), "account-edit-outline", enabled=can_edit),
    Command("move_patient", REPORT, 30, "Move to another patient…", report.move_to_patient,
            enabled=can_edit),
    Command("move_episode", REPORT, 30, "Move to another episode…", report.move_to_episode,
            enabled=report_that(lambda view: view.episode)),
    Command("read_again", REPORT, 40, "Read this page again, as turned", report.read_page_again,
            ("F5",), "text-recognition", enabled=lambda w: can_edit(w) and on_scan(w)),
    Command("split", REPORT, 40, "Split into several reports…", report.split,
            ("Ctrl+Shift+X",), "content-cut", enabled=can_edit),
    Command("merge", REPORT, 40, "Merge the selected reports", report.merge,
            ("Ctrl+Shift+M",), "call-merge", enabled=can_edit),
    Command("delete", REPORT, 40, "Delete", report.delete,
            ("Ctrl+Shift+Delete",), "delete-outline", enabled=can_edit),
    Command("undelete", REPORT, 40, "Restore", report.restore, icon="delete-restore",
            enabled=lambda w: has_report(w) and not can_edit(w)),
    Command("not_duplicate", REPORT, 40, "Not a duplicate", report.dismiss_duplicate,
            enabled=report_that(lambda view: view.near_duplicates)),

    *(Command(name.lower(), VIEW, 10, name, partial(show_panel, number),
              (f"Ctrl+{number + 1}",), enabled=has_report)
      for number, name in enumerate(("Codes", "Sizes", "Patient", "History"))),
    Command("worklist", VIEW, 10, "Go to the worklist", go_to_worklist, ("F6",), enabled=at_desk),
    Command("filters", VIEW, 10, "Filter the worklist", go_to_filters,
            ("Shift+F6",), "filter-variant", enabled=at_desk),
    Command("escape", VIEW, 10, "Back to the panel", lambda w: w.desk.escape(),
            ("Esc",), enabled=at_desk),
    Command("text", VIEW, 20, "Text instead of the scan", lambda w: w.desk.viewer.toggle_text(),
            ("F4",), enabled=has_report, checked=lambda w: w.desk.viewer.shows_text),
    Command("shade", VIEW, 20, "Shade the words that the model weighed", report.shade,
            ("F7",), "gradient-horizontal",
            enabled=report_that(lambda view: not view.blind)),
    Command("next_section", JUMP, 30, "Next diagnosis, synoptic or comment",
            lambda w: w.desk.viewer.next_section(), ("Ctrl+J",), enabled=has_report),
    Command("addendum", JUMP, 30, "Addendum", lambda w: w.desk.viewer.next_section(True),
            ("Ctrl+D",), enabled=has_report),
    Command("scroll_down", JUMP, 30, "Scroll down", lambda w: w.desk.scroll_screen(1),
            ("PgDown",), enabled=has_report, repeats=True),
    Command("scroll_up", JUMP, 30, "Scroll up", lambda w: w.desk.scroll_screen(-1),
            ("PgUp",), enabled=has_report, repeats=True),
    Command("next_page", JUMP, 30, "Next page", partial(turn_to_page, 1),
            ("Ctrl+PgDown",), enabled=has_report, repeats=True),
    Command("previous_page", JUMP, 30, "Previous page", partial(turn_to_page, -1),
            ("Ctrl+PgUp",), enabled=has_report, repeats=True),
    Command("zoom_in", VIEW, 40, "Zoom in", partial(zoom, 1),
            ("Ctrl++", "Ctrl+="), "magnify-plus-outline", enabled=has_report, repeats=True),
    Command("zoom_out", VIEW, 40, "Zoom out", partial(zoom, -1),
            ("Ctrl+-",), "magnify-minus-outline", enabled=has_report, repeats=True),
    Command("fit_width", VIEW, 40, "Fit the width", partial(zoom, 0),
            ("Ctrl+0",), "arrow-expand-horizontal", enabled=has_report),
    Command("enlarge_print", VIEW, 40, "Enlarge small print",
            lambda w: w.desk.viewer.scan.enlarge_print(not w.desk.viewer.scan.enlarges_print),
            enabled=has_report, checked=lambda w: w.desk.viewer.scan.enlarges_print),
    Command("rotate", VIEW, 40, "Rotate the page", report.rotate,
            ("Ctrl+R",), "rotate-right", enabled=on_scan),
    Command("thumbnails", VIEW, 50, "Page thumbnails",
            lambda w: w.desk.viewer.thumbnails.setVisible(w.desk.viewer.thumbnails.isHidden()),
            ("F9",), "view-grid-outline", enabled=has_report,
            checked=lambda w: not w.desk.viewer.thumbnails.isHidden()),
    Command("show_worklist", VIEW, 50, "Worklist",
            lambda w: w.desk.show_worklist(not w.desk.worklist_wanted),
            ("F8",), enabled=at_desk, checked=lambda w: w.desk.worklist_wanted),
    *(Command(f"theme_{choice}", VIEW, 60, title, partial(use_theme, choice),
              enabled=always, checked=partial(uses_theme, choice))
      for choice, title in (("light", "Light"), ("dark", "Dark"), ("system", "As the system"))),

    Command("keys", HELP, 10, "Keys", show_keys, ("F1",), "keyboard-outline", enabled=always),
    Command("offer", HELP, 10, "Do what the notice offers", take_offer,
            ("Ctrl+.",), enabled=always),
    Command("messages", HELP, 10, "Messages", lambda w: w.notices.show_log(), enabled=always),
    Command("about", HELP, 20, "About", show_about, enabled=always),
)
# fmt: on
