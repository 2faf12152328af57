"""The four generation corpora of Wen et al. (2015, 2016; Apache-2.0), and their measures: BLEU and slot error."""

import json
import math
import re
from collections import Counter, defaultdict
from itertools import permutations
from typing import NamedTuple

from askwise.nlg.signatures import Signature, delexicalise, placeholder, slot_of

DOMAINS = "restaurant", "hotel", "laptop", "tv"
SYMBOLS = {"yes": "yes", "true": "yes", "no": "no", "false": "no", "none": "none", "": "asked"}
SYMBOLS |= {"dontcare": "dontcare", "dont_care": "dontcare"}
KEYWORDS = {  # by which the slots of yes and no are counted
    "kidsallowed": {"child", "children", "kid", "kids"},
    "dogsallowed": {"dog", "dogs", "puppy"},
    "hasinternet": {"internet", "wifi"},
    "acceptscreditcards": {"card", "cards"},
    "isforbusinesscomputing": {"business", "nonbusiness", "home", "personal", "general"},
    "hasusbport": {"usb"},
}
# Three of the corpora come with contractions written out and plurals split off, and this does the same for the rest.
_SPELLINGS = {r"\b(do|does|is|are)n't": r"\1 not", r"\bi'm\b": "i am", r"\b(television|laptop|port)s\b": r"\1 -s"}
_WORD = re.compile(r"\d+(?:\.\d+)+\w*|[.,?!;]|[^\s.,?!;]+")


class Item(NamedTuple):
    signature: Signature
    values: list  # slots with their ordinary values
    human: tuple  # delexicalised, as is the next
    handcrafted: tuple


def words_of(text):
    text = re.sub(r"[.?!]\s*$", "", text.lower())
    for pattern, replacement in _SPELLINGS.items():
        text = re.sub(pattern, replacement, text)
    return tuple(_WORD.findall(text))


def read_items(path):
    items = []
    for act, *sentences in json.loads("".join(path.read_text().splitlines(keepends=True)[5:])):
        type, _, inside = act.removesuffix(")").partition("(")
        given = [(slot, value.strip("'\"")) for slot, _, value in (each.partition("=") for each in inside.split(";"))]
        values = [(slot, value) for slot, value in given if value not in SYMBOLS]
        marks = [f"{slot}={SYMBOLS[value]}" for slot, value in given if slot and value in SYMBOLS]
        signature = Signature.of(type, (slot for slot, _ in values), marks)
        forms = [(placeholder(slot), words_of(form)) for slot, value in values for form in _orders(value)]
        items.append(Item(signature, values, *(delexicalise(words_of(s), forms, signature.slots) for s in sentences)))
    return items


def _orders(value):
    """The two halves of "lunch or dinner" may be said in either order."""
    halves = re.split(" or | and ", value)
    return [value, *(f"{a} {word} {b}" for a, b in permutations(halves, 2) for word in ("or", "and") if not halves[2:])]


def filled(words, item):
    left = defaultdict(list)
    for slot, value in item.values:
        left[slot].append(value)
    said = []
    for word in words:
        values = left[slot := slot_of(word)]
        said += words_of(values[0] if slot == "type" else values.pop(0)) if values else [word]
    return said


def bleu(items, sentences):
    """Corpus BLEU-4. `sentences` has several for each item, whose references are all with the item's signature."""
    references = defaultdict(set)
    for item in items:
        references[item.signature].add(item.human)
    matched, counted, length, reference_length = Counter(), Counter(), 0, 0
    for item, its_sentences in zip(items, sentences, strict=True):
        its_references, most = [filled(each, item) for each in references[item.signature]], Counter()
        for each in its_references:
            most |= _ngrams(each)
        for words in (filled(each, item) for each in its_sentences):
            for ngram, count in _ngrams(words).items():
                counted[len(ngram)] += count
                matched[len(ngram)] += min(count, most[ngram])
            length += len(words)
            reference_length += min((abs(len(each) - len(words)), len(each)) for each in its_references)[1]
    precision = math.prod(matched[n] / max(counted[n], 1) for n in range(1, 5)) ** 0.25
    return precision * math.exp(min(1 - reference_length / length, 0))


def _ngrams(words):
    return Counter(tuple(words[start : start + n]) for n in range(1, 5) for start in range(len(words) - n + 1))


def slot_error(items, sentences):
    """In percent of the acts' slots."""
    errors = slots = 0
    for item, its_sentences in zip(items, sentences, strict=True):
        if item.signature.type in ("?select", "suggest"):
            continue
        marked = (mark.split("=") for mark in item.signature.marks)
        flags = [slot for slot, symbol in marked if slot in KEYWORDS and symbol != "asked"]
        wanted = Counter(slot for slot in (*item.signature.slots, *flags) if slot != "type")
        asked = {mark.removesuffix("=asked") for mark in item.signature.marks}
        for words in its_sentences:
            said = Counter(filter(None, map(slot_of, words)))
            said.update(slot for slot, keywords in KEYWORDS.items() for word in words if word in keywords)
            errors += sum(abs(wanted[slot] - said[slot]) for slot in wanted | said if slot not in ("type", *asked))
            slots += wanted.total()
    return 100 * errors / slots
