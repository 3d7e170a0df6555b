import pytest
import torch
import transformers

from annotator.suggesting.judge.network import Network
from annotator.suggesting.judge.windows import padded
from annotator.training.fit_network import cache_lower_layers, upper_layers
from annotator.training.lessons import Lesson

SMALL = {"hidden_size": 32, "num_attention_heads": 2, "num_hidden_layers": 3, "vocab_size": 99}


@pytest.mark.parametrize(
    "kind", ["bert", "distilbert", "xlm-roberta", "electra", "mpnet", "deberta-v2", "modernbert"]
)
def test_the_upper_layers_on_the_cache_give_what_the_whole_encoder_gives(kind):
    torch.manual_seed(0)
    config = transformers.AutoConfig.for_model(kind, pad_token_id=0, **SMALL)
    network = Network(transformers.AutoModel.from_config(config), {}).eval()
    for weights in network.parameters():
        weights.data += 0.1 * torch.randn_like(weights)
    lesson = Lesson([list(range(3, 40)), list(range(50, 60))])
    pieces, mask = padded(lesson.windows)
    whole = network(pieces, mask)[0]
    cache_lower_layers(network, [lesson], 2, lambda _: None)
    with upper_layers(network, 2) as give:
        give(lesson.states, mask)
        assert torch.allclose(network(pieces, mask)[0][mask], whole[mask], atol=0.05)
