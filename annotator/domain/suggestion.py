"""What the model proposes. Never a person's decision: those are `Labels`."""

from msgspec import Struct

from annotator.domain.colorectal import Lesion, Status
from annotator.domain.fields import Field
from annotator.domain.sizes import Size
from annotator.domain.text import Section, Span


class Alternative(Struct, frozen=True):
    code: str | None
    confidence: float
    evidence: tuple[Span, ...] = ()


class Suggested(Struct, frozen=True):
    """One field's value. A code of None says that the report gives none."""

    code: str | None
    confidence: float
    evidence: tuple[Span, ...] = ()
    against: tuple[Span, ...] = ()
    alternatives: tuple[Alternative, ...] = ()
    reason: str = ""


class TumourSuggestion(Struct, frozen=True):
    fields: dict[Field, Suggested]
    specimen_site: str | None = None  # Where a metastasis was sampled.

    def code(self, field: Field) -> str | None:
        return self.fields[field].code if field in self.fields else None


class StatusSuggestion(Struct, frozen=True):
    """The colorectal status of one report, or of all the reports of an episode."""

    code: Status
    confidence: float
    alternatives: tuple[Alternative, ...] = ()
    reason: str = ""
    doubts: tuple[str, ...] = ()
    lesions: tuple[Lesion, ...] = ()
    index_lesion: int | None = None  # A position in `lesions`.
    index_lesion_mm: float | None = None  # 0 with no lesion, None when its size is not given.


class Suggestion(Struct, frozen=True):
    """Everything suggested for one report. The main tumour is first."""

    model_version: str
    sections: tuple[Section, ...]
    reportable: bool
    reportable_confidence: float
    reportable_reason: str = ""
    tumours: tuple[TumourSuggestion, ...] = ()
    sizes: tuple[Size, ...] = ()
    crc_status: StatusSuggestion | None = None
    status_scores: tuple[float, ...] = ()  # The status head's logits, in the order of `Status`.
    warnings: tuple[str, ...] = ()
    assumed_year: int | None = None  # Set where the report gives no date.
    learning_value: float = 0.0  # The chance that a label here corrects something.
    read_whole: bool = True  # False with an unread page, or text that is mostly noise.

    @property
    def confidence(self) -> float:
        """That of the least sure of reportability and the codes."""
        coded = (Field.SITE, Field.HISTOLOGY, Field.LATERALITY)
        fields = (t.fields[f] for t in self.tumours for f in coded if f in t.fields)
        return min([self.reportable_confidence, *(field.confidence for field in fields)])
