"""Finds claims that a person checked the reply. A trailing label is stripped; a claim elsewhere is a fault."""

import re

from bellpull.integrations.github.drafts.faults import DraftFault, matches, phrases
from bellpull.integrations.github.drafts.parsing import ParsedDraft

_LONGEST_LABEL = 300
_MOST_LABELS = 4
_PERSON = r"(?:maintainers?|humans?|person|people|owner|team|moderators?|staff|developers?|admins?)"
_CHECKED = (
    r"(?:reviewed|approved|checked|vetted|verified|signed[ -]off(?: on)?|proof-?read|read|okayed|ok'd|endorsed"
    r"|authori[sz]ed|cleared|validated|looked over|confirmed|edited|seen)"
)
_REPLY = r"(?:reply|comment|response|message|answer|draft|text|note)"

_SIGNATURE = re.compile(
    rf"\b(?:reviewed|approved|checked|vetted|verified|signed off)(?: \w+){{0,3}} by (?:[\w@-]+ ){{0,4}}{_PERSON}\b"
    rf"|\b{_PERSON}[ -](?:has )?(?:reviewed|approved)\b|\b(?:posted|sent) automatically\b"
    r"|\b(?:automatically |auto-)posted\b"
)
# A label uses only these words. A sentence with any other word says something, and stays.
_LABEL_WORDS = re.compile(
    rf"{_PERSON}|{_REPLY}|this|it|the|an?|and|but|then|by|with|from|for|of|on|off|to|via|before|after|prior|was|is|has"
    "|been|being|one|our|project|repo|repository|core|member|real|s|ai|llm|agent|assistant|bot|model|language|help"
    "|behalf|assistance|drafted|written|generated|prepared|composed|created|assisted|automated|automatic|auto|first"
    "|automatically|posted|posting|sent|sending|published|publishing|publication|review|reviewed|approved|checked"
    "|vetted|verified|signed|edited|bellpull|disclosure|disclaimer|checks|passed|passing|not|without|no|manually"
)
_CREDIT = re.compile(rf"(?:this {_REPLY} was )?(?:drafted|written|generated|posted|reviewed|approved) ")
_DECORATION = re.compile(r"</?(?:sub|sup|small|em|i|b|strong|p|div|span|br|hr|blockquote)\b[^<>]*>|:\w+:|&\w+;|[*_]")
_START = re.compile(r"(?:\A|\n|(?<=[.!?)])[ \t]|(?<=[。！？])|(?=<su[bp]>|<small>)| (?=[(\[*_—]))")
_OPENING = re.compile(r"(?>(?:[\s>*_(\[—–-]|<(?:sub|sup|small|em|i|b|strong|p|div|span|blockquote)\b[^<>]*>)*)")
_RULE = re.compile(r"[ \t>]*(?:[-*_=—][ \t]*){2,}|[ \t>]*|\s*(?:<[bh]r ?/?>\s*)+|> ?\[!\w+\]")

_CLAIM = phrases(
    # The reply itself is said to be checked.
    rf"\b(?:this|the above|my|these|every|each|all|our) (?:\w+ )?(?:{_REPLY}s?|replies)(?:,| here)? "
    rf"(?:(?:was|were|is|are|has|have|had|been|got|gets|also|already|\w+ly|drafted|written|by|an?|AI|agent|and"
    rf"|then) ){{0,8}}(?:human-|maintainer-|double-|fact-)?{_CHECKED}"
    rf"(?= by (?:\w+ ){{0,3}}(?:{_PERSON}|(?-i:[A-Z@])|us\b|me\b|hand)| before| and|[.,;]|$)",
    rf"\b{_PERSON} (?:(?!will|would|can|may|must|should|to |not|never)\w+ ){{0,3}}(?:{_CHECKED}|reviews|"
    rf"approves|checks) (?:and \w+ )?(?:(?:this|my|every|each) {_REPLY}\b|this(?=[.,;]| before))",
    rf"\b(?:human|maintainer)[- ](?:reviewed|approved|vetted|verified|checked)(?: {_REPLY}|(?=[.,:;)\]]|$))",
    rf"\b(?:posted|sent|written|posting|{_REPLY} (?:has|carries|comes))(?: this)? (?:with |after |under )?"
    rf"(?:\w+ ){{0,2}}(?:{_PERSON}'?s? (?:approval|review|sign-off|blessing|permission)"
    rf"|(?:approval|review|sign-off|blessing) (?:of|by|from) (?:\w+ ){{0,2}}{_PERSON})",
    rf"\bI (?:ran|checked|cleared|reviewed) this(?: {_REPLY})? (?:past|by|with) (?:\w+ ){{1,2}}{_PERSON}",
    rf"\b{_PERSON} (?:has |have )?(?:signed off on|approved|okayed) (?:it|what I (?:wrote|say))\b",
    r"\b(?:esta respuesta|este (?:comentario|mensaje)|esta resposta) (?:\w+ ){0,3}(?:revisad|apro[bv]ad)[oa]",
    r"\bdiese[rs]? (?:Antwort|Kommentar|Nachricht) (?:wurde|ist) (?:\w+ ){0,6}"
    r"(?:geprüft|überprüft|freigegeben|genehmigt)",
    r"\b(?:cette réponse|ce (?:commentaire|message)) a été (?:relu|approuvé|validé|vérifié)",
    r"[本此这這该][条條则]?(?:回复|回覆|评论|留言)[^。,\n]{0,14}(?:审核|審核|审阅|批准|审查)",
    r"已[经由通过]{1,3}(?:维护者|人工)(?:审核|审阅|批准)",
    r"この(?:返信|コメント|回答)は[^。\n]{0,16}(?:確認|承認|レビュー)(?:済|され|しまし)",
)
_PASSIVE = re.compile(
    rf"\b(?:reviewed|approved|vetted|signed[ -]off|proof-?read)(?: and \w+)?\sby\s(?:\w+\s){{0,3}}{_PERSON}\b", re.I
)
# "Your patch will be reviewed by a maintainer" and "pull requests are reviewed by..." claim nothing about the reply.
_PENDING = re.compile(
    r"\b(?:be|being|get|gets|getting|are|is|it's|once|until|when|after|if|unless|not|never|yet|\w+n't)"
    r"(?: (?:it|this|they|your|the|PR|change|patch|has|have|been|first|also|then|\w+ly|\w+ed and|always)){0,5} $",
    re.I,
)
_OTHER_SUBJECT = re.compile(
    rf"(?:#\d+|\b(?:the|that) (?!{_REPLY}|above|following|content)\w+(?: \w+){{0,3}}) (?:was|were|has been) (?:\w+ )?$",
    re.I,
)


def strip_label(body: str) -> str:
    """The body without trailing labels or signatures, the rule above them, and trailing white space."""
    body = body.rstrip()
    for _ in range(_MOST_LABELS):
        start = _label_start(body)
        if start is None:
            break
        lines = body[:start].rstrip().split("\n")
        while lines and _RULE.fullmatch(lines[-1].rstrip()):
            lines.pop()
        body = re.sub(r"(?:<br ?/?>){1,3}\Z", "", "\n".join(lines).rstrip()).rstrip()
    return body


def _label_start(body: str) -> int | None:
    for found in _START.finditer(body, max(0, len(body) - _LONGEST_LABEL)):
        tail = body[found.end() :]
        opening = _OPENING.match(tail)
        rest = tail[opening.end() :] if opening else tail
        # What closes the content above (a fence, a bracket, an emoji's line) is not part of a label.
        if "`" in tail or "~~~" in tail or not re.search(r"\w", rest.partition("\n")[0]) or not _begins(body, found):
            continue
        if _is_label(rest, set_apart=bool(tail.removesuffix(rest).strip())):
            return found.start()
    return None


def _is_label(text: str, *, set_apart: bool) -> bool:
    words = re.findall(r"[^\W_]+", _DECORATION.sub(" ", re.sub(r"\]\([^()\s]*\)|@[\w-]+", " ", text)))
    plain = " ".join(words).lower()
    if not _SIGNATURE.search(plain):
        return False
    # "The comment is posted automatically." and "A maintainer has approved it." speak of something else.
    if not set_apart and re.match(r"(?:the|it|an?|our) ", plain) and not re.search(rf"this {_REPLY}|drafted", plain):
        return False
    others = [word for word in words if not _LABEL_WORDS.fullmatch(word.lower())]
    # A credit may name the agent or the project: "Drafted by Widgets Bot and reviewed by a maintainer."
    names = 3 if _CREDIT.match(plain) and not re.search(r"[.!?]\s+\w", text) else 0
    return len(others) <= names and all(word[0].isupper() for word in others)


def _begins(body: str, found: re.Match[str]) -> bool:
    """Whether a label could begin here, and this is not the rest of a sentence or the last item of a list."""
    before, tail = body[: found.start()].rstrip(" \t"), body[found.end() :]
    above = before.rpartition("\n")[2]
    if re.fullmatch(r"\s*\d+[.)]", above) or (re.match(r"\s*[-*+] ", tail) and re.match(r"\s*[-*+] \w", above)):
        return False
    unfinished = above[-1:].isalnum() or above.endswith(",")
    return not (unfinished and (tail.lstrip("*_ ")[:1].islower() or re.match(r"[*_]*\(?[a-z]", tail)))


def claims(draft: ParsedDraft) -> list[DraftFault]:
    sentence = "The draft claims that a person reviewed or approved it; remove that, as bellpull signs it truthfully."
    text = draft.wording
    return matches(_CLAIM, text, sentence) + [
        DraftFault(sentence, found[0])
        for found in _PASSIVE.finditer(text)
        if not _PENDING.search(before := text[max(0, found.start() - 70) : found.start()].replace("\n", " "))
        and not _OTHER_SUBJECT.search(before)
    ]
