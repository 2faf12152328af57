"""Has a language model draft other words for a domain's values, as YAML for a person to read."""

import re
from collections import Counter
from collections.abc import Callable, Iterator

import yaml
from pydantic import BaseModel

from askwise.domain.domain import Domain
from askwise.domain.symbols import as_flag, bare
from askwise.english.answers import is_bare_answer
from askwise.util.completions import Completions, NoAnswer, closed_object
from askwise.util.endpoint import Endpoint

BATCH, MAX_VALUES, MAX_REQUESTS = 20, 200, 25  # values in a request, and in a column
MAX_SYNONYMS, MAX_CHARACTERS = 4, 40
TOKENS, SECONDS = 4000, 120  # for a request
_WORDS = re.compile(r"[^\W_]+(?:(?:[ '-]| & )[^\W_]+){0,4}")
_TASK = f"""\
Callers choose from a table by the values of a column. For each value, give up to {MAX_SYNONYMS} other words or short \
phrases that a caller might say for exactly that value, and for no other. Give none if there are none. Answer as JSON:
{{"values": [{{"value": "...", "synonyms": ["..."]}}]}}"""
_HEADING = "\n# A language model drafted these. Each counts as the value itself, so delete any that is wrong.\n"
Drafts = dict[str, dict[str, list[str]]]  # by concept and value


class _Entry(BaseModel):
    value: str
    synonyms: list[str]


class _Answer(BaseModel):
    values: list[_Entry]


def draft_synonyms(domain: Domain, endpoint: Endpoint, log: Callable[[str], None]) -> str:
    """The end of a domain file. Only the names of the columns that are asked, and their values, are sent."""
    completions, drafts, batches = Completions(endpoint), Drafts(), list(_batches(domain, log))
    if batches[MAX_REQUESTS:]:
        log(f"Synonyms are drafted for the first {MAX_REQUESTS} lots of {BATCH} values only.")
    for concept, values in batches[:MAX_REQUESTS]:
        log(f"Asking {endpoint.host} for synonyms of {len(values)} values of {concept}")
        try:
            given = {"column": concept, "values": values}
            answer = completions.ask(_TASK, given, _schema(len(values)), _Answer, TOKENS, SECONDS)
        except NoAnswer as fault:
            log(f"The language model gave no synonyms for {concept}, and is asked no more. {fault}")
            break
        drafts.setdefault(concept, {}).update(
            {each.value: each.synonyms for each in answer.values if each.value in values}
        )
    kept = _usable(drafts, domain)
    count = sum(len(words) for each in kept.values() for words in each.values())
    log(
        f"{count} synonym(s) were drafted." + " Read them at the end of the domain file before you train." * bool(count)
    )
    if not kept:
        return ""
    keys = {"concepts": {concept: {"synonyms": synonyms} for concept, synonyms in kept.items()}}
    return _HEADING + yaml.safe_dump(keys, default_flow_style=None, allow_unicode=True, sort_keys=False, width=2**20)


def _batches(domain: Domain, log: Callable[[str], None]) -> Iterator[tuple[str, list[str]]]:
    """Numbers, dates, times, yes and no are read by rule."""
    for concept, values in domain.concepts.items():
        if any(role in domain.types or role in domain.flags for role in domain.roles_of[concept]):
            continue
        if len(values) > MAX_VALUES:
            log(f"No synonyms are drafted for {concept}: it has over {MAX_VALUES} values, which is too many to read.")
            continue
        yield from ((concept, values[start : start + BATCH]) for start in range(0, len(values), BATCH))


def _schema(count: int) -> dict[str, object]:
    text = {"type": "string"}
    entry = closed_object(value=text, synonyms={"type": "array", "items": text, "maxItems": MAX_SYNONYMS})
    return closed_object(values={"type": "array", "items": entry, "maxItems": count})


def _usable(drafts: Drafts, domain: Domain) -> Drafts:
    """Plain words that mean nothing else: no value, column or answer, and no synonym of another value."""
    named = (*domain.concepts.values(), *domain.row_names.values(), domain.answerable, ["any"])
    taken = {bare(each) for names in named for each in names}
    counts = Counter(word for each in drafts.values() for words in each.values() for word in {*map(bare, words)})

    def is_usable(word: str) -> bool:
        is_plain = len(word) <= MAX_CHARACTERS and _WORDS.fullmatch(word) and not word.isdecimal()
        is_answer = is_bare_answer(word) or as_flag(word) is not None
        return bool(is_plain) and not is_answer and bare(word) not in taken and counts[bare(word)] == 1

    kept = Drafts()
    for concept, synonyms in drafts.items():
        for value, words in synonyms.items():
            if usable := [*{bare(word): word for word in words if is_usable(word)}.values()][:MAX_SYNONYMS]:
                kept.setdefault(concept, {})[value] = usable
    return kept
