"""Finds unfilled template slots, to-do markers, filler and notes to self."""

import re

from bellpull.integrations.github.drafts.faults import DraftFault, matches, phrases
from bellpull.integrations.github.drafts.parsing import ParsedDraft

_FIELD = (
    r"(?:(?:user|first|last|full|repo|project)?name|author|user|login|handle|contributor|maintainer|reporter|link|url"
    r"|date|number|title|version|project|repo|repository|summary|description|details|topic|signature|email|placeholder"
    r"|reason|team|nombre|enlace|nom|lien)"
)
_SLOT = phrases(
    r"\{\{[^{}\n]{0,80}\}\}|\{\{ ?\w+|\{%[^%\n]{0,80}%\}|<%[^%\n]{0,80}%>|<<[\w -]{1,40}>>",
    r"[$#%]\{[^{}\n]{1,60}\}|(?<![\w/^}])\{(?:[^\W\d][\w .-]{1,40}|\d?)\}|%\(\w{1,40}\)[sd]|(?<![\w%])%s\b",
    rf"(?<![\w$])\$(?:[a-z]{{1,12}}_)?{_FIELD}\b(?<!\$USER)|%(?:[a-z]{{1,12}}_)?{_FIELD}%",
    r"\[\[[\w ]{1,40}\]\]|(?<![\w\]])\[(?:[XN]\] (?:days|hours|weeks)|\.\.\.\]\.?$)|(?<!\S)@(?=[,!.])",
    # Words in brackets that lead nowhere are a slot, unless they tag a title or a line of a log.
    r"(?<![\w\]])\[(?!feature request|bug report|good first|help wanted|(?:skip|no) ci|ci skip|work in|emphasis)"
    r"[a-z]{2,20}(?:[ _][a-z']{1,20}){1,8}\]",
    r"(?-i:\b(?:to|Hi|Hello|Dear|Thanks),? (?:PROJECT|REPO|USER)_NAME\b)",
    rf"(?<![\w\]])[\[<【«](?:[\w'/-]{{1,20}}[ _]){{0,4}}{_FIELD}(?: here)?[\]>】»]",
    r"(?<![\w\]])[\[<](?:your|insert|add|fill|enter|describe|mention|paste|specify|include|explain|replace"
    r"|link to|name of|optional:|tu|su|dein|ihr|votre)[ _-][^\[\]<>\n]{1,80}[\]>]",
    r"[\[<【][^\[\]<>【】\n]{0,10}(?:名字|姓名|用户名|名称|链接|名前|ユーザー名|リンク)[\]>】]",
    r"(?-i:\b(?:YOUR|INSERT)_(?:NAME|LINK|[A-Z_]{1,30}HERE)\b|\b[A-Z_]{2,30}_HERE\b|\bREPLACE_?ME\b"
    r"|\b(?:AUTHOR|CONTRIBUTOR|MAINTAINER|ISSUE)_(?:NAME|NUMBER|LOGIN)\b|#(?:X{2,5}|N{1,5})\b)",
    r"(?<!\S)_{3,}+(?!\w)|\b(?:hi|hello|hey|dear),? ,|\bthanks, [,!.]",
    r"\b(?:hi|hello|hey|dear|thanks),? (?-i:undefined|null|None|NAME|USERNAME)[,!.]|\[object Object\]",
)
# Markdown turns this style of slot into bold text, so it is sought in the source.
_UNDERSCORED = re.compile(rf"\b__((?:[A-Z]{{1,12}}_)?{_FIELD.upper()})__\b")
_MARKER = re.compile(
    r"(?<![A-Za-z0-9_./-])(?:TODO|FIXME|TBD|TBC|XXX|TKTK|PLACEHOLDER|(?i:to-?do|fixme|tbd)(?=[:\]]))\b"
)
_NAMED_BEFORE = re.compile(
    r"\b(?:the|an?|that|this|those|these|old|stale|your|any|some|leftover|remaining|existing|two|few|as|marked|still"
    r"|el|un|ese|das|den|ein|der|le) [\"'“]?$|[\"'“「]$|(?:[的个個]|この|その) ?$",
    re.I,
)
_NAMED_AFTER = re.compile(
    r"s?[ -]?(?:(?:comment|marker|list|item|note|app|entr|tag|file|section|kommentar)"
    r"|(?:and|or) [A-Z]{3}|注释|コメント)",
    re.I,
)
_FILLER = phrases(
    r"\blorem ipsum(?! (?:text|filler|placeholder|generator|content|string))|\bdolor sit amet\b|\bblah,? blah\b"
    r"|\basdf(?:asdf|gh)|\b(?:text|content|link|name|answer|reply|response|details|summary|greeting) goes here\b"
    r"|(?:^|(?<=[.!?:] )|(?<=[(\[]))(?:insert [^.!?\n]{1,50}|(?:add|put) (?!your|the|an? |it|them|any)[\w ]{1,30}"
    r"|your (?:\w+ ){1,2})\bhere\b|\binsert (?!it|them|the|an? |your)[\w ]{1,40} here\b"
    r"|\bto be (?:filled in|written|completed)(?: later)?[\])]|\[(?:truncated|continued?|rest of [\w ]{1,30})\]"
    r"|^(?:placeholder|sample|dummy) (?:text|reply|response)\.?$"
    r"|(?:此处|在此)(?:插入|填写)|待补充|待填写|ここに[^。\n]{1,12}を挿入",
)
_REPLY = r"(?:reply|response|comment|welcome(?: message| comment)?)"
_NOTE = phrases(
    r"@-\w+|@\w{1,39}-free\b|\b(?:note|reminder|memo) to (?:my)?self\b|\b(?:internal|drafting|agent) note ?:",
    rf"\A\W{{0,4}}(?:(?:sure|okay|ok|certainly|of course)\W{{1,3}})?(?:here(?: is|'s)|below is) "
    rf"(?:an?|the|my|your) (?:[\w,-]+ ){{0,3}}(?:draft|{_REPLY})\b"
    r"(?! (?:(?:that )?(?:we|I) (?:get|got|see)|from|body|headers?|PR|pull)\b)",
    rf"\bhere(?: is|'s) (?:an?|the|my) (?:draft|revised|suggested|proposed) {_REPLY}\b",
    rf"^(?:(?:draft|suggested|proposed|revised|final)(?: first)? (?:{_REPLY}|answer|draft)\b[^\n:.]{{0,30}}"
    r"(?::|$)|(?:thought|thinking|assistant|action input):)",
    r"\A(?:draft(?: v?\d)?|reply|response) ?(?::|$)|\A\[draft\]",
    r"\b(?:do not|don't) (?:post|publish|send) (?:this(?: yet)?|yet)(?=[.!:)\]]|$)"
    r"|\b(?:remove|delete) (?:this )?(?:\w+ )?before (?:posting|sending)\b",
    r"\b(?:I (?:should|need to|must|will)|let me|I'll) (?:now )?(?:draft|write|compose|keep) (?:an?|the|this) "
    rf"(?:[\w,-]+ ){{0,3}}{_REPLY}\b|\bI (?:should|need to|must) (?:thank|greet|welcome|avoid mentioning) "
    r"(?:the|them|him|her|anyone)\b",
    r"\A(?:(?:okay|ok|so), )?the (?:user|author|reporter) (?:wants|is \w+ing|asked|reports|has \w+ed)\b",
    r"\bI (?:should|need to|must) (?:be|sound|stay|keep it) (?:warm|friendly|polite|welcoming|brief|short)\b",
    r"\b(?:like|want) me to (?:adjust|change|revise|make|shorten) (?:the tone|it (?:shorter|more \w+)"
    rf"|th(?:is|e) (?:draft|{_REPLY}))|[(\[](?:keep (?:it|this) (?:short|brief|friendly|warm)|word count"
    r"|no @?-?mentions|(?:do not|don't) (?:mention|promise|tag))[^)\]\n]{0,60}",
    r"[(\[](?:remember (?:not )?to (?:mention|tag|thank|greet|sound)|(?:add|write|insert) (?:an?|one) (?:\w+ )?"
    r"(?:sentence|paragraph|greeting|closing|sign-off) (?:about|on|here))[^)\]\n]{0,60}",
    r"</?(?:thinking|think|scratchpad|reasoning|tool_call|tool_use|function_calls?|final_answer)>"
    r"|<\|\w{1,30}\|>|\[/?INST\]|(?-i:\b(?:NO_REPLY|HEARTBEAT_OK)\b)|【\d+(?::\d+)?†|\boaicite\b",
    r"以下是[^。\n]{0,12}(?:草稿|回复)|回复草稿|返信(?:案|の下書き)|自分用メモ|\bborrador de (?:la )?respuesta"
    r"|\bnota para mí|\bAntwortentwurf|\bNotiz an mich|\bbrouillon de réponse",
)
_STAND_IN = re.compile(r"(?:|#|url|link|todo|tbd|\.\.\.|\w+[_-](?:here|url|link))\Z|.{0,200}(?:\{\w|<\w)", re.I)


def find(draft: ParsedDraft) -> list[DraftFault]:
    text = draft.wording
    slot = "The draft has an unfilled template slot; fill it in, or put it in backticks if it is meant literally."
    return [
        *matches(_SLOT, text, slot),
        *(DraftFault(slot, found[0]) for found in _UNDERSCORED.finditer(draft.source) if found[1] in text),
        *(DraftFault(slot, f"]({link})") for link in draft.links if _STAND_IN.match(link)),
        *(
            DraftFault("The draft has a to-do marker; do what it asks and remove it.", text[found.start() :][:40])
            for found in _MARKER.finditer(text)
            if not _is_named(text, found)
        ),
        *matches(_FILLER, text, "The draft has filler text; replace it with what you mean to say."),
        *matches(_NOTE, text, "The draft has a note to self or a remark on drafting; send only the reply itself."),
    ]


def _is_named(text: str, marker: re.Match[str]) -> bool:
    """Whether the draft talks about a marker, as in "the TODO in the parser", and does not leave one."""
    before, after = text[max(0, marker.start() - 14) : marker.start()], text[marker.end() : marker.end() + 14]
    # In the middle of a sentence, a small "todo" is Spanish or Portuguese.
    if marker[0] == "todo" and re.search(r"\w $", before):
        return True
    if after.startswith(":") and not before.endswith(('"', "'", "“")):
        return False
    return bool(_NAMED_BEFORE.search(before) or _NAMED_AFTER.match(after) or after.startswith(".md"))
