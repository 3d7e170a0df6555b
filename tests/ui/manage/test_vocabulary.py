from annotator.domain.fields import Field
from annotator.store import settings
from annotator.ui.table import Table
from annotator.vocabulary.reportability import bundled_rules
from tests.ui.driving import notices, write
from tests.ui.forms import calm, cells, fill_in, keys, pick, push, run, words


def stored(window):
    return window.workspace.run(settings.vocabulary)


def test_a_synonym_is_added_found_by_the_picker_removed_and_brought_back(desk):
    window = desk.window()
    table = keys(window, "Ctrl+,").synonyms.table
    fill_in(window, Term="zebra tumour", Code="9999/7")
    assert "9999/7" in words(keys(window, "Return")) and not table.rows
    fill_in(window, Code="85203")
    keys(window, "Return")
    assert cells(table)[0][:2] == ["zebra tumour", "8520/3"]
    assert window.review.search.search(Field.HISTOLOGY, "zebra")[0].code == "8520/3"
    table.selectRow(0)
    push(window, "Remove")
    assert stored(window).synonyms == ()
    table.setFocus()
    keys(window, "Ctrl+Z")
    assert len(table.rows) == 1 and table.hasFocus()


def test_a_term_list_is_loaded_and_its_bad_rows_are_listed(window, tmp_path):
    path = tmp_path / "terms.csv"
    path.write_text("Code,Term\nC50.4,axillary corner\n8500/3,house ductal\nC99.9,nowhere\n")
    page = run(window, "vocabulary")
    push(window, "Load a list…")
    pick(window, path)
    assert "Loaded 2 synonyms. 1 row could not be used." in notices(window)
    fill_in(window, Search_the_synonyms="HOUSE")
    assert [line[1] for line in cells(page.synonyms.table)] == ["8500/3"]
    [[line]] = cells(push(window, "Show", window.notices).findChild(Table))
    assert line.startswith("Row 4")


def test_pathchart_is_loaded_and_removed(window, tmp_path):
    path = tmp_path / "chart.csv"
    path.write_text("Site,Histology,Status\nC504,8500/3,1\nC504,8070/3,3\n")
    page = run(window, "vocabulary")
    page.tabs.setCurrentWidget(page.pathchart)
    push(window, "Load PathCHART…")
    assert "2 combinations" in words(pick(window, path))
    assert stored(window).site_histologies["C50.4"]["8070/3"] == "impossible"
    push(window, "Remove it")
    assert stored(window).site_histologies == {}


def test_the_reportability_table_is_edited_tried_and_reset(window):
    page = run(window, "vocabulary")
    rules = page.rules
    page.tabs.setCurrentWidget(rules)
    fill_in(window, Site_to_try="c443", Histology_to_try="8090/3")
    assert rules.outcome.text().startswith("Not reportable")
    push(window, "Add a row…")
    fill_in(window, Sites="skin", Histologies="8090", Reason="We collect basal cell carcinoma")
    assert "skin" in words(keys(window, "Return"))
    fill_in(window, Sites="c44")
    keys(window, "Return")
    assert rules.outcome.text() == "Reportable: We collect basal cell carcinoma"

    rules.table.selectRow(0)
    push(window, "Down")
    assert rules.outcome.text().startswith("Not reportable")
    rules.table.setFocus()
    keys(window, "Return", "Tab", "Tab", "Tab", "Tab")
    write("2025")
    keys(window, "Return")
    assert stored(window).reportability[1].from_year == 2025
    push(window, "Remove")
    assert stored(window).reportability is None
    push(window, "Remove")
    assert len(stored(window).reportability) == len(bundled_rules()) - 1
    push(window, "Back to the bundled table")
    calm(window)
    assert len(rules.table.rows) == len(bundled_rules())
