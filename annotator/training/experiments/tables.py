"""The report's tables and plots. Built as elements, so that any text stays text."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

from lxml.html import HtmlElement
from lxml.html.builder import E

from annotator.domain.evaluation import METHOD_NAMES, OUR_METHODS, Figure, Outcome, Score

MOST_IN_A_MATRIX = 24
_OTHER = "other"
_DARK_FROM = 0.6


def summary(scores: Sequence[Score]) -> HtmlElement:
    rows = [
        [
            _method(score),
            *_plotted(score.micro_f, [other.micro_f for other in scores], score),
            *_plotted(score.macro_f, [other.macro_f for other in scores], score),
            E.td(f"{score.macro_precision:.3f}"),
            E.td(f"{score.macro_recall:.3f}"),
            _figure(score.against_bundled, "+.3f") if score.against_bundled else E.td(),
        ]
        for score in scores
    ]
    axes = [E.div({"class": "axis"}, *map(E.span, ("0", "0.5", "1"))) for _ in range(2)]
    headings = ["Method", "Micro F", axes[0], "Macro F", axes[1]]
    return _table([*headings, "Macro precision", "Macro recall", "Against ours"], rows)


def side_by_side(outcomes: Sequence[Outcome]) -> HtmlElement:
    titles = (E.th(outcome.title, colspan="2") for outcome in outcomes)
    rows = [
        [_method(scores[0]), *(_figure(f) for s in scores for f in (s.micro_f, s.macro_f))]
        for scores in zip(*(outcome.scores for outcome in outcomes))
    ]
    table = _table(["Method", *["Micro F", "Macro F"] * len(outcomes)], rows)
    table.find(".//thead").insert(0, E.tr(E.td(), *titles))
    return table


def by_class(scores: Sequence[Score], names: Mapping[str, str]) -> HtmlElement:
    rows = [
        [
            E.th(own[0].code, E.small(names[own[0].code]), scope="row"),
            E.td(f"{own[0].count:,}"),
            *(
                E.td(f"{one.f:.2f}", E.small(f"{one.precision:.2f} / {one.recall:.2f}"))
                for one in own
            ),
        ]
        for own in zip(*(score.classes for score in scores))
    ]
    return _table(["Label", "Count", *(METHOD_NAMES[score.method] for score in scores)], rows)


def confusion_matrix(score: Score) -> HtmlElement:
    """The commonest labels, with the rest as one."""
    codes = sorted(figures.code for figures in score.classes[:MOST_IN_A_MATRIX])
    counts: Counter[tuple[str, ...]] = Counter()
    for pair, count in score.confusions.items():
        counts[tuple(code if code in codes else _OTHER for code in pair)] += count
    columns, rows = [*codes, _OTHER], []
    for label in columns:
        if total := sum(counts[label, answer] for answer in columns):
            cells = (_shaded(counts[label, answer], total, label, answer) for answer in columns)
            rows.append([E.th(label, scope="row"), *cells])
    table = _table(["", *map(E.span, columns)], rows)
    return E.figure({"class": "matrix"}, E.figcaption(METHOD_NAMES[score.method]), table)


def word_lists(words: Mapping[str, Sequence[str]]) -> HtmlElement:
    rows = [
        [E.th(status, scope="row"), E.td({"class": "words"}, ", ".join(own))]
        for status, own in words.items()
    ]
    return _table(["Status", ""], rows)


def _table(headings: Iterable[str | HtmlElement], rows: Iterable[list[HtmlElement]]) -> HtmlElement:
    head = E.thead(E.tr(*(E.th(heading, scope="col") for heading in headings)))
    return E.div({"class": "scroll"}, E.table(head, E.tbody(*(E.tr(*row) for row in rows))))


def _method(score: Score) -> HtmlElement:
    return E.th(METHOD_NAMES[score.method], scope="row")


def _figure(figure: Figure, form: str = ".3f") -> HtmlElement:
    return E.td(f"{figure.value:{form}}", E.small(f"{figure.low:{form}} to {figure.high:{form}}"))


def _plotted(figure: Figure, rivals: list[Figure], score: Score) -> list[HtmlElement]:
    number = _figure(figure)
    if figure.value == max(rival.value for rival in rivals):
        number.set("class", "best")
    plot = E.div(
        {"class": "plot ours" if score.method in OUR_METHODS else "plot"},
        E.i(style=f"left:{figure.low:.1%};width:{figure.high - figure.low:.1%}"),
        E.b(style=f"left:{figure.value:.1%}"),
    )
    return [number, E.td(plot)]


def _shaded(count: int, total: int, label: str, answer: str) -> HtmlElement:
    if not count:
        return E.td()
    share = count / total
    kind = "mixed" if label == answer == _OTHER else "right" if label == answer else "wrong"
    return E.td(
        {"class": f"{kind} dark" if share >= _DARK_FROM else kind},
        str(count),
        style=f"--share:{share:.2f}",
        title=f"{label} answered as {answer}: {count} of {total}",
    )
