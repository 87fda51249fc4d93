"""The tabs, in the order of the navigation."""

from bellpull.server.web.tabs import (
    books,
    chat,
    decisions,
    frame,
    heartbeat,
    inbox,
    reflections,
    replay,
    rules,
    settings,
    vitals,
)

TABS = tuple(each.TAB for each in (inbox, decisions, rules, heartbeat, reflections, books, chat, settings))
# These have no page of their own. A template places their panels by these names.
SHARED = {"frame": frame.TAB, "vitals": vitals.TAB, "replay": replay.TAB}
