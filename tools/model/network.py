"""all-MiniLM-L6-v2 (a BERT of six layers) with marks added to its input, and the heads that judge a turn."""

import torch
from huggingface_hub import hf_hub_download
from safetensors.torch import load_file
from torch import nn
from torch.nn import functional

from askwise.english.understanding.model.inputs import MARKS, PAIRS
from askwise.english.understanding.model.labels import INTENTS, SLOT_INTENTS, STANCES

ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
WIDTH, HEADS, LAYERS, POINTER, DROPOUT = 384, 12, 6, 96, 0.1
_PRETRAINED_NAMES = {
    "mix": "attention.output.dense",
    "mixed_norm": "attention.output.LayerNorm",
    "widen": "intermediate.dense",
    "narrow": "output.dense",
    "norm": "output.LayerNorm",
}


class Layer(nn.Module):
    def __init__(self):
        super().__init__()
        self.attend, self.mix = nn.Linear(WIDTH, 3 * WIDTH), nn.Linear(WIDTH, WIDTH)
        self.widen, self.narrow = nn.Linear(WIDTH, 4 * WIDTH), nn.Linear(4 * WIDTH, WIDTH)
        self.mixed_norm, self.norm = nn.LayerNorm(WIDTH, 1e-12), nn.LayerNorm(WIDTH, 1e-12)

    def keep(self, units):
        """Drops the other units of the feed-forward part."""
        self.widen.weight, self.widen.bias = (nn.Parameter(each.detach()[units]) for each in self.widen.parameters())
        self.narrow.weight = nn.Parameter(self.narrow.weight.detach()[:, units])

    def forward(self, states, present):
        batch = states.shape[0]
        queries, keys, values = self.attend(states).view(batch, -1, 3, HEADS, WIDTH // HEADS).permute(2, 0, 3, 1, 4)
        mixed = functional.scaled_dot_product_attention(queries, keys, values, present)
        states = self.mixed_norm(states + self.mix(mixed.transpose(1, 2).reshape(batch, -1, WIDTH)))
        wide = functional.gelu(self.widen(states))
        return self.norm(states + functional.dropout(self.narrow(wide), DROPOUT, self.training))


class Encoder(nn.Module):
    def __init__(self):
        super().__init__()
        saved = load_file(hf_hub_download(ENCODER, "model.safetensors"))
        self.words = nn.Embedding.from_pretrained(saved["embeddings.word_embeddings.weight"])  # frozen
        positions = saved["embeddings.position_embeddings.weight"] + saved["embeddings.token_type_embeddings.weight"][0]
        self.positions = nn.Parameter(positions, requires_grad=False)
        self.norm, self.layers = nn.LayerNorm(WIDTH, 1e-12), nn.ModuleList(Layer() for _ in range(LAYERS))
        self.norm.load_state_dict({part: saved[f"embeddings.LayerNorm.{part}"] for part in ("weight", "bias")})
        for number, layer in enumerate(self.layers):
            own, prefix = {}, f"encoder.layer.{number}"
            for part in "weight", "bias":
                own |= {
                    f"{name}.{part}": saved[f"{prefix}.{theirs}.{part}"] for name, theirs in _PRETRAINED_NAMES.items()
                }
                three = [saved[f"{prefix}.attention.self.{each}.{part}"] for each in ("query", "key", "value")]
                own[f"attend.{part}"] = torch.cat(three)
            layer.load_state_dict(own)

    def forward(self, ids, added=0, present=None):
        """`ids` and `present` are [batch, tokens]. `added` is as the result, [batch, tokens, WIDTH]."""
        states = self.norm(self.words(ids) + self.positions[: ids.shape[1]]) + added
        states = functional.dropout(states, DROPOUT, self.training)
        for layer in self.layers:
            states = layer(states, None if present is None else present[:, None, None])
        return states

    def vectors(self, ids, present):
        """One of length 1 for each text, as the pretrained encoder gives it."""
        return functional.normalize((self(ids, present=present) * present[..., None]).sum(1), dim=-1)


class Network(nn.Module):
    def __init__(self):
        super().__init__()
        self.encoder, self.marks = Encoder(), nn.Linear(len(MARKS), WIDTH, bias=False)
        nn.init.normal_(self.marks.weight, std=0.02)
        seen = WIDTH + len(MARKS)
        self.stances, self.slot_intents = _head(seen, len(STANCES)), _head(seen, len(SLOT_INTENTS), -4)
        self.intents = _head(2 * seen, len(INTENTS), -3)
        self.queries, self.keys = nn.Linear(seen, POINTER + len(PAIRS)), nn.Linear(seen, POINTER)

    def forward(self, ids, marks, labels, pairs, present=None):
        """Logits: a stance and a slot for each token, intents for the turn and for each slot. And the turn's vector.

        The arguments are those of `Inputs`, each with a batch's axis in front.
        """
        states = self.encoder(ids, self.marks(marks), present)
        tokens = torch.cat([states, marks], -1)
        slots = labels @ tokens
        is_text = (1 - marks[..., MARKS["slot"]]) * (1 if present is None else present)
        mean = (tokens * is_text[..., None]).sum(1) / is_text.sum(1, keepdim=True)
        queries, weights = self.queries(tokens).split([POINTER, len(PAIRS)], -1)
        pointing = queries @ self.keys(slots).transpose(1, 2) / POINTER**0.5 + (pairs * weights[:, :, None]).sum(-1)
        intents = self.intents(torch.cat([tokens[:, 0], mean], -1))
        return self.stances(tokens), pointing, intents, self.slot_intents(slots), mean[:, :WIDTH]


def _head(seen, outputs, bias=0):
    head = nn.Sequential(nn.Linear(seen, 192), nn.GELU(), nn.Linear(192, outputs))
    nn.init.constant_(head[-1].bias, bias)
    return head
