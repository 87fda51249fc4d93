"""Decides whether a thread still needs a response, and builds the prompt, which holds nothing of the owner's."""

from contextlib import suppress
from typing import TYPE_CHECKING

from bellpull.agent.turns.kinds import Prompt, as_data
from bellpull.core.text.display import cut
from bellpull.integrations.github.errors import GitHubRefused
from bellpull.integrations.github.models import Thread
from bellpull.integrations.github.targets import Target

if TYPE_CHECKING:
    from bellpull.integrations.github.client import GitHubClient

TITLE_CHARACTERS = 300
BODY_CHARACTERS = 8_000
COMMENTS, COMMENT_CHARACTERS = 6, 1_000
MOST_LOOKUPS = 10

_INSTRUCTIONS = """\
You help the maintainers of a software project by giving a newcomer's issue or pull request its first response.
- Call request_action with kind `github.first_response`, target `{target}`, payload {{"body": "…"}} and a one-line \
summary. Nobody reads your reply, and you can act on no other target.
- Write 80 to 4,000 characters of finished prose, in the author's language: thank them, show that you have read it, \
and ask for what is missing. Promise no fix, merge or date, and state nothing about the project that you do not know.
- Mention nobody but the author. Add no signature, image or outside link, and say nothing of your own workings.
- If it is refused with `checks_failed`, mend every fault and call again. Once it is accepted, stop.
- If it should get no response, as with spam or a security report, propose none; the maintainers are then told. Use \
notify_user or ask_user only for what they must know beyond that, and name the thread."""


def why_unneeded(client: "GitHubClient", target: Target, thread: Thread, *, first: bool) -> str | None:
    """Why no response is needed, or None.

    After the `first` turn only closing or locking counts, since the owner has answered. It may raise a `GitHubError`.
    """
    if not thread.open or thread.locked:
        return "it is locked" if thread.open else "it is closed"
    if not first:
        return None
    us = client.account_id(target)
    people = [each for each in thread.comments if not each.is_bot]
    if thread.author_id == us:
        return "our own account opened it"
    if any(each.author_id == us for each in thread.comments) or any(each.by_insider for each in people):
        return "it has been answered"
    # Private members, and everyone on a Gitea, look like outsiders. Credentials that may not ask cannot tell.
    with suppress(GitHubRefused):
        for login in list(dict.fromkeys([thread.author, *(each.author for each in people)]))[:MOST_LOOKUPS]:
            if login and client.may_write(target, login):
                return "a maintainer opened it" if login == thread.author else "it has been answered"
    return None


def build_prompt(target: Target, thread: Thread, task: str, faults: str | None) -> Prompt:
    shown = thread.comments[-COMMENTS:]
    content = {
        "type": "issue" if thread.pull_request is None else "pull request",
        "author": thread.author,
        "title": cut(thread.title, TITLE_CHARACTERS),
        "body": cut(thread.body, BODY_CHARACTERS),
        "earlier_comments_left_out": len(thread.comments) - len(shown),
        "comments": [{"author": each.author, "body": cut(each.body, COMMENT_CHARACTERS)} for each in shown],
    }
    blocks = [as_data(str(target), content), task]
    if faults:
        blocks += ["Your last draft was refused. Write a new one without its faults.", as_data("faults", faults)]
    return Prompt(_INSTRUCTIONS.format(target=target), "\n\n".join(blocks))
