import numpy as np
import pytest
import torch

from annotator.domain.evaluation import Task
from annotator.training.experiments.bags import BAG_METHODS, Bags
from annotator.training.experiments.evaluate import words_by_item
from annotator.training.experiments.items import Item, items_of
from annotator.training.experiments.keyword_passages import keyword_passages
from annotator.training.experiments.word_cnn import PooledConvolution, cnn_probabilities
from tests.training.experiments.cases import PLACES, cases_with

ITEMS = items_of(cases_with(dict.fromkeys(PLACES, 4)), Task.SITE)
WORDS = words_by_item(ITEMS, Task.SITE)
TESTED, LEARNED = ITEMS[::4], [item for n, item in enumerate(ITEMS) if n % 4]


@pytest.mark.parametrize("method", sorted(BAG_METHODS))
def test_counting_words_finds_the_subsite(method):
    assert Bags(WORDS, pairs=True).classify(method, LEARNED, TESTED) == list(PLACES)


def test_the_quick_convolution_is_a_convolution_with_the_same_gradients():
    torch.manual_seed(0)
    inputs = torch.randn(30, 8, requires_grad=True), torch.randn(4, 6, 8, requires_grad=True)
    words, weights = torch.randint(30, (5, 40)), torch.randn(5, 6)
    plain = torch.conv1d(inputs[0][words].transpose(1, 2), inputs[1].permute(1, 2, 0)).amax(2)
    quick = PooledConvolution.apply(*inputs, words)
    torch.testing.assert_close(quick, plain)
    torch.testing.assert_close(
        *(torch.autograd.grad(out, inputs, weights) for out in (quick, plain))
    )


def test_the_cnn_learns_and_knows_an_unseen_word_by_its_vector():
    vector = np.random.default_rng(0).normal(size=20).astype(np.float32)
    words = WORDS | {"new": ["nearer" if w == "inner" else w for w in WORDS[TESTED[1].id]], "0": []}
    tested = [*TESTED, Item("new", "", (), ""), Item("0", "", (), "")]
    pretrained = {"inner": vector, "nearer": vector}
    shares = cnn_probabilities(words, LEARNED, tested, pretrained, 0, lambda _: None)
    assert [max(own, key=own.get) for own in shares[:5]] == [*PLACES, "C50.2"]
    assert sum(shares[5].values()) == pytest.approx(1)


def test_telling_words_never_point_to_one_patient():
    texts = {"AA": "villous adenoma 5550123 zelda", "NEG": "hyperplastic polyp"}
    items = [Item(f"{s}{n}", f"{s}{n}", (texts[s],), s) for s in texts for n in range(4)]
    items += [Item(f"again{n}", "AA0", (texts["AA"],), "AA") for n in range(6)]
    items += [Item("a", "a", ("villous 5550123",), "AA"), Item("b", "b", ("hyperplastic",), "NEG")]
    bags = Bags(words_by_item(items, Task.STATUS), pairs=False)
    assert bags.telling_words(items) == {"AA": ("villous",), "NEG": ("hyperplastic",)}


def test_passages_follow_a_misread_keyword():
    text = "letterhead " * 50 + "DIAGN0SIS: " + "adenoma " * 100 + "footer " * 50
    chosen, whole = keyword_passages([text, "Normal colon."])
    assert chosen == ["letterhead"] * 10 + ["DIAGN0SIS:"] + ["adenoma"] * 100
    assert whole == ["Normal", "colon."]
