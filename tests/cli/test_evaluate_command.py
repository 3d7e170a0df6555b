import pytest
from typer.testing import CliRunner

from annotator.cli.evaluate import commands
from annotator.domain.errors import AnnotatorError, TooFewLabels
from annotator.domain.reading import Identity
from annotator.store import review
from tests.training.experiments.cases import cases_with


def run(workspace, *arguments):
    line = [*map(str, arguments), "--workspace", str(workspace.folder)]
    return CliRunner().invoke(commands, line, catch_exceptions=False)


@pytest.fixture
def labelled(workspace, add_report):
    for number, case in enumerate(cases_with({"C50.4": 6, "C34.1": 6})):
        identity = Identity(name="Zelda Example", facility=f"Examplefield <b>{number % 2}")
        report_id = add_report(case.reports[0].text, identity=identity, file=f"zelda{number}.txt")
        workspace.run(review.confirm_codes, report_id, case.reports[0].labels)
    return workspace


def test_it_compares_on_the_confirmed_labels_and_writes_one_page(labelled, add_report, tmp_path):
    add_report()  # Its suggestion is no label.
    (vectors := tmp_path / "vectors.txt").write_text(f"lung{' 1 0' * 150}\nbreast{' 0 -1' * 150}\n")
    options = ["--split", "hospital", "--field", "site", "--no-refit", "--without", "bundled"]
    result = run(labelled, *options, "--word-vectors", vectors, "--output", tmp_path / "a.html")
    assert result.exit_code == 0 and "This will take about 1 min." in result.stderr
    assert "Site (12)" in result.stdout and result.stdout.count("1.000 (1.000 to 1.000)") == 14
    page = (tmp_path / "a.html").read_text(encoding="utf-8").lower()
    assert "2-fold cross-validation, split by hospital" in page and "no report text" in page
    assert not any(word in page for word in ("zelda", "examplefield", "lobectomy"))


def test_it_says_how_long_and_refuses_a_bad_output_before_the_work(labelled, tmp_path):
    assert "with --no-refit" in run(labelled, "--estimate").stdout
    with pytest.raises(AnnotatorError, match="does not exist"):
        run(labelled, "--output", tmp_path / "missing" / "a.html")
    with pytest.raises(AnnotatorError, match=r"\.html"):
        run(labelled, "--output", labelled.files.database)


def test_it_says_how_many_labels_it_needs(workspace):
    with pytest.raises(TooFewLabels, match="Confirm 10 more"):
        run(workspace)
