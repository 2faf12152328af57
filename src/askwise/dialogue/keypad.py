"""What the keys of a telephone can answer after the agent's prompt."""

from askwise.dialogue.agent_acts import PROMPTS
from askwise.dialogue.state import DialogueState


def single_keys(state: DialogueState) -> int:
    """How many keys are an answer by themselves: two for yes and no, or one for each row of a list."""
    return 2 if wants_yes_or_no(state) else len(state.agent_act.rows) if state.agent_act else 0


def wants_yes_or_no(state: DialogueState) -> bool:
    prompt = state.agent_act
    return prompt is not None and (PROMPTS[prompt.type] in ("check", "consent") or len(prompt.rows) == 1)
