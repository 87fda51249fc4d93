"""Orders what waits for a place, so that the source that had least in the last hour goes first."""

import heapq
from collections import defaultdict, deque
from collections.abc import Mapping, Sequence

from bellpull.notices.card_cap import CountedCard
from bellpull.notices.models import Notice, NoticeClass, NoticeStatus
from bellpull.notices.routing import Route, RoutingFacts, route


def route_in_turn(subjects: Sequence[Notice], facts: RoutingFacts, had: Mapping[str, int]) -> list[Route]:
    """Route notices, giving the free places to cards source by source. The places are added to `facts.cards`.

    `had` is how many cards each source had in the last hour.
    """
    routes: dict[int, Route] = {}
    waiting: defaultdict[str, deque[Notice]] = defaultdict(deque)
    for notice in sorted(subjects, key=lambda notice: notice.seq):
        if notice.notice_class is NoticeClass.DECISION and notice.seq not in facts.cards:
            waiting[notice.source].append(notice)
        else:
            routes[notice.seq] = route(notice, facts)
    turns = sorted((had.get(source, 0), cards[0].seq, source) for source, cards in waiting.items())
    while turns:
        count, _, source = heapq.heappop(turns)
        card = waiting[source].popleft()
        routes[card.seq] = chosen = route(card, facts)
        if chosen.status is NoticeStatus.QUEUED:
            facts.cards.add(CountedCard(card.seq, source, card.session, facts.now, chosen.passed_cap, card.is_card))
            count += 1
        if waiting[source]:
            heapq.heappush(turns, (count, waiting[source][0].seq, source))
    return [routes[notice.seq] for notice in subjects]
