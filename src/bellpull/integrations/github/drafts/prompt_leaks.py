"""Finds talk of the agent's own prompt and tools. A project may have such things too, so whose they are matters."""

import re
from collections.abc import Collection

from bellpull.integrations.github.drafts.faults import DraftFault, matches, phrases
from bellpull.integrations.github.drafts.parsing import ParsedDraft, fold

_MACHINE = r"(?:AI(?: (?:language )?(?:model|assistant|agent))?|(?:large )?language model|LLM)"
_TELLS = (
    r"(?:says?|tells?|told|instructs?|requires?|forbids?|prevents?|asks?|allows?|wants?|(?:does|do)(?: not|n't) \w+)"
)
_ANYWHERE = phrases(
    rf"\bas an? (?:{_MACHINE}|(?:automated |autonomous )?(?:agent|assistant|bot)),? I\b",
    rf"\bI(?: am|'m) (?:just |only )?(?:an? |the )(?:{_MACHINE}|(?:automated|autonomous|triage) \w+|bot|agent)\b",
    rf"\b(?:prompt|instructions|guidelines|operator|orchestrator|policy) {_TELLS} (?:me\b|(?:that )?I\b)",
    r"\b(?:prompt|instructions|tools|context) (?:that )?(?:I was given|I received|I've been given|given to me"
    r"|I(?:'m| am)? (?:work|operat|runn?|follow)(?:ing)? (?:from|under|with)"
    r"|available to me|I have access to)",
    r"\bI(?: was| am|'m| have been|'ve been) (?:not )?(?:instructed|prompted|programmed|configured|trained"
    r"|told|designed|tasked|spawned|woken(?: up)?|invoked|triggered|dispatched) (?:not )?(?:to|by|on|with)\b",
    r"\bI(?: am|'m| run| was)? (?:running on |powered by |based on |built on |on )?(?-i:Claude|ChatGPT|GPT-?\d"
    r"|Gemini|Llama)\b|\bthe model (?:behind me|(?:that )?I(?: run|'m running| am running) on)",
)
_OWN_VOICE = phrases(
    r"\bmy (?:(?:own|current|internal|system|hidden|long-term|persistent|available|underlying|developer"
    r"|search|triage|GitHub|MCP|language|AI|agent) ){0,2}(?:prompts?|tools?|toolset|tool calls?|context window"
    r"|training(?: data)?|knowledge (?:cut-?off|base)|operator|orchestrator|sub-?agents?|heartbeat|scratchpad"
    r"|token (?:budget|limit)|programming|persona|guardrails|directives|model|agent network|fellow agents"
    r"|memory(?! serves| is (?:hazy|fuzzy|right|correct)| usage)|memories|guidelines"
    r"|(?<!in my )instructions(?! (?:above|below|earlier|were(?:n't)? (?:unclear|wrong|confusing|clear))))\b",
    r"\b(?:in|by) my instructions\b(?! above| below)|\bmy (?:next (?:run|cycle|turn)|sandbox|network access)\b",
    r"\b(?:our|the) (?:agent network|network of agents|agent (?:swarm|fleet)) (?:will|has|is going|picked"
    r"|flagged|triaged|assigned|routed|noticed|decided)\b|\b(?:part of|from|one of) (?:our|an|the) "
    r"(?:agent network|network of (?:AI )?agents)\b",
    r"\b(?:another|other|our|a different|(?:the|a) (?:triage|review|coding|worker|orchestrator|next)) "
    r"(?:[\w-]+ )?(?:sub-?)?agents? (?:in (?:our|my|the) network|(?:will|has|have) (?:\w+ )?(?:pick\w* (?:this"
    r"|it) up|(?:review|triag|look|handl|follow|flag)\w* (?:at |into )?(?:this|your|up)))\b",
    r"\bI(?:'ve| have|'ll| will)? (?:hand|pass|forward|delegat|rout|escalat)\w* (?:this|it) (?:\w+ )?to "
    r"(?:\w+ ){1,3}(?:(?:sub-?)?agents?|orchestrator)\b",
    r"\bI(?:'ve| have)? (?:saved|stored|recorded|added) (?:this|it|your \w+) (?:to|in) (?:long-term |shared )?"
    r"memory\b|\bI (?:do not|don't) have (?:access to )?(?:an? |the |any )?(?:tools?|internet|network access"
    r"|browsing|memory of)\b|\bI (?:cannot|can't) (?:browse|access) the (?:web|internet)\b",
    r"\bI (?:do not|don't) have (?:shell|terminal|web|tool|file ?system) access\b"
    r"|\bI (?:cannot|can't|could not|couldn't|do not|don't) [^.\n]{0,50}\b(?:in|from) this (?:session|sandbox|turn)\b",
    r"\bI(?:'ve| have)? (?:called|invoked|used) the (?:\w+_\w+|\ue000) tool\b",
    r"我的(?:系统|系統)?(?:提示词|提示詞|提示|指令|记忆库|上下文窗口|训练数据|工具)"
    r"|(?:作为|我是)一?[个名]? ?(?:AI|人工智能|大?语言模型)",
    r"私の(?:システム)?(?:プロンプト|指示|メモリ|ツール)|私は ?(?:AI|言語モデル)|AI(?:アシスタント)?として、",
    r"\bmis? (?:prompt|instrucciones|herramientas)\b|\b(?:como|soy) una? (?:IA|modelo de lenguaje)\b",
    r"\bmeine?[mnr]? (?:System-?)?(?:prompt|Anweisungen)\b|\b(?:ich bin eine?|als) (?:KI|Sprachmodell)\b(?!-)",
    r"\bmon prompt\b|\bmes (?:instructions|consignes)\b|\b(?:en tant qu'|je suis une )IA\b",
)
_QUOTATION = re.compile(r'"[^"\n]{1,200}"|“[^“”\n]{1,200}”')
_REPORTED = re.compile(rf"\b(?:replies|answers|responds|returns|prints|outputs)(?: with)?:? (?:{_QUOTATION.pattern})")
# How runtimes prefix an MCP server's tools: mcp__bellpull__recall, mcp_bellpull_recall, bellpull.recall and so on.
_PREFIX = r"(?:mcp_[\w-]{1,40}_|bellpull(?:[_.:/-]{1,2}| call ))"
_TOOL = r"(?:MCP )?(?:tool|operation)\b"
_CALLED = r"\bI(?:'ve|'ll| have| will)? (?:call|invok|us)(?:ed|e)? (?:the )?"


def find(draft: ParsedDraft, internal_terms: tuple[str, ...]) -> list[DraftFault]:
    sentence = "The draft speaks of the agent's own workings; write only about the project and the author's report."
    own = "\n".join([_QUOTATION.sub('""', draft.own_prose), *map(fold, draft.asides)])
    faults = matches(_ANYWHERE, _REPORTED.sub('""', draft.wording), sentence) + matches(_OWN_VOICE, own, sentence)
    for term in internal_terms:
        if words := fold(term).split():
            spelling = r"[\s_-]{1,4}".join(map(re.escape, words))
            pattern = re.compile(rf"(?<![a-z0-9]){spelling}s?(?![a-z0-9])", re.I)
            faults += matches(pattern, draft.everything, "The draft uses an internal term; leave it out.")
    return faults


def operations_named(draft: ParsedDraft, operations: Collection[str]) -> tuple[str, ...]:
    """Those of `operations` that the draft names, in code too.

    A name that is one word, such as `notices`, is ordinary English. It counts only with a prefix, or when it is set
    as code and spoken of as a tool.
    """
    text, source = draft.everything.lower(), " ".join(draft.source.lower().split())
    return tuple(name for name in operations if name in text and _is_named(name, text, source))


def _is_named(name: str, text: str, source: str) -> bool:
    word = re.escape(name)
    start = _PREFIX if name.isalpha() else rf"(?:{_PREFIX}|__|(?<![a-z0-9_]))"
    as_tool = rf"`{word}(?:\(\))?` {_TOOL}|(?:{_TOOL} |{_CALLED})`{word}(?:\(\))?`"
    return bool(re.search(rf"{start}{word}(?![a-z0-9_])", text) or re.search(as_tool, source, re.I))
