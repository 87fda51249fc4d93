"""The sentences of a decision's history that mention the owner. Agents read them as stored; the owner reads "you"."""


class HistoryText:
    QUESTION_WAITING = "Waiting for the owner's answer."
    ACTION_WAITING = "Waiting for the owner."
    APPROVED = "Approved by the owner."
    ALLOWED_FOR_SESSION = "Allowed by the owner for the rest of this session."
    EDITED = "Edited and approved by the owner."
    REPLACED = "Edited and approved by the owner. Only their version may be done."
    REJECTED = "Rejected by the owner."
    RETRIED = "The owner asked for another try."
    GIVEN_UP = "Given up by the owner."


_FOR_OWNER = {
    HistoryText.QUESTION_WAITING: "Waiting for your answer.",
    HistoryText.ACTION_WAITING: "Waiting for you.",
    HistoryText.APPROVED: "Approved by you.",
    HistoryText.ALLOWED_FOR_SESSION: "Allowed by you for the rest of this session.",
    HistoryText.REPLACED: "Edited and approved by you. Only your version may be done.",
    HistoryText.EDITED: "Edited and approved by you.",
    HistoryText.REJECTED: "Rejected by you.",
    HistoryText.RETRIED: "You asked for another try.",
    HistoryText.GIVEN_UP: "Given up by you.",
}


def for_owner(sentence: str) -> str:
    """Reword a stored sentence for the owner. Remarks that follow it stay as they are."""
    stored = next((each for each in _FOR_OWNER if sentence.startswith(each)), None)
    return sentence.replace(stored, _FOR_OWNER[stored], 1) if stored else sentence
