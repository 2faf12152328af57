"""Trains the encoder's vector of a text to pick the entry of a `faq` that answers a side question, or none."""

import torch
from torch.nn import functional
from torch.nn.utils.rnn import pad_sequence

from askwise.english.understanding.model.inputs import text_ids

SHARPNESS, NO_ENTRY = 16, 0.4  # logits for a cosine of 1, and the cosine that "no entry" counts as
MAX_QUESTIONS = 24  # in a step


def questions_of(business):
    """Each with the position of its entry, or 0."""
    found = []
    for turn in business.turns:
        entries = [int(label[3:]) for label in turn.labels if label.startswith("faq")]
        if len(entries) == 1:
            found.append((" ".join(span.words for span in turn.spans if span.slot == "question"), entries[0]))
    return found


def _vectors(encoder, texts):
    ids = pad_sequence([torch.tensor(text_ids(text)[0]) for text in texts], batch_first=True)
    return encoder.vectors(ids, ids > 0)


def likenesses(encoder, business, questions):
    """[questions, entries]: the cosine with the mean of an entry's questions and its answer. And all the vectors."""
    texts = [[*asks, answer] for asks, answer in business.faq]
    asked, listed = _vectors(encoder, questions), _vectors(encoder, [text for each in texts for text in each])
    entries = torch.stack([each.mean(0) for each in listed.split([*map(len, texts)])])
    return asked @ functional.normalize(entries).T, torch.cat([asked, listed])


class Faq:
    def __init__(self, pretrained):
        self._pretrained, self._before = pretrained, {}

    def loss(self, encoder, business, rng):
        """Beside the right entry, it keeps the vectors near those that the pretrained encoder gives."""
        questions = questions_of(business)
        if business.name not in self._before:
            with torch.no_grad():
                self._before[business.name] = likenesses(self._pretrained, business, [text for text, _ in questions])[1]
        drawn = rng.sample(range(len(questions)), min(len(questions), MAX_QUESTIONS))
        cosines, vectors = likenesses(encoder, business, [questions[at][0] for at in drawn])
        before = self._before[business.name]
        drift = 1 - (vectors * torch.cat([before[drawn], before[len(questions) :]])).sum(1).mean()
        logits = SHARPNESS * functional.pad(cosines, (1, 0), value=NO_ENTRY)
        return functional.cross_entropy(logits, torch.tensor([questions[at][1] for at in drawn])) + 2 * drift


@torch.no_grad()
def score(encoder, businesses):
    """For some least cosines, the shares of side questions that are dealt with rightly, and that get a wrong answer."""
    found = [
        (likenesses(encoder, each, [text for text, _ in questions_of(each)])[0].max(1), each) for each in businesses
    ]
    cosines, entries = (torch.cat(each) for each in zip(*(best for best, _ in found), strict=True))
    truth = torch.tensor([entry for each in businesses for _, entry in questions_of(each)])
    given = {least: (entries + 1) * (cosines >= least) for least in (0.36, 0.4, 0.44, 0.48)}
    shares = {least: (each == truth, (each != truth) & (each > 0)) for least, each in given.items()}
    return {least: [round(each.float().mean().item(), 3) for each in both] for least, both in shares.items()}
