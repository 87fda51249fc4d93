"""Finds a draft that was cut off, in a sentence or inside a code fence."""

import re
import unicodedata

from markdown_it.token import Token

from bellpull.integrations.github.drafts.faults import DraftFault
from bellpull.integrations.github.drafts.parsing import ADDRESS, CODE, DraftBlock, ParsedDraft, fold

_STOPS = ".!?。؟।۔։።"
_DANGLING = re.compile(
    r"(?:\b(?:the|an|(?-i:a)|and|or|but|of|to|which|your|our|my|their|its|if|because|whether|than|such as|could you"
    r"|can you|would|will|we|(?-i:I)|also|with|for|from|that|when|while|is|are|que|de|el|la|los|las|y|para|con|und|oder"
    r"|der|die|das|dass|eine?|mit|et|le|les|une?)|以及|如果|因为|但是|然后|或者|你的|[和请把をがはにと])$",
    re.I,
)
# These may well end an item or a cell, as in "the system you are running it with".
_MAY_END_ITEM = re.compile(r"\b(?:with|for|from|that|to|of|is|are|when|will|would|mit)$", re.I)
_SIGN_OFF = re.compile(
    r"\W*(?:(?:many |and |again,? )?thank(?:s| you)(?: (?:again|so much|a lot|very much|in advance))*"
    r"(?: for (?:\w+ing(?: \w+){0,8}|(?:the|your)(?: \w+){1,3}|this))?"
    r"|looking forward to (?:your \w+|hearing (?:back|from you)|it)|cheers|(?:all the |with )?best(?: wishes)?"
    r"|(?:best |kind |warm )?regards|sincerely|warmly|(?:and )?welcome(?: aboard| again| to the \w+)?|happy \w+ing"
    r"|good luck|take care|talk soon|much appreciated|hope (?:this|that|it) helps|have an? \w+ (?:day|week|weekend)"
    r"|let (?:us|me) know (?:how it goes|if (?:that|this|it) (?:helps|works)|what you (?:think|find))"
    r"|(?:muchas )?gracias(?: de nuevo)?|(?:un )?saludos?(?: cordiales)?|(?:vielen )?danke?"
    r"|(?:\w+ ){0,2}grü(?:ß|ss)e\w?"
    r"|merci(?: beaucoup| encore)?|cordialement|obrigad[oa]|grazie(?: mille)?|спасибо|с уважением)"
    r"(?:,? (?-i:[A-Z@])[\w-]*){0,3}",
    re.I,
)
_SIGNED = re.compile(r"(?:[—–~-]{1,2} ?\w.{0,40}|(?:the|el|das|l') ?(?:[\w-]+ ){0,3}(?:team|maintainers|equipo))", re.I)
_WHOLE_WITHOUT_STOP = re.compile(
    r"(?:[:;]-?[)DP]|:[\w+-]{1,40}:|<3|\^\^|\\o/|#\d+|@[\w-]+|\b(?=[a-f]*\d)[0-9a-f]{7,40}|\bv?\d+\.\d+\.\d+"
    r"|谢谢你?|謝謝|感谢|祝好|加油|[吗吧呢哦啦]~?|ます|です|ました|ください|니다|세요|[\u0e00-\u0eff])$"
)


def find(draft: ParsedDraft) -> list[DraftFault]:
    if draft.partial:
        return []
    faults = [
        DraftFault("The draft leaves a code fence open; close it.", fence.markup + fence.info)
        for fence in draft.fences
        if _is_open(fence)
    ]
    blocks = [block for block in draft.blocks if block.text.strip() or block.kind in ("item", "cell")]
    above = next((block.text for block in reversed(blocks[:-1]) if block.text), "")
    if blocks and _is_cut(blocks[-1], above):
        sentence = "The draft seems to be cut off; finish its last sentence, with closing punctuation."
        faults.append(DraftFault(sentence, blocks[-1].text.strip()[-50:]))
    return faults


def _is_open(fence: Token) -> bool:
    """A closed fence spans its content and two lines more."""
    first, after = fence.map or (0, 0)
    lines = fence.content.count("\n") + (fence.content[-1:] not in ("", "\n"))
    return after - first < lines + 2


def _is_cut(block: DraftBlock, above: str) -> bool:
    text = fold(block.text).strip()
    if block.kind in ("code", "cell"):
        return False
    if not text or re.search(r"\]\([^)]{0,200}$|(?<!\S)(?:`|\*\*\w)[^`*]{0,200}$", text):
        return True
    if re.search(r"(?<![:;-])[(\[「“][^()\[\]」”“]{0,200}$", text) and not re.search(r"„[^“]{0,200}“", text[-400:]):
        return True
    text = text.rstrip("\ufe0f\u200d")
    if text.endswith("..."):
        return bool(_DANGLING.search(text.rstrip(". ")[-20:]))
    last = text[-1:] or "."
    if block.ends_in_link or last in _STOPS + CODE + ADDRESS + "\"'“" or _WHOLE_WITHOUT_STOP.search(text[-45:]):
        return False
    if unicodedata.category(last) in ("So", "Sk", "Pe", "Pf", "Me", "Cn", "Cf") or last in "~«":
        return False
    line = text.rpartition("\n")[2]
    sentence = re.split(r"[.!?] |[。]", line)[-1]
    dangling = bool(_DANGLING.search(text[-20:]))
    if block.kind == "item":
        # Among items that end in full stops, one that stops on such a word is unfinished after all.
        excused = _MAY_END_ITEM.search(text[-20:]) and not above.endswith(".")
        return last in ",:、" or (dangling and not excused)
    if len(sentence) < 100 and _SIGN_OFF.fullmatch(sentence.rstrip(",")):
        return dangling
    if dangling or not last.isalnum() or block.kind == "heading":
        return True
    previous = text.removesuffix(line).strip() or fold(above).strip()
    farewell = previous.rpartition("\n")[2][-100:]
    after_farewell = _SIGN_OFF.fullmatch(farewell.rstrip(",!")) or (farewell.endswith(",") and len(farewell) < 30)
    return not (_SIGNED.fullmatch(sentence) or (after_farewell and len(line.split()) <= 5) or block.quoted)
