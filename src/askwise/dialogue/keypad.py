"""What the keys of a telephone mean after the agent's prompt."""

from askwise.dialogue.acts import PROMPTS
from askwise.dialogue.state import DialogueState
from askwise.english.keypad import as_words


def keys_as_words(keys: str, state: DialogueState) -> str:
    return as_words(keys, _wants_yes_or_no(state))


def single_keys(state: DialogueState) -> int:
    """How many keys are an answer by themselves: two for yes and no, or one for each row of a list."""
    return 2 if _wants_yes_or_no(state) else len(state.agent_act.rows) if state.agent_act else 0


def _wants_yes_or_no(state: DialogueState) -> bool:
    prompt = state.agent_act
    return prompt is not None and (PROMPTS[prompt.type] in ("check", "consent") or len(prompt.rows) == 1)
