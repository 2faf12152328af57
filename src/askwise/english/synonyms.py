"""Other words for a domain's values."""

from askwise.domain.domain import Domain
from askwise.domain.symbols import fold
from askwise.english.numerals import number_in_words


def synonyms_of(domain: Domain) -> dict[str, dict[str, str]]:
    """By folded concept, each other phrase for a value, with that value. Days have their ordinals."""
    found: dict[str, dict[str, str]] = {}
    for concept, spec in domain.spec.concepts.items():
        own = found[fold(concept)] = {}
        for value, phrases in spec.synonyms.items():
            own |= dict.fromkeys(phrases, domain.spelling(concept, value) or value)
        for value in domain.concepts.get(concept, ()) if spec.type == "day" else ():
            own |= dict.fromkeys((ordinal := number_in_words(value, ordinal=True), f"the {ordinal}"), value)
    return found
