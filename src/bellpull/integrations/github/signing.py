"""Signs a comment with a line that says who wrote and approved it, and a hidden marker that identifies it."""

import re
import unicodedata

from markdown_it import MarkdownIt

from bellpull.decisions.models import Decision

_PROBE = "<sub>signature</sub>"
_SIGNATURE = re.compile(
    r"---\s*<sub>(?:Drafted by an AI agent|Written by a maintainer)[^<>]*</sub>(?:\s*<!-- bellpull:\w+ -->)?\s*\Z"
)
# Raw HTML that, left open, folds away or swallows what follows.
_ENCLOSING = ("details", "pre", "code", "script", "style", "textarea", "template", "title", "select", "noscript")


def marker_of(decision: Decision) -> str:
    return f"<!-- bellpull:{decision.marker} -->"


def signed(decision: Decision) -> str:
    body = decision.payload["body"]
    draft = body if decision.drafted is None else decision.drafted.get("body")
    if draft is None:
        credit = "Written by a maintainer."
    elif decision.automatic:
        credit = "Drafted by an AI agent and posted automatically."
    else:
        credit = f"Drafted by an AI agent and {'approved' if draft == body else 'edited and approved'} by a maintainer."
    return f"{body}\n\n---\n<sub>{credit}</sub>\n{marker_of(decision)}"


def same_text(one: str, other: str) -> bool:
    """Whether two comments say the same, apart from bellpull's signature and their spacing."""
    return _words(one) == _words(other)


def _words(body: str) -> list[str]:
    return unicodedata.normalize("NFC", _SIGNATURE.sub("", body)).split()


def hides_signature(body: str) -> bool:
    """Whether markup that the body leaves open would hide the signature below it."""
    page = MarkdownIt("commonmark").render(f"{body}\n\n---\n{_PROBE}").lower()
    if not page.endswith(f"<hr />\n<p>{_PROBE}</p>\n") or page.rfind("<!--") > page.rfind("-->"):
        return True
    page = re.sub(r"<!--.*?-->", "", page, flags=re.DOTALL)
    return any(_left_open(tag, page) for tag in _ENCLOSING)


def _left_open(tag: str, page: str) -> bool:
    depth = 0
    for closing in re.findall(rf"<(/?){tag}[\s/>]", page):
        depth = max(0, depth - 1) if closing else depth + 1
    return depth > 0
