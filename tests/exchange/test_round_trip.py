"""Export, then import, gives back the same labels in each format that holds them."""

import json
import shutil
from contextlib import contextmanager
from datetime import date
from tempfile import TemporaryDirectory

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from lxml import etree
from msgspec.structs import replace

from annotator.domain.colorectal import Dysplasia, Lesion, LesionHistology, Quote, Status
from annotator.domain.exchange import ImportOptions, ProblemKind
from annotator.domain.fields import Field, Procedure, size_text
from annotator.domain.labels import Labels, TumourLabels
from annotator.domain.reading import Identity
from annotator.domain.results import ImportedLabels
from annotator.domain.sizes import Size, SizeKind
from annotator.domain.text import Section, SectionKind, Span
from annotator.domain.worklist import Query
from annotator.store import patients, results, undo, views, worklist
from annotator.vocabulary.catalogue import default_catalogue
from annotator.vocabulary.grades import every_grade
from annotator.workflows import exchanging
from annotator.workflows.workspace import Workspace
from tests.exchange.cases import JANE, accept, add_polyp
from tests.filling import BREAST, add_files, new_file

VALUES = {
    Field.SITE: st.sampled_from(list(default_catalogue().sites)),
    Field.HISTOLOGY: st.sampled_from(list(default_catalogue().histologies)),
    Field.LATERALITY: st.sampled_from("0123459"),
    Field.GRADE: st.sampled_from("1234"),
    Field.TUMOR_SIZE: st.integers(0, 98900).map(lambda number: size_text(number / 100)),
    Field.REGISTRY_GRADE: st.sampled_from(sorted(every_grade())),
    Field.PROCEDURE: st.sampled_from([procedure.value for procedure in Procedure]),
    Field.DIAGNOSIS_DATE: st.dates(date(1950, 1, 1), date(2030, 1, 1)).map(date.isoformat),
    Field.PT: st.sampled_from(["pT1c", "ypT3", "pTis(DCIS)", "pTX"]),
    Field.PN: st.sampled_from(["pN0(i+)", "pN1mi"]),
    Field.PM: st.sampled_from(["pM1", "pM1b"]),
    Field.NODES_POSITIVE: st.integers(0, 120).map(str),
    Field.NODES_EXAMINED: st.integers(0, 120).map(str),
}
WORDS = st.text("=+-@'\";,\t\n\r\u2028\x85 aZé😀01<>&", max_size=8)
TEXTS = WORDS.map(lambda words: f"{words}Carcinoma 😀 of 1.8 cm{words}")
SPANS = st.tuples(st.integers(0, 10), st.integers(11, 20))
MM = st.floats(0, 500)


@st.composite
def tumours(draw):
    others = {field: st.none() | value for field, value in VALUES.items()}
    first = draw(st.sampled_from([Field.SITE, Field.HISTOLOGY, Field.GRADE]))
    values = draw(st.fixed_dictionaries({}, optional=others)) | {first: draw(VALUES[first])}
    fields = st.sampled_from(list(values))
    spans = st.lists(SPANS.map(lambda ends: Span(*ends)), min_size=1, max_size=2).map(tuple)
    evidence = draw(st.dictionaries(fields, spans, max_size=2))
    return TumourLabels(values, evidence, draw(st.frozensets(fields, max_size=2)))


def maybe_some(items):
    return st.none() | st.lists(items, max_size=3).map(tuple)


def spanning(kind, *others):
    return st.builds(lambda ends, *rest: kind(*ends, *rest), SPANS, *others)


LESIONS = st.builds(
    Lesion,
    WORDS,
    st.none() | MM,
    st.sampled_from(LesionHistology),
    st.sampled_from(Dysplasia),
    st.integers(1, 9),
    WORDS,
    st.lists(spanning(Quote, st.just(0)), max_size=2).map(tuple),
)
LABELS = st.builds(
    Labels,
    st.none() | st.booleans(),
    maybe_some(tumours()),
    maybe_some(spanning(Size, MM, st.sampled_from(SizeKind), st.integers(0, 3))),
    maybe_some(spanning(Section, st.sampled_from(SectionKind), st.booleans())),
)
REPORTS = st.lists(
    st.tuples(WORDS, TEXTS, LABELS, st.none() | st.sampled_from(Status), maybe_some(LESIONS)),
    min_size=1,
    max_size=4,
)


def decided(workspace):
    """By file."""
    ids = workspace.run(worklist.ids, Query())
    found = {}
    for result in workspace.run(results.results_of, ids, True):
        made = workspace.run(views.episode, result.id).decision
        if made or result.labels != Labels():
            status = (made.status, made.lesions) if made else (None, None)
            found[result.file] = (result.text, result.labels, *status)
    return found


def as_a_sheet_holds(everything):
    found = {}
    for file, (text, labels, status, _) in everything.items():
        bare = labels.tumours and tuple(replace(one, evidence={}) for one in labels.tumours)
        if status or (labels.reportable, bare) != (None, None):
            found[file] = (text, Labels(labels.reportable, bare), status, None)
    return found


@settings(max_examples=15, deadline=None, derandomize=True, suppress_health_check=list(HealthCheck))
@given(reports=REPORTS)
def test_every_format_gives_back_what_it_holds(workspace_folder, tmp_path, reports):
    @contextmanager
    def filled(files):
        with TemporaryDirectory(dir=tmp_path) as folder:
            shutil.copytree(workspace_folder, folder, dirs_exist_ok=True)
            with Workspace.open(folder) as workspace:
                yield workspace, add_files(workspace, files)

    files = [
        new_file(text, file=f"{name}{number}.pdf", identity=Identity(name, accession=name))
        for number, (name, text, *_) in enumerate(reports)
    ]
    with filled(files) as (source, ids):
        labels = [ImportedLabels(id_, *report[2:]) for id_, report in zip(ids, reports)]
        source.run(results.apply_labels, labels)
        expected = decided(source)
        for ending in ("csv", "xlsx", "jsonl", "xml"):
            exchanging.export(source, tmp_path / f"out.{ending}")
        for ending in ("csv", "xlsx", "jsonl") if expected else ():
            again = exchanging.import_labels(source, tmp_path / f"out.{ending}")
            assert (again.reports, again.new_reports, again.problems) == (0, 0, ())
    for ending, present in (("csv", files), ("xlsx", files), ("jsonl", files), ("jsonl", [])):
        with filled(present[::-1]) as (target, _):  # So the ids differ.
            if expected:
                assert exchanging.import_labels(target, tmp_path / f"out.{ending}").problems == ()
            assert decided(target) == (
                expected if ending == "jsonl" else as_a_sheet_holds(expected)
            )
    coded = {
        tuple(
            (tumour.values.get(field) or "")[:5].strip("/")
            for field in (Field.SITE, Field.HISTOLOGY)
        )
        for _, labels, *_ in expected.values()
        for tumour in labels.tumours or ()
    }
    for tumor in etree.parse(tmp_path / "out.xml").iter("{*}Tumor"):
        items = {item.get("naaccrId"): item.text for item in tumor}
        site = items.get("primarySite", "")
        assert (site and f"{site[:3]}.{site[3]}", items.get("histologicTypeIcdO3", "")) in coded


@pytest.fixture
def registry(workspace, add_report):
    """A patient with two like tumours set apart, and one with two episodes made by hand."""
    apart = [accept(workspace, add_report(identity=JANE, patient="p"), sizes=True) for _ in "ab"]
    workspace.run(patients.unlink_tumour, apart[0], 0)
    polyps = [add_polyp(workspace, patient="q") for _ in "ab"]
    workspace.run(patients.move_to_episode, polyps[1])
    for report_id in polyps:
        accept(workspace, report_id, status=True)


def test_jsonl_rebuilds_patients_episodes_and_primaries(
    registry, workspace, other_workspace, export
):
    path = export("out.jsonl")
    assert exchanging.import_labels(other_workspace, path).new_reports == 4
    assert decided(other_workspace) == decided(workspace)
    first, second = (other_workspace.run(views.patient, patient_id) for patient_id in (1, 2))
    assert (first.label, first.identity.name, len(first.primaries)) == ("p", JANE.name, 2)
    assert (second.label, [e.state for e in second.episodes]) == ("q", ["confirmed"] * 2)
    assert other_workspace.run(views.report, 1).reading.words
    assert exchanging.import_labels(other_workspace, path).unchanged == 4


def test_undo_takes_the_new_reports_away_too(registry, workspace, other_workspace, export):
    exchanging.import_labels(other_workspace, export("out.jsonl"))
    other_workspace.run(undo.undo)
    assert other_workspace.run(worklist.count) == 0
    other_workspace.run(undo.redo)
    assert decided(other_workspace) == decided(workspace)
    other_workspace.run(undo.undo)
    exchanging.import_labels(other_workspace, export("out.jsonl"))
    assert decided(other_workspace) == decided(workspace)


def test_unreviewed_lines_arrive_as_reports_to_review(add_report, other_workspace, export):
    add_report()
    done = exchanging.import_labels(other_workspace, export("out.jsonl", unreviewed=True))
    assert (done.new_reports, done.reports, decided(other_workspace)) == (1, 0, {})


def test_spans_follow_their_words_into_another_reading_of_the_scan(
    workspace, other_workspace, export
):
    file = new_file()
    accept(workspace, add_files(workspace, [file])[0], sizes=True)
    add_files(other_workspace, [replace(new_file(f"Page l\n{BREAST}"), sha256=file.sha256)])
    done = exchanging.import_labels(other_workspace, export("out.jsonl"))
    ((text, labels, *_),) = decided(other_workspace).values()
    assert (done.new_reports, labels.sizes[0].quote(text)) == (0, "1.8 cm")
    assert labels.tumours[0].evidence[Field.SITE][0].quote(text).startswith("Left breast")


def test_jsonl_overwrites_only_when_asked(workspace, add_report, export, import_text, labels_of):
    report_id = accept(workspace, add_report(file="a.pdf"))
    path, before = export("out.jsonl"), labels_of(report_id)
    import_text("file,site,grade\na,C501,2\n", overwrite=True)
    (problem,) = exchanging.import_labels(workspace, path).problems
    assert problem.kind is ProblemKind.CONTRADICTION
    exchanging.import_labels(workspace, path, ImportOptions(overwrite=True))
    assert labels_of(report_id) == before


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_bad_lines_are_named_and_the_rest_loads(
    workspace, add_report, other_workspace, export, encoding
):
    accept(workspace, add_report(), sizes=True)
    path = export("out.jsonl")
    good = json.loads(path.read_text(encoding="utf-8"))
    changes = [
        {"text": f"x{good['text']}"},
        {"text": None},
        {"format": 99},
        {"tumours": [{"site": "C99.9"}]},
        {"sizes": "many"},
    ]
    lines = [json.dumps(good), "", "{broken", *(json.dumps(good | c) for c in [*changes, {}])]
    path.write_bytes("\r\n".join(lines).encode(encoding))
    done = exchanging.import_labels(other_workspace, path)
    assert (done.reports, [problem.row for problem in done.problems]) == (1, list(range(3, 10)))
