"""Detects a message which says only that there is nothing to report."""

import re
import unicodedata

# Markers that other runtimes teach a model to answer with. A reply that holds one was not meant for the owner.
_SENTINEL = re.compile(r"heart_?beat[\W_]{0,3}ok(?:ay)?(?![a-z])|(?<![a-z])no\\?_reply(?![\w@])|heartbeat\\?_o?\W*$")
_CLOSING = re.compile(r"[.!]\W+nothing (?:new )?to report\W*$")
_LABEL = re.compile(r"\W*(?:answer|assistant|heartbeat|reply|response|result|status|verdict)\W*:")
# A message is an all-clear if it is a prefix of one of these.
_PHRASES = ("heartbeatok", "noreply", "allclear", "nothingtoreport", "silent", "一切正常", "无需回复", "没有新消息")
# So is one made only of `_CLEAR` and `_FILLER` words, with at least one of the former.
_CLEAR = re.compile("ok|okay|clear|nothing|no|none|null|fine|good|well|quiet|silent|silence|normal|nominal")
_FILLER = re.compile(
    "a|actions?|alerts?|all|and|anything|are|at|attention|changes?|check(?:s|ed|list)?|complete|done|due|else"
    "|everything|facts?|for|found|have|heartbeat|here|i|important|is|issues|it|items?|last|looks?|message|moment"
    "|need(?:s|ed)?|news?|note|notable|now|of|on|pending|problems|reply|report|require[sd]|right|s|say|seems|since|so"
    "|status|stay(?:ing)?|systems|that|the|there|this|time|to|today|updates?|urgent|your?"
)


def is_all_clear(text: str) -> bool:
    plain = unicodedata.normalize("NFKC", text).casefold()
    if _SENTINEL.search(plain) or _CLOSING.search(plain):
        return True
    label = _LABEL.match(plain)
    words = words_of(plain[label.end() if label else 0 :])
    if any(phrase.startswith("".join(words)) for phrase in _PHRASES):
        return True
    meaningful = [word for word in words if not _FILLER.fullmatch(word)]
    return bool(meaningful) and all(map(_CLEAR.fullmatch, meaningful))


def words_of(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", text.casefold())
