"""The names of bellpull's own operations in a draft."""

import re
from collections.abc import Collection

from bellpull.integrations.github.drafts.parsing import ParsedDraft

# How runtimes prefix an MCP server's tools: mcp__bellpull__recall, mcp_bellpull_recall, bellpull.recall and so on.
_PREFIX = r"(?:mcp_[\w-]{1,40}_|bellpull(?:[_.:/-]{1,2}| call ))"
_TOOL = r"(?:MCP )?(?:tool|operation)\b"
_CALLED = r"\bI(?:'ve|'ll| have| will)? (?:call|invok|us)(?:ed|e)? (?:the )?"


def named(draft: ParsedDraft, operations: Collection[str]) -> tuple[str, ...]:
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
