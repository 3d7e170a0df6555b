import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from annotator.domain.colorectal import Dysplasia, Lesion, Status
from annotator.domain.colorectal import LesionHistology as Histology
from annotator.domain.colorectal_rules import group_episodes, lesion_status, status_of


@pytest.mark.parametrize(
    ("histology", "mm", "dysplasia", "status"),
    [
        (Histology.CARCINOMA, 3, Dysplasia.NONE, Status.CRC),
        (Histology.IN_SITU, 3, Dysplasia.NONE, Status.AA),
        (Histology.TUBULOVILLOUS, 3, Dysplasia.LOW, Status.AA),
        (Histology.TRADITIONAL_SERRATED, None, Dysplasia.NONE, Status.AA),
        (Histology.TUBULAR, 3, Dysplasia.HIGH, Status.AA),
        (Histology.TUBULAR, 10, Dysplasia.LOW, Status.AA),
        (Histology.TUBULAR, 9.9, Dysplasia.LOW, Status.NAA),
        (Histology.HYPERPLASTIC, 10, Dysplasia.NONE, Status.AA),
        (Histology.SESSILE_SERRATED, 9, Dysplasia.LOW, Status.NEG),
        (Histology.OTHER, 30, Dysplasia.NONE, Status.NEG),
        (Histology.UNKNOWN, 4, Dysplasia.NONE, Status.UNDETERMINED),
    ],
)
def test_the_criteria(histology, mm, dysplasia, status):
    assert lesion_status(Lesion("", mm, histology, dysplasia)) is status


def test_the_largest_lesion_that_sets_the_status_is_the_index():
    found = status_of(
        [
            Lesion("cecum", 30, Histology.OTHER),
            Lesion("rectum", 6, Histology.VILLOUS),
            Lesion("ascending colon", 12, Histology.TUBULAR),
        ]
    )
    assert (found.index_lesion, found.index_lesion_mm, found.doubts) == (2, 12, ())
    assert found.reason == "AA: tubular adenoma, 12 mm, ascending colon"


@pytest.mark.parametrize("lesions", [[], [Lesion("cecum", 25, Histology.OTHER)]])
def test_nothing_on_the_scale_has_no_index_lesion(lesions):
    found = status_of(lesions)
    assert (found.code, found.index_lesion, found.index_lesion_mm) == (Status.NEG, None, 0)


def test_an_unknown_size_lowers_the_confidence_only_where_it_matters():
    unsized = Lesion("rectum", None, Histology.TUBULAR)
    alone, outranked = status_of([unsized]), status_of([unsized, Lesion("", 5, Histology.VILLOUS)])
    assert "10 mm or more" in alone.doubts[0]
    assert alone.alternatives[0].code == "AA"
    assert outranked.doubts == ()
    assert alone.confidence < outranked.confidence


def test_a_large_polyp_without_histology_keeps_the_episode_waiting():
    adenoma = Lesion("cecum", 4, Histology.TUBULAR)
    assert status_of([adenoma, Lesion("rectum", 25)]).code is Status.UNDETERMINED
    with_a_lost_one = status_of([adenoma, Lesion("rectum", 2)])
    assert with_a_lost_one.code is Status.NAA
    assert with_a_lost_one.doubts


def test_colonoscopies_years_apart_are_separate_episodes():
    dates = ["", "2020-01-06", "2024-03-01", "not a date", "2020-02-20"]
    assert group_episodes(dates) == [[0, 1, 4], [2, 3]]
    assert group_episodes(["", ""]) == [[0, 1]]
    assert group_episodes([]) == []


@settings(derandomize=True, max_examples=50, deadline=None)
@given(st.lists(st.one_of(st.just(""), st.dates().map(str)), max_size=8))
def test_every_report_is_in_exactly_one_episode(dates):
    episodes = group_episodes(dates)
    assert all(episodes)
    assert sorted(at for episode in episodes for at in episode) == list(range(len(dates)))
