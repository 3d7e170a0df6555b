from PySide6.QtCore import Qt
from PySide6.QtWidgets import QAbstractButton, QComboBox, QHeaderView, QLabel, QWidget

from annotator.domain.worklist import Query
from annotator.store import blind
from tests.filling import codes
from tests.ui.forms import add_model, confirm_as, keys, recorded_model, run

OPENED = (
    "retrain models vocabulary export export_audit watch new_workspace connect move_to_database "
    "sign_as passphrase purge dashboard assign bulk_accept bulk_clear double_coding adjudicate"
)


def test_every_page_and_form_fits_a_small_screen_is_named_and_leaves_by_esc(desk):
    window, workspace = desk.window(), desk.window().workspace
    add_model(workspace, recorded_model())
    workspace.run(blind.start_sample, 1, Query(report_ids=(3,)))
    for coder, site in (("ann", "C50.4"), ("bob", "C50.9")):
        confirm_as(workspace, coder, 3, codes(site))
    for name in OPENED.split():
        opened = run(window, name)
        assert opened is not desk and opened.accessibleName(), name
        least = opened.window().minimumSizeHint()
        assert least.width() <= 1200 and least.height() <= 660, name
        for widget in filter(QWidget.isVisible, opened.findChildren(QWidget)):
            if isinstance(widget, QLabel):
                assert widget.textFormat() == Qt.TextFormat.PlainText, name
            inner = isinstance(widget, QHeaderView) or isinstance(widget.parent(), QComboBox)
            if widget.focusPolicy() & Qt.FocusPolicy.TabFocus and not (
                inner or widget.focusProxy()
            ):
                titled = isinstance(widget, QAbstractButton) and widget.text()
                assert titled or widget.accessibleName(), (name, widget)
        assert keys(window, "Esc") is desk and desk.panel.isAncestorOf(window.focusWidget()), name
