"""The words in which changes are asked for and claimed, in English, Chinese, German, Spanish and French.

Every pattern is for lower-case text. A `receipt` pattern is for an effect's operation followed by its sentence.
"""

import re
from typing import NamedTuple


def _any(*patterns: str) -> re.Pattern[str]:
    return re.compile("|".join(patterns))


class Wording(NamedTuple):
    """Words in a claim, and what a receipt must hold for them to be true."""

    said: re.Pattern[str]
    receipt: re.Pattern[str]


def _wording(said: str, receipt: str) -> Wording:
    return Wording(re.compile(said), re.compile(receipt))


_OBJECT = r"(?:[\w:']+ ){0,4}?"
_ENDED = r"cancell?ed|deleted|removed|dropped|cleared|withdrawn|withdrew|forgot(?:ten)?|gone(?! ahead)"
_HELD = rf"stopped|disabled|paused|muted|silenced|snoozed|(?:turned|switched|shut) {_OBJECT}off"
_STARTED = rf"(?:re-?)?enabled|resumed|(?:re)?started|unmuted|(?:re)?activated|(?:turned|switched) {_OBJECT}on"
_CHANGED = r"set|(?:re)?scheduled|created|added|saved|stored|noted|moved|pushed|postponed|shifted|changed|updated"
_SENT = r"sent|forwarded|posted|asked|told|notified|passed (?:\w+ ){1,2}on|let (?:\w+ ){1,3}know"
_DECIDED = r"approved|rejected|declined"
_MARKED = r"marked|ticked|acknowledged|dismissed"
_VERB = rf"(?:{_ENDED}|{_HELD}|{_STARTED}|{_CHANGED}|{_SENT}|{_DECIDED}|{_MARKED}|remembered)\b"
_GERMAN = (
    r"(?:\w*ge(?:stellt|schaltet|löscht|speichert|merkt|sendet|schickt|ändert|stoppt|setzt|richtet|plant|nehmigt)"
    r"|verschoben|(?:de)?aktiviert|pausiert|erstellt|entfernt|notiert)\b"
)
_SPANISH = (
    r"(?:(?:cancel|elimin|borr|(?:des)?activ|apag|silenci|paus|program|cre|guard|anot|cambi|envi|aprob|configur)ad"
    r"|(?:mov|deten|añad)id|(?:pos)?puest)[oa]s?\b"
)
_FRENCH = (
    r"(?:(?:annul|supprim|(?:dés)?activ|arrêt|coup|programm|cré|ajout|enregistr|not|déplac|décal|report|modifi|envoy"
    r"|approuv|régl)ée?s?|mise?|suspendue?|retenu)\b"
)
_CHINESE = "(?:关|开启|打开|暂停|取消|停|静音|删|改|推迟|设|创建|添加|安排|记住|记下|保存|发送|批准|恢复|标记)"

_WHEN = r"(?:at (?:\d|noon|midnight|half)|in \d|on \w+day|tomorrow|tonight|when|every|this (?:evening|afternoon))"
_I_WILL = r"\b(?:i|we)(?:'ll| will| shall|'m going to| am going to|'m gonna) (?:\w+ ){0,4}?"
_ADVERBS = r"(?:just |now |also |already |gone ahead and |went ahead and |successfully |all |both )*"
_OPENING = r"^\W*(?:(?:ok|okay|sure|got it|right|all right|alright|done|yes|great)\W+)?"
_I_HAVE = rf"(?:\b(?:i|we)(?:'ve| have)? |{_OPENING}){_ADVERBS}"
_THING = r"(?:reminders?|alarms?|alert\b|timers?)"
_MADE = r"(?:set|scheduled|created|added|saved|made|stored|booked|put|moved|rescheduled|snoozed|updated)"

# An agent that has looked a reminder up says the same of one that was already there.
IS_SET = _any(
    rf"\b{_THING}\b.{{0,60}}?(?:\bis|\bare|'s|has been|have been) (?:now |all )?(?:{_MADE}|in place)\b",
    rf"\byou(?:'ll| will) (?:be reminded|(?:get|receive) (?:\w+ ){{0,2}}(?:{_THING}|nudge|ping))",
)
PROMISE = _any(
    IS_SET.pattern,
    rf"(?:{_I_WILL}|(?:^\W*|\band |\bbellpull |, )will )"
    r"(?:remind|ping|nudge|alert|wake|buzz|notify|check (?:in|back) with) you",
    rf"{_I_WILL}(?:send|give|set|schedule) (?:\w+ ){{0,3}}(?:{_THING}|nudge|ping|heads-up)",
    rf"{_I_WILL}(?:tell you|let you know|(?:message|text) you|send you an? \w+) {_WHEN}",
    rf"{_I_HAVE}scheduled (?:that|it|this|one)(?: up)? (?:for (?:\d|\w+day|to\w+|next|noon)|{_WHEN})",
    rf"^\W*(?:\w+, )?(?:i'm )?(?:setting|scheduling|adding|creating) (?:\S+ ){{1,3}}{_THING}(?! is| takes)",
    rf"(?:\bexpect|(?:'s|\bis|all) set:) (?:\w+ ){{1,2}}(?:{_THING}|nudge|ping|heads-up)",
    r"\b(?:make sure|see to it) (?:that )?you(?:'re| are| get) reminded",
    rf"{_I_HAVE}{_MADE} (?:\S+ ){{0,4}}{_THING}",
    rf"^\W*(?:\w+ )?{_THING} {_MADE}\b",
    r"\b(?:consider (?:yourself reminded|it scheduled)|reminding you (?:at|in|on|tomorrow|every))",
    r"(?:会|将|到时|届时|准时|我(?:明|今晚|后天|下|每|周)).{0,20}?(?:提醒|叫|通知)[你您]",
    r"已.{0,6}?(?:设|创建|添加|安排|定).{0,20}?(?:提醒|闹钟)|(?:提醒|闹钟).{0,4}?(?:已.{0,2}(?:设|创建|添加)|[设定]置?好)",
    r"[设定]置?(?:好|了).{0,20}?(?:提醒|闹钟)",
    r"\bich (?:erinnere|wecke) (?:dich|sie)|\bich werde (?:dich|sie) .{0,60}(?:erinnern|wecken)",
    r"\b(?:te|le) (?:lo )?(?:recordaré|recuerdo|avisaré|aviso|despertaré)",
    r"\bje (?:te|vous) (?:le )?(?:rappelle|préviendrai|préviens|réveille)",
)
# After one of these, `CONTENT` is what a reminder or a memory says, such as "to call both parents". It claims nothing.
BEFORE_CONTENT = _any(PROMISE.pattern, r"\b(?:remember(?:ed)?|saved|noted)\b|记住")
CONTENT = re.compile(
    r"(?:(?: (?:to|about|that|so)|:) (?!\d|noon|midnight|\w+day|tomorrow|i\b)|(?<=[你您住])).+?(?=, and | i\b|，|$)"
)
NAMES_A_TIME = re.compile(rf"\b{_WHEN}|\bfor \d")
# The agent says that it made a change, or that one has just been made.
CLAIM = _any(
    PROMISE.pattern,
    rf"\b(?:i|we)(?:'ve| have)? {_ADVERBS}{_VERB}",
    rf"{_OPENING}{_ADVERBS}(?!set |gone |noted){_VERB}",
    rf"(?:\bis|\bare|'s|'re) now (?:off|on|active|quiet|at \d|{_VERB})",
    rf"{_OPENING}(?:(?:it|that)(?:'s| is) |all )?(?:done|all set|will do|sorted|taken care of)\s*(?:[^\w\s]|$)",
    r"\bconsider it (?:done|handled)",
    rf"{_I_WILL}(?:remember|keep (?:that|it|this) in mind)",
    rf"已.{{0,6}}?{_CHINESE}|{_CHINESE}[掉好]?了|搞定",
    rf"\bich habe? .{{0,80}}?{_GERMAN}|\b(?:ist|sind) (?:jetzt|nun) .{{0,40}}?{_GERMAN}|^\W*erledigt\b",
    rf"\bhe {_SPANISH}|^\W*(?:listo|hecho)\b",
    rf"\bj(?:'|e l'|e les )ai (?:bien )?{_FRENCH}|\bc'est (?:fait|noté)",
)
# These claim a change only in answer to a request for one. Otherwise they report how things stand.
STATE = _any(
    rf"(?:\bis|\bare|'s|'re|\bbeen) {_ADVERBS}(?:back )?(?:off\b|on(?: again|\W*$)|{_VERB})",
    rf"^\W*(?:[\w:']+ ){{1,4}}(?<!still ){_VERB}(?:\W*$| (?:for|until|to)\b)",
    rf"{_OPENING}noted\b",
    r"\bnow (?:runs?|starts?|ends?|rings?|comes?|go(?:es)?)\b|\bfrom now on\b|\b(?:will|'ll) no longer\b",
    rf"{_I_WILL}(?:stop|mute|cancel|move|pause|snooze|hold|turn)\b",
    rf"\b(?:ist|sind|wurden?) .{{0,40}}?{_GERMAN}|{_SPANISH}|\b(?:est|sont|été) (?:\w+ )?{_FRENCH}",
)
SENT = re.compile(rf"\b(?:{_SENT})\b(?! to (?:the|your) digest)|发送|\b(?:ge(?:sendet|schickt)|enviado|envoyé)")
DECIDED = re.compile(rf"\b(?:{_DECIDED})\b|批准", re.IGNORECASE)
# A line made to look like a receipt.
TICK = _any(r"(?m:^)\W{0,4}[✅✓✔🗸🗹]")
# Before a claim's last word, these make it a denial or an offer.
DENIAL = _any(
    r"\b(?:no|not|never|nothing|none|cannot|unable|failed)\b(?! problem| worries| longer| more| to | forget)",
    r"n't\b(?! worry| forget)|\b(?:shall|should|can|could) i\b|\bi (?:can|could)\b|\b(?:if|whether)\b",
    r"^\W*(?:just |please )?(?:tell|give) me\b|(?<!have )(?<!'ve )\balready\b",
    r"[没未](?!问题)|无法|不能|不会|如果|\b(?:nicht|kein\w*|nichts|bereits|schon|ya estaba|pas|aucun\w*|déjà)\b",
)
# Anywhere in a clause, these make it an offer or a mention of something earlier.
HEDGE = _any(
    r"\b(?:earlier(?! to| by)|yesterday|previously|last (?:night|week))\b",
    r"\bif you(?:'d)? (?:like|want|tell|give|say)|\b(?:once|after|when) you (?:tell|give|confirm)",
)

ACTIONS = [
    Wording(PROMISE, _any(r"^(?:schedule_|snooze_reminder|reschedule|add_check|set_rule)|brief(?:: on| is [as])")),
    _wording(rf"\b(?:{_ENDED})\b|取消|删", r"cancel|\boff\b|^(?:forget|remove_|withdraw_|rest_days|acknowledge)"),
    _wording(
        rf"\b(?:{_HELD})\b|(?:is|are|'s) (?:now )?off\b|关|停|静音",
        r"cancel|\boff\b|paused|snoozed|^(?:set_rule|season|remove_|rest_days|acknowledge)",
    ),
    _wording(
        rf"\b(?:{_STARTED})\b|(?:is|are|'s) (?:now|back) on\b|开启|打开|恢复",
        r"active|\bon\b|snooze|quiet hours: \d|cancelled|^(?:set_rule|season|schedule_|reschedule|check_in)",
    ),
    _wording(r"\b(?:moved|rescheduled|pushed|postponed|shifted)\b|推迟", r"\d:\d\d|^set_rule|^rest_days"),
    _wording(r"\bremember(?:ed)?\b(?! to)|\bmemory\b|记住", r"^(?:remember|forget)"),
    Wording(SENT, _any("^(?:notify_user|voice_note|ask_user|request_)")),
    _wording(rf"\b(?:{_MARKED})\b|标记", r"^(?:acknowledge|rest_days|remove_)"),
    # No agent can decide a card.
    Wording(DECIDED, _any("^decide")),
]
SUBJECTS = [
    _wording(r"morning (?:and (?:the )?evening )?brief|早报|morgenbericht|du matin", r"morning.brief"),
    _wording(r"evening (?:and (?:the )?morning )?brief|晚报|abendbericht|du soir", r"evening.brief"),
    _wording(r"heartbeat|心跳", r"heartbeat|checklist"),
    _wording(r"quiet hours", r"quiet hours"),
    _wording(r"time ?zone|时区", r"timezone|\(\w+/\w+\)"),
    _wording(r"\breminder\b|\bremind (?:you|me)\b|提醒[你您我]", r"\b[rj]\d+\b|^acknowledge|nudge"),
    # Marking something as done bears out no new one.
    _wording(r"\b(?:set|add|creat|schedul|made)\w*(?: up)? (?:an?|another) (?:\w+ )?reminder\b", r"\b[rj]\d+\b|nudge"),
]
# What only bellpull would be asked to do, unlike the work of an agent with a shell.
SURELY_OWN = _any(
    PROMISE.pattern,
    r"remind|\b(?:(?:morning|evening) brief|the heartbeat|quiet (?:hours|for)|snooz|mut(?:ed?|ing)\b|rest days?\b)",
    r"\b(?:ping me|wake me|notices|season|your (?:digest|time ?zone)|[rjdnm]\d+)\b|提醒|闹钟|[早晚]报|静音|叫我|免打扰",
    r"erinner|\b(?:ruhe|stumm|weck|silenci[ao]|recordatorio|recuérd|avís|rappel|réveill|sourdine)",
)
# These are bellpull's too, unless the agent has a shell and so may be working on a program that has them.
OWN_THINGS = _any(
    SURELY_OWN.pattern,
    r"\b(?:alarm|brief|heartbeat|quiet|silenc|notif|notice|digest|nudge|checklist|time ?zone|benachricht)|通知",
)
# The owner wants a text written or changed, so "I removed a line" is about that text.
ABOUT_A_TEXT = _any(
    r"\b(?:shorter|longer|shorten|rewrite|rephrase|reword|proofread|grammar|spelling|typos?|wording|polite|formal"
    r"|paragraph|sentence|draft|e-?mail|letter|essay|poem|story|recipe|code|function)\b|故事|翻译|改写|润色"
)
# An owner's message with one of these names a change, or agrees to one.
CHANGE = _any(
    OWN_THINGS.pattern,
    r"\b(?:stop|cancel|delete|remove|drop|kill|clear|skip|pause|resume|hold|shush|enable|disable|turn|switch|start|end"
    r"|set|schedule|add|create|make|move|push|shift|postpone|delay|change|update|edit|rename|bring|put|undo|mark|done"
    r"|remember|forget|note|save|keep|approve|reject|send|forward|tell (?!me)|let me know|instead|same|too|off"
    r"|no more|any ?more)\b",
    r"^\W*(?:yes|yeah|yep|ok|okay|sure|go ahead|do it|ja|sí|oui)\b(?!\W+thank)",
    rf"{_CHINESE}|把|别|不要|好的",
    r"\b(?:schalt|lösch|verschieb|stopp|merk|änder|stell|vergiss|cancel|borr|elimin|muev|cambi|apag"
    r"|activ|desactiv|pon|olvid|recuerd|annul|supprim|arrêt|décal|déplac|désactiv|coup|mets|retiens|oublie)",
)
# One with any of these may ask for a change.
REQUEST = _any(
    CHANGE.pattern,
    r"(?<!see you )(?<!thanks )\b(?:again|only|don't|do not|every|daily|until|later|minutes?|hours?|tomorrow|tonight"
    r"|please|bitte|por favor|plaît)\b|\b(?:at|to|in) \d",
)
# A message that begins with one of these orders a change in bellpull.
ORDER = _any(
    r"^(?:(?:please|can you|could you) )*(?:(?:remind|wake|ping) me (?!wh|how|of wh)|mute|snooze|silence|quiet for"
    r"|remember that|move my \d|(?:stop|cancel|pause|resume|move|set|make|add|end|start|turn|disable|enable) "
    rf".{{0,40}}?(?:{OWN_THINGS.pattern}|\bjob\b))",
    r"^请?(?:把|.{0,12}提醒我)",
)
# A reply with one of these asks something back, or may be saying why nothing was done.
DECLINE = _any(
    DENIAL.pattern,
    r"[?？吗]|\b(?:sorry|afraid|unfortunately|only|which|need|tell me|let me know|please|already|yourself|you to)\b",
    r"抱歉|请|已经是|本来",
)
# A message that asks only to be told something.
QUESTION = _any(
    r"^\W*(?:(?:and|so|hey|hi|ok|please)\W+)?(?:(?:can|could|would) you (?:please )?)?"
    r"(?:what(?! about)|which|who|why(?! not| don't)|where|how(?! about)|when(?= (?:is|are|was|do|did|does|will))"
    r"|(?:is|are|any)(?! it possible| there a way| you able| chance| way)|do (?:i|we|you(?! mind))"
    r"|was|were|did|does|has|have (?:i|you)|will (?!you)|am i|anything"
    r"|show|list|tell me (?!when|if|at|in|every|tomorrow)|explain|summari[sz]e|translate"
    r"|write(?! .{0,20}down)|draft|thanks? (?:you )?for)\b",
    r"^\W*(?:was|wann|wie|welche|warum|wer|wo|ist|sind|hast|habe|gibt|qué|cuál|cuándo|cómo|por qué|hay|tengo|está"
    r"|quel|qu'|quand|comment|pourquoi|combien|ai-je|as-tu|y a)\w*\b.*\?",
    r"什么|哪|怎么|几点|多少|是否|有没有|了吗",
)
# Common words of the five languages, less those that neighbouring languages share.
KNOWN_LANGUAGE = _any(
    r"\b(?:the|you|your|and|it|that|this|for|with|are|at|from|have|has|will|not|what|there|until|all|hi|hello|thanks"
    r"|yes|i'\w+|nothing|off|now|my|can|right|sorry|which|about|one|be|they|good|after|who|just|tell"
    r"|if|out|up|any|some|today|tomorrow|when|how|would|were|been|here|than|then|only|its|their"
    r"|two|three|hey|thank|welcome|sure|great|please|morning|night)\b",
    r"\b(?:ich|und|ist|nicht|das|dich|dir|dein\w*|eine\w*|uhr|für|mit|nein|danke)\b",
    r"[¿¡]|\b(?:el|los|las|y|hay|tienes|gracias|hola|hoy|mañana|puedo|qué)\b",
    r"\b(?:est|les|et|vous|pas|pour|avec|une|votre|merci|bonjour|j'ai|oui|aujourd'hui|demain)\b",
    r"^(?![\s\S]*[\u3040-\u30ff])[\s\S]*[的了是你我吗这有天]",
)
