"""Finds @mentions of anyone but the author. GitHub publishes no grammar for them, so anything doubtful counts."""

import html
import re

from bellpull.integrations.github.drafts.faults import DraftFault
from bellpull.integrations.github.drafts.parsing import ParsedDraft

# Only ASCII joins a word to the sign: Chinese and Japanese put no space before a mention.
_MENTION = re.compile(r"(?<![A-Za-z0-9])@([A-Za-z0-9][A-Za-z0-9_-]*(?:/[A-Za-z0-9][A-Za-z0-9_-]*)?)")


def find(draft: ParsedDraft, author: str | None) -> list[DraftFault]:
    login = (author or "").lower().removesuffix("[bot]")
    allowed = f"only @{login} may be mentioned" if login else "nobody may be mentioned"
    sentence = f"The draft mentions someone other than the author; {allowed}, and code belongs in backticks."
    # Markup can both join a name and split it, so the text is searched whole and in pieces.
    texts = [*(block.text for block in draft.blocks), *draft.runs, *draft.asides, *map(html.unescape, draft.unshown)]
    return [
        DraftFault(sentence, found[0]) for found in _MENTION.finditer("\n".join(texts)) if found[1].lower() != login
    ]
