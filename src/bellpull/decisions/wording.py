"""The sentences of a decision's history that mention the owner. Agents read "the owner"; the owner reads "you"."""

from typing import NamedTuple


class HistoryLine(NamedTuple):
    for_agents: str
    for_owner: str

    def followed_by(self, *remarks: str) -> "HistoryLine":
        return HistoryLine(*(" ".join([sentence, *remarks]) for sentence in self))


def as_line(sentence: str | HistoryLine) -> HistoryLine:
    return HistoryLine(sentence, sentence) if isinstance(sentence, str) else sentence


QUESTION_WAITING = HistoryLine("Waiting for the owner's answer.", "Waiting for your answer.")
ACTION_WAITING = HistoryLine("Waiting for the owner.", "Waiting for you.")
AUTOMATIC = as_line("It passed its checks, and will be done automatically.")
APPROVED = HistoryLine("Approved by the owner.", "Approved by you.")
ALLOWED_FOR_SESSION = HistoryLine(
    "Allowed by the owner for the rest of this session.", "Allowed by you for the rest of this session."
)
EDITED = HistoryLine("Edited and approved by the owner.", "Edited and approved by you.")
REPLACED = HistoryLine(
    "Edited and approved by the owner. Only their version may be done.",
    "Edited and approved by you. Only your version may be done.",
)
REJECTED = HistoryLine("Rejected by the owner.", "Rejected by you.")
RETRIED = HistoryLine("The owner asked for another try.", "You asked for another try.")
GIVEN_UP = HistoryLine("Given up by the owner.", "Given up by you.")
