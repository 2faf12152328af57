"""A whole transcript as text, for people to read."""

from askwise.dialogue.transcript import Reply, Transcript
from askwise.domain.domain import Domain
from askwise.english.speaking.phrasing import Phrasing
from askwise.english.speaking.speaker import Speaker


def dialogue_text(domain: Domain, transcript: Transcript, phrasing: Phrasing | None = None) -> str:
    speaker, phrasing = Speaker(domain), phrasing or Phrasing(domain, transcript.state.now)

    def user(reply: Reply) -> str:
        words = reply.text or speaker.say(reply.said)
        values = [(each.inform, each.wishes) for each in (reply.said, reply.heard)]
        is_flipped = {reply.said.type, reply.heard.type} == {"confirm_answer", "deny"}
        return f"user   {words}" + f"  [heard: {reply.heard}]" * (is_flipped or values[0] != values[1])

    lines = [user(transcript.opening)]
    for exchange in transcript.exchanges:
        lines += [f"agent  {phrasing.turn(exchange.acts)}", user(exchange.user)]
    verdict = {True: "Success", False: "Failure", None: "Unfinished"}[transcript.success]
    return "\n".join([*lines, f"{verdict} after {transcript.turns} turns, reward {round(transcript.reward, 1):g}."])
