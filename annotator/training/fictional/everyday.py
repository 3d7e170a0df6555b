"""A seeded generator of everyday pathology reports, whose labels follow from the facts drawn."""

from random import Random

from annotator.domain.labels import LabelledReport
from annotator.training.fictional import everyday_stories as stories
from annotator.training.fictional.everyday_layout import lay_out
from annotator.training.fictional.everyday_phrases import Voice
from annotator.training.fictional.markup import parse_report

# Shares in percent. Some primaries, such as skin carcinomas, are not reportable either.
_STORIES = {
    stories.primary: 33,
    stories.rare_site: 6,
    stories.rare_histology: 11,
    stories.two_primaries: 3,
    stories.revised_to_cancer: 3,
    stories.metastasis_of_known_cancer: 6,
    stories.metastasis_traced_by_stains: 6,
    stories.metastasis_of_unknown_primary: 2,
    stories.benign: 18,
    stories.clear_after_cancer: 6,
    stories.inconclusive: 5,
    stories.revised_to_benign: 1,
}


def everyday_reports(count: int, seed: int, held_out: bool = False) -> list[LabelledReport]:
    """Clean text; see `ocr_damage`. Held-out reports use phrases and headings of their own."""
    name = "everyday-held-out" if held_out else "everyday"
    return [_report(f"{name}-{seed}-{number}", held_out) for number in range(count)]


def _report(report_id: str, held_out: bool) -> LabelledReport:
    voice = Voice(Random(report_id), held_out)
    story = voice.rng.choices(list(_STORIES), list(_STORIES.values()))[0]
    header, draft = story(voice)
    return parse_report(report_id, header, lay_out(draft, voice))
