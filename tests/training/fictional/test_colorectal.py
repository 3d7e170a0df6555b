import re

import pytest

from annotator.domain.colorectal import Status
from annotator.domain.fields import Field
from annotator.suggesting.measurements import size_of
from annotator.training.fictional.colorectal import colorectal_cases, written_colorectal_cases
from annotator.training.fictional.colorectal.house import phrase_banks


def test_a_seed_gives_the_same_patients():
    assert colorectal_cases(20, 1) == colorectal_cases(20, 1) != colorectal_cases(20, 2)


@pytest.mark.parametrize("held_out", [False, True])
def test_drawn_patients_have_every_status_and_no_leftover_notation(held_out):
    cases = colorectal_cases(300, 0, held_out)
    assert {case.status for case in cases} == set(Status)
    for case in cases:
        assert not [r.id for r in case.reports if re.search(r"[$\[\]{}¦]|<[A-Z]\+?>", r.text)]
        if case.status is Status.CRC:
            tumours = [t for report in case.reports for t in report.labels.tumours or ()]
            assert any(t.values[Field.SITE][:3] in ("C18", "C19", "C20") for t in tumours)


def test_held_out_phrases_are_never_trained_on():
    trained, held_out = phrase_banks(False), phrase_banks(True)
    differing = [name for name in trained if trained[name] != held_out[name]]
    assert len(differing) > 50
    for name in differing:
        assert name.startswith("site_") or not set(trained[name]) & set(held_out[name])


def test_each_size_label_is_what_its_words_say():
    for case in written_colorectal_cases() + colorectal_cases(200, 3):
        for report in case.reports:
            for size in report.labels.sizes:
                if size.quote(report.text).endswith(("mm", "cm")):
                    alone = size.quote(report.text)
                    span = type(size)(0, len(alone), size.mm)
                    assert size_of(alone, span) == pytest.approx(size.mm), report.id
