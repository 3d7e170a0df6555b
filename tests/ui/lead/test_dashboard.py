from hypothesis import given, settings
from hypothesis import strategies as st

from annotator.ui import theme
from annotator.ui.lead.plot import ticks
from annotator.ui.table import rate
from tests.filling import VERSION, codes
from tests.ui.forms import calm, cells, confirm_as, keys, words


def test_an_empty_workspace_says_what_will_show(window):
    assert "No reports yet" in words(keys(window, "Ctrl+Shift+D"))
    assert keys(window, "Esc") is window.welcome


def test_it_shows_and_plots_the_work_done(desk):
    window = desk.window()
    confirm_as(window.workspace, "ann", 1, seconds=10)
    confirm_as(window.workspace, "bob", 2, codes("C50.9"), seconds=30)
    page = keys(window, "Ctrl+Shift+D")
    tiles = (page.waiting, page.confirmed, page.time)
    assert [tile.figure.text() for tile in tiles] == ["1", "2", "20 s"]
    plots = (page.backlog, page.finished, page.pace)
    assert [plot.series[0].values[-1] for plot in plots] == [1, 2, 20]
    for plot in plots:
        picture = plot.grab().toImage()
        right = range(picture.width() - 20, picture.width())
        drawn = {picture.pixel(x, y) for x in right for y in range(picture.height())}
        assert theme.colour("accent").rgb() in drawn
    assert ["Site", VERSION, "50%"] in [line[:3] for line in cells(page.acceptance)]
    assert ["Site", "C50.4", "C50.9", "1"] in cells(page.corrections)
    assert cells(page.coders) == [["ann", "1", "10 s"], ["bob", "1", "30 s"]]

    page.period.setCurrentText("Last 7 days")
    calm(window)
    assert len(page.backlog.dates) == 7


@settings(derandomize=True)
@given(st.floats(0, 1e7))
def test_an_axis_reaches_the_highest_value_in_a_few_steps(highest):
    marks = ticks(highest)
    assert marks[0] == 0 and marks[-1] >= highest and 2 <= len(marks) <= 5


def test_a_rate_never_rounds_to_all_or_none():
    shown = [rate(share) for share in (0, 0.0001, 0.875, 0.9, 0.9999, 1)]
    assert shown == ["0%", "<0.1%", "87.5%", "90%", ">99.9%", "100%"]
