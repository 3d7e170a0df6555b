import pytest

from annotator.domain.fields import Field
from annotator.domain.sizes import SizeKind
from annotator.domain.text import SectionKind
from annotator.training.fictional.markup import parse_reports

SOURCE = """= C50.4 8500/3 2 - 18 + C50.9 8520/2 1
Page 1 <D>{Left breast|site}: carcinoma, {1.8 cm|18i}. Right: {LCIS|histology#1}, {3 mm|3s#1}.
<C+>Margin <1 mm.
= not reportable
Benign.
= not reportable C44.3 8090/3 1
BCC.
"""


def test_marks_become_labels_on_the_bare_text():
    report = parse_reports(SOURCE, "file")[0]
    text, labels = report.text, report.labels
    assert text == "Page 1 Left breast: carcinoma, 1.8 cm. Right: LCIS, 3 mm.\nMargin <1 mm."
    assert [(s.quote(text), s.mm, s.kind, s.lesion) for s in labels.sizes] == [
        ("1.8 cm", 18, SizeKind.INVASIVE, 0),
        ("3 mm", 3, SizeKind.IN_SITU, 1),
    ]
    assert [(s.quote(text)[:6], s.kind, s.addendum) for s in labels.sections] == [
        ("Left b", SectionKind.DIAGNOSIS, False),
        ("Margin", SectionKind.COMMENT, True),
    ]
    first, second = labels.tumours
    assert list(first.values.values()) == ["C50.4", "8500/3", "2", None, "18"]
    assert second.evidence[Field.HISTOLOGY][0].quote(text) == "LCIS"


def test_a_report_that_is_not_reportable_may_keep_its_codes():
    _, benign, skin = parse_reports(SOURCE, "file")
    assert (benign.id, benign.labels.reportable, benign.labels.tumours) == ("file-2", False, ())
    assert skin.labels.reportable is False
    assert skin.labels.tumours[0].values[Field.HISTOLOGY] == "8090/3"


@pytest.mark.parametrize("source", ["= C50.4 8500\nText", "= not reportable\nA {2 cm} mass"])
def test_a_slip_in_the_markup_is_refused(source):
    with pytest.raises(ValueError, match="codes|malformed"):
        parse_reports(source, "file")
