import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image
from scipy import ndimage

from annotator.reading.ocr import engines
from annotator.reading.ocr.decoding import decode
from annotator.reading.ocr.ink import find_marks
from annotator.reading.tesseract import installation

ALPHABET = [*" lympht1.57ca§", ""]


def spelled(*steps):
    """Each step is a letter, or its rivals with their probabilities."""
    letters = np.zeros((2 * len(steps), len(ALPHABET)), np.float32)
    letters[1::2, -1] = 1
    for number, step in enumerate(steps):
        for letter, chance in (step if isinstance(step, dict) else {step: 1}).items():
            letters[2 * number, ALPHABET.index(letter)] = chance
    return [word.text for word in decode(letters, ALPHABET, {"lymph", "lcm", "a"})]


def test_a_doubtful_letter_gives_way_to_a_known_word():
    assert spelled({"t": 0.9, "l": 0.1}, *"ymph") == ["lymph"]
    assert spelled(*"tymph") == ["tymph"]
    assert spelled("a", {"": 0.6, " ": 0.4}, *"lymph") == ["a", "lymph"]


def test_a_sign_that_reports_do_not_use_gives_way():
    assert spelled(*"1.", {"§": 0.8, "": 0.15, "5": 0.05}) == ["1.5"]


def test_a_number_is_never_respelled():
    assert spelled({"1": 0.55, "l": 0.45}, *"cm") == ["1cm"]


@pytest.mark.parametrize("length", [0, 100, 200_000])
def test_language_data_of_another_kind_is_left_to_tesseract(length, tmp_path):
    other = tmp_path / "eng.traineddata"
    other.write_bytes(installation().english.read_bytes()[:length])
    assert engines._batched(other) is engines.read_with_program


@settings(derandomize=True, deadline=None, max_examples=50)
@given(st.integers(0, 10_000), st.floats(0, 1))
def test_marks_are_the_connected_patches_of_ink(seed, density):
    ink = np.random.default_rng(seed).random((25, 30)) < density
    marks = find_marks(Image.fromarray(np.where(ink, 0, 255).astype(np.uint8)))
    boxes = ndimage.find_objects(ndimage.label(ink, np.ones((3, 3)))[0])
    assert sorted(zip(marks.top, marks.bottom, marks.left, marks.right)) == sorted(
        (rows.start, rows.stop, columns.start, columns.stop) for rows, columns in boxes
    )
