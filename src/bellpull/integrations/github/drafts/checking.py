"""Runs every check on a draft, in order."""

from collections.abc import Collection
from dataclasses import dataclass

from bellpull.core.config.github import GitHubConfig
from bellpull.integrations.github.drafts import (
    endings,
    hidden_content,
    labels,
    leftovers,
    links,
    mentions,
    prompt_leaks,
    secrets,
)
from bellpull.integrations.github.drafts.faults import DraftFault, as_sentences
from bellpull.integrations.github.drafts.parsing import ParsedDraft, parse_draft

SHORTEST = 80
LONGEST = 4_000
FEWEST_LETTERS = 20


@dataclass(frozen=True)
class DraftResult:
    """`body` is exactly what would be posted. Any fault refuses the draft; any remark means that it needs approval."""

    body: str
    faults: tuple[str, ...]
    outside_links: tuple[str, ...]
    operations: tuple[str, ...]
    may_hold_secret: bool

    @property
    def remarks(self) -> list[str]:
        """Why the owner must approve it first."""
        remarks = ["It links outside the configured repositories and allowed hosts."] if self.outside_links else []
        remarks += ["It names one of bellpull's own tools."] * bool(self.operations)
        return remarks + ["It may hold a password or key."] * self.may_hold_secret


def check_draft(
    body: str, *, author: str | None, config: GitHubConfig, operations: Collection[str] = ()
) -> DraftResult:
    """Find every fault of a draft at once. `author` is the one login that it may mention."""
    body = labels.strip_label(body)
    # The other checks read the draft without its secrets, so that they cannot quote a part of one.
    cleaned, leaks = secrets.redact(body, config)
    draft = parse_draft(cleaned, sure_length=LONGEST)
    _, disguised = secrets.redact(draft.everything, config)
    faults = [
        *_size(body, draft),
        *labels.claims(draft),
        *leftovers.find(draft),
        *endings.find(draft),
        *mentions.find(draft, author),
        *prompt_leaks.find(draft, config.internal_terms),
        *(DraftFault(f"The draft holds {kind}; remove it, even from code.") for kind in leaks + disguised),
        *hidden_content.find(draft),
    ]
    outside = links.outside(draft, config)
    if disguised:
        # Markup splits this secret, so any quotation might hold a piece that no pattern knows.
        faults = [DraftFault(fault.sentence) for fault in faults]
        outside = tuple(dict.fromkeys(secrets.redact(link, config)[0] for link in outside))
    named = prompt_leaks.operations_named(draft, operations)
    return DraftResult(body, as_sentences(faults), outside, named, secrets.may_hold_one(body))


def _size(body: str, draft: ParsedDraft) -> list[DraftFault]:
    faults = []
    length = len(body.strip())
    if length < SHORTEST:
        faults.append(DraftFault(f"The draft has {length} characters without its label; write at least {SHORTEST}."))
    elif sum(map(str.isalpha, draft.own_prose)) < FEWEST_LETTERS or len(set(draft.own_prose)) < 8:
        faults.append(DraftFault("The draft has next to no prose; add a sentence outside code, links and quotations."))
    if len(body) > LONGEST:
        faults.append(DraftFault(f"The draft has {len(body):,} characters; shorten it to {LONGEST:,}."))
    if draft.too_complex:
        faults.append(
            DraftFault("The draft's markup is too dense or too deeply nested to check; write it more plainly.")
        )
    return faults
