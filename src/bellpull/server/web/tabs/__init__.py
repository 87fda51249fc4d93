"""The tabs, in the order of the navigation."""

from bellpull.server.web.tabs import (
    agents,
    books,
    chat,
    decisions,
    frame,
    heartbeat,
    inbox,
    notices,
    reflections,
    replay,
    rules,
    settings,
    vitals,
)

EVERYDAY = (inbox.TAB, agents.TAB, rules.TAB, chat.TAB)
# These are under "More".
OTHERS = (notices.TAB, decisions.TAB, heartbeat.TAB, reflections.TAB, books.TAB, settings.TAB)
TABS = (*EVERYDAY, *OTHERS)
# These have no page of their own, only panels that other tabs place.
SHARED = (frame.TAB, vitals.TAB, replay.TAB)
