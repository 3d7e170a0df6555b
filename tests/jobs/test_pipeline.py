import pickle
import random
import struct
from functools import partial
from itertools import count, islice

import pymupdf
import pytest

from annotator.domain.errors import Cancelled, DamagedModel, PasswordNeeded
from annotator.domain.fields import Field
from annotator.jobs import pipeline, reading_tasks
from annotator.jobs.inputs import InputFile, load_file
from annotator.jobs.page_drawer import PageDrawer
from annotator.jobs.workers import Workers
from annotator.reading.drawing import draw_page
from tests.jobs.tasks import crash
from tests.reading.forms import REPORT, bilevel, lines, picture, printed, read, saved, scanned
from tests.reading.test_every_form import FORMS
from tests.reading.test_text_formats import MESSAGE

LOCKED = printed().tobytes(encryption=pymupdf.PDF_ENCRYPT_AES_256, user_pw="open", owner_pw="o")
TEXT = InputFile("a.txt", REPORT.encode())


def results(workers, *files, **options):
    return {result.file.name: result for result in workers.process(files, len(files), **options)}


def open_or_crash(data, name, *rest):
    return crash() if name == "fatal.pdf" else reading_tasks.open_file(data, name, *rest)


def test_each_file_gets_its_readings_or_its_one_error(workers):
    steps = []
    found = results(
        workers,
        TEXT,
        InputFile("empty.pdf"),
        InputFile("cut.pdf", b"%PDF-1.4 and no more"),
        InputFile("locked.pdf", LOCKED),
        InputFile("unlocked.pdf", LOCKED, "open"),
        InputFile("feed.hl7", "\r".join(MESSAGE * 20).encode()),
        progress=steps.append,
    )
    assert {
        name: (len(r.readings), len(r.suggestions), bool(r.error)) for name, r in found.items()
    } == {
        "a.txt": (1, 1, False),
        "empty.pdf": (0, 0, True),
        "cut.pdf": (0, 0, True),
        "locked.pdf": (0, 0, True),
        "unlocked.pdf": (1, 1, False),
        "feed.hl7": (20, 20, False),
    }
    assert isinstance(found["locked.pdf"].error, PasswordNeeded)
    assert lines(read(found["unlocked.pdf"].original).text) == lines(REPORT)
    assert [step.done for step in steps] == sorted(step.done for step in steps)
    assert (steps[-1].done, steps[-1].total) == (6, 6)


def test_the_same_report_gives_the_same_codes_in_each_form(workers):
    made = {
        form: FORMS[form][0]() for form in ("text", "DOCX", "born digital", "fax", "scan, sideways")
    }
    files = [
        InputFile(form, x if isinstance(x, bytes) else x.tobytes(deflate=True))
        for form, x in made.items()
    ]
    for result in results(workers, *files).values():
        (tumour,) = result.suggestions[0].tumours
        assert [tumour.code(f) for f in (Field.SITE, Field.HISTOLOGY, Field.TUMOR_SIZE)] == [
            "C50.4",
            "8500/3",
            "18",
        ]


def test_a_long_file_read_in_ranges_is_the_same_as_read_whole(workers):
    data = printed(*(f"Sheet {number} of the colon report" for number in range(11))).tobytes()
    assert results(workers, InputFile("long.pdf", data))["long.pdf"].readings == (read(data),)


def test_a_file_that_crashes_its_reader_costs_that_file_only(workers, monkeypatch):
    monkeypatch.setattr(reading_tasks, "open_file", open_or_crash)
    found = results(
        workers, *(InputFile(name, printed().tobytes()) for name in ("a.pdf", "fatal.pdf", "b.pdf"))
    )
    assert "crashed the reader" in str(found.pop("fatal.pdf").error)
    assert [len(result.suggestions) for result in found.values()] == [1, 1]


def test_an_endless_stream_is_taken_only_as_it_is_needed(workers):
    taken = count()
    run = workers.process((TEXT for _ in taken), 10**9)
    assert len(list(islice(run, 3))) == 3
    run.close()
    assert next(taken) <= 2 * pipeline.MAX_FILES_IN_FLIGHT


def test_after_a_cancel_the_workers_serve_the_next_run(workers):
    def cancel(_progress):
        raise Cancelled

    with pytest.raises(Cancelled):
        results(workers, InputFile("scan.pdf", scanned().tobytes(deflate=True)), progress=cancel)
    assert results(workers, InputFile("b.pdf", printed().tobytes()))["b.pdf"].suggestions


def test_with_a_damaged_model_the_readings_still_come_back():
    with Workers({"manifest.json": b"{"}) as workers:
        result = results(workers, TEXT)["a.txt"]
    assert (result.readings[0].text, result.suggestions) == (REPORT, ())
    assert isinstance(result.model_error, DamagedModel)


def test_a_page_can_be_turned_and_read_again(workers):
    data = FORMS["scan, sideways"][0]().tobytes(deflate=True)
    assert workers.reread_page(data, read(data), 0, 0).result().unread_pages == [0]


def test_the_drawing_worker_draws_what_is_asked_and_keeps_the_original():
    drawer, crop = PageDrawer(), (0.1, 0.1, 0.5, 0.2)
    try:
        for key, data in enumerate([printed().tobytes(), REPORT.encode()]):
            reading = read(data)
            image = drawer.draw(key, data, reading, 0, 300).result()
            assert (image.width, image.height, len(image.rgb)) == (300, 388, 3 * 300 * 388)
            cropped = drawer.draw(key, b"", reading, 0, 200, crop).result()
            assert cropped == draw_page(data, reading, 0, 200, crop)
    finally:
        drawer.close()


def heavy(kind, word):
    """Nine pages, in a file too large to send to a worker with each range."""
    pdf = printed(*(f"Sheet {number} of the {word} report" for number in range(9)))
    if kind == "TIFF":
        first, *rest = (picture(pdf, number).crop((0, 0, 900, 400)) for number in range(9))
        return saved(first, kind, save_all=True, append_images=rest, dpi=(200, 200))
    pdf.embfile_add("bulk", random.Random(0).randbytes(2_500_000))
    locked = {"encryption": pymupdf.PDF_ENCRYPT_AES_256, "user_pw": "open"}
    return pdf.tobytes(**(locked if kind == "locked PDF" else {}))


@pytest.mark.parametrize("kind", ["PDF", "locked PDF", "TIFF"])
def test_a_large_file_is_not_copied_to_each_worker(kind, workers, tmp_path, monkeypatch):
    (path := tmp_path / "scan").write_bytes(data := heavy(kind, "colon"))
    sent, submit = [], workers.readers.submit

    def weighed(task, timeout):
        sent.append(len(pickle.dumps(task)))
        return submit(task, timeout)

    monkeypatch.setattr(workers.readers, "submit", weighed)
    (result,) = workers.process([load_file(path, "open")], 1)
    assert result.readings == (read(data, password="open"),)
    assert sum(sent) < len(data) / 100


@pytest.mark.parametrize("change", ["removed", "replaced", "cut short"])
def test_a_file_that_changes_while_it_is_read_is_read_as_it_was(change, workers, tmp_path):
    (path := tmp_path / "scan.pdf").write_bytes(data := heavy("PDF", "colon"))
    later = {"replaced": heavy("PDF", "liver"), "cut short": data[:999]}

    def interfere(step):
        if step.done and change == "removed":
            path.unlink(missing_ok=True)
        elif step.done:
            path.write_bytes(later[change])

    (result,) = workers.process([load_file(path)], 1, interfere)
    assert (result.original, result.readings) == (data, (read(data),))


def test_a_tiff_cut_short_gets_its_one_error_and_nothing_from_libtiff(capfd):
    whole = saved(bilevel(picture()), "TIFF", compression="group4", strip_size=10**7)
    strip_length = whole.rindex(struct.pack("<HHI", 279, 4, 1)) + 8
    cut = whole[:strip_length] + struct.pack("<I", 2 * len(whole)) + whole[strip_length + 4 :]
    with Workers() as fresh:
        task = partial(reading_tasks.open_file, cut, "fax.tif", None, 1)
        assert "damaged or incomplete" in str(fresh.readers.submit(task, 60).exception())
    assert capfd.readouterr().err == ""
