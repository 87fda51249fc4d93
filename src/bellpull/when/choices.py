"""Decides which of a sentence's mentions of time say when to ring. The others stay in its text."""

import re
from collections.abc import Iterator, Sequence, Set
from itertools import islice, product

from bellpull.when.mentions import Mention, Sentence

Options = list[Mention | None]
"""The plausible ways to use one mention: all of it, a part of it, or None to leave it in the text."""
_MOST_CHOICES = 16
# A number that could be an hour although nothing marks it as one.
_BARE_HOUR = re.compile(r"(?:0?[1-9]|1[0-2]|(?:[01]?\d|2[0-3])[0-5][05])")


def choices(sentence: Sentence, mentions: Sequence[Mention], hidden: Set[int]) -> Iterator[list[Mention]]:
    """Each plausible set of mentions that makes up the time."""
    if not mentions:
        yield from ([length] for length in _bare_lengths(sentence, hidden))
        return
    if relative := _relative_to_an_event(sentence, mentions):
        yield relative
        return
    mentions = [mention for mention in mentions if not mention.is_relative]
    mentions = [part for mention in mentions for part in _without_a_closing_topic(sentence, mention)]
    own = [mention for mention in mentions if not _is_topic(sentence, mention)]
    timed = any(mention.parsed.main.clocks for mention in mentions)
    options = []
    for mention in mentions:
        uses = _own_options(sentence, mention, own) if mention in own else _topic_options(sentence, mention, own)
        options.append([each for use in uses for each in (_widened(sentence, use, hidden, timed) if use else [None])])
    for chosen in islice(product(*options), _MOST_CHOICES):
        yield [mention for mention in chosen if mention]


def rivals(sentence: Sentence, mentions: Sequence[Mention], *, requested: bool) -> tuple[list[Mention], bool]:
    """For mentions that contradict each other: those that could be the time alone, and whether to ask even about one.

    `requested` says that the sentence began with words such as "remind me".
    """
    if len(mentions) == 1:
        return [part for split in islice(_splits(sentence, mentions[0]), 1) for part in split], True
    leading = [mention for mention in mentions[:1] if _leads(mention)]
    if leading and (requested or leading[0].has_hour):
        return leading, False
    likely = leading + [
        each for each in mentions if each.is_complete and (each.parsed.main.clocks or each.end - each.first > 1)
    ]
    return (likely, False) if likely else (list(mentions), True)


def _leads(mention: Mention) -> bool:
    """Whether it opens the sentence, and is more than a word that could name the text, as in "Sunday roast"."""
    return mention.first == 0 and (mention.end > 1 or bool(mention.parsed.main.offsets))


def _bare_lengths(sentence: Sentence, hidden: Set[int]) -> Iterator[Mention]:
    """The "5m" of "tea 5m", at either end of a sentence that has no other time."""
    count = len(sentence)
    sizes = range(min(count, 7), 0, -1)
    for runs in ([(0, size) for size in sizes], [(count - size, count) for size in sizes]):
        for first, end in runs:
            found = sentence.loosely(first, end) if hidden.isdisjoint(range(first, end)) else None
            if found and found.parsed.main.shift and re.search(r"\d|half|quarter hour", found.parsed.text):
                if not _is_topic(sentence, found):
                    yield found
                break


def _relative_to_an_event(sentence: Sentence, mentions: Sequence[Mention]) -> list[Mention]:
    """The mentions of "30 minutes before the 3pm meeting", or of "the meeting is at 3, tell me 10 minutes before"."""
    relative = next((mention for mention in mentions if mention.is_relative), None)
    if not relative or any(mention.parsed.repeats for mention in mentions):
        return [*mentions] if relative and sentence.ends_a_clause(relative.end) else []
    earlier = [mention for mention in mentions if mention.end <= relative.first]
    later = sentence.mentions(frozenset(), relative.end)
    if sentence.ends_a_clause(relative.end) or sentence.language.separator == "":
        earlier = sentence.mentions(set(range(relative.first, len(sentence))))
    elif any(mention.has_hour for mention in earlier):
        return []
    return [*earlier, relative, *later]


def _own_options(sentence: Sentence, mention: Mention, own: Sequence[Mention]) -> Options:
    """A mention joins the others while they lack something that it gives, and is text once they are complete."""
    parsed = mention.parsed
    earlier = [each for each in own if each.end <= mention.first]
    if not earlier:
        return _opening_options(mention, own)
    between = sentence.before(mention.first)[sentence.places[earlier[-1].end - 1][1] :]
    subclauses = re.findall(sentence.patterns.subclause, between, re.IGNORECASE)
    if _is_only_bounds(mention):
        return [mention, None] if subclauses else [mention]
    timed, dated = any(each.has_hour for each in earlier), any(each.has_day for each in earlier)
    if parsed.main.clocks and not mention.has_day and all(each.parsed.main.parts for each in earlier if each.has_hour):
        timed = any(each.parsed.main.clocks for each in earlier)  # "Friday evening" still lacks its hour.
    if timed and dated:
        return [None] if subclauses else _options_after_a_whole_time(mention, earlier)
    # In "at 5 call Bo about the party on Saturday" the day is the party's. "Tomorrow" or "daily" may be the call's.
    may_be_the_day = parsed.repeats or "day" in parsed.main.offsets
    if timed and subclauses:
        return [mention, None] if may_be_the_day else [None]
    if timed and _leads(earlier[0]) and not may_be_the_day:
        return [mention, None]
    if dated and not (mention.has_hour or parsed.repeats):
        is_a_second_day = mention.has_day and not earlier[0].parsed.repeats
        return [None] if subclauses else [mention] if is_a_second_day else [mention, None]
    is_a_statement = any(not re.fullmatch(sentence.patterns.topic, word, re.IGNORECASE) for word in subclauses)
    return [mention, None] if is_a_statement else [mention]


def _opening_options(mention: Mention, own: Sequence[Mention]) -> Options:
    """The first mention is text only if a later one is complete without it."""
    later_is_complete = any(each.is_complete for each in own if each is not mention)
    stands_alone = mention.parsed.repeats or mention.is_complete or _leads(mention)
    if not later_is_complete or stands_alone or _is_only_bounds(mention):
        return [mention]
    if mention.has_day or mention.parsed.main.clocks:
        return [None]
    return [mention, None] if mention.first else [mention]


def _options_after_a_whole_time(mention: Mention, earlier: Sequence[Mention]) -> Options:
    parsed = mention.parsed
    if parsed.repeats:
        if any(each.parsed.repeats for each in earlier):
            return [None]
        return [mention] if parsed.text.startswith(("repeat", "and ", "then")) else [mention, None]
    if parsed.main.parts and not (mention.has_day or parsed.main.clocks):
        return [mention, None]
    # Two whole times contradict each other, which `rivals` settles.
    return [mention] if mention.is_complete and not _leads(earlier[0]) else [None]


def _is_only_bounds(mention: Mention) -> bool:
    return mention.has_bounds and not (mention.has_day or mention.has_hour)


def _is_topic(sentence: Sentence, mention: Mention) -> bool:
    """Whether the text seems to be about this time, as in "buy tickets for Friday"."""
    if re.match(sentence.patterns.topic_follows, sentence.after(mention.end)):
        return True
    if mention.first == 0 or (mention.has_bounds and not mention.parsed.rings_at_start):
        return False
    ending = re.compile(rf"\S\s+(?:{sentence.patterns.topic})$|^(?:{sentence.patterns.topic})$", re.IGNORECASE)
    before = sentence.before(mention.first)[-40:]
    opening = re.split("['’]", sentence.plain[slice(*sentence.places[mention.first])])[0]
    return bool(ending.search(before) or ending.search(f"{before} {opening}"))


def _without_a_closing_topic(sentence: Sentence, mention: Mention) -> Sequence[Mention]:
    """Cuts "tonight at 8 for tomorrow" in two."""
    for middle in range(mention.first + 1, mention.end) if mention.is_complete else ():
        head, tail = sentence.mention(mention.first, middle), sentence.loosely(middle, mention.end)
        if head and tail and head.is_complete and tail.has_day and _is_topic(sentence, tail):
            more = head.parsed.repeats or tail.parsed.repeats or tail.has_bounds or tail.has_hour
            return [mention] if more else [head, tail]
    return [mention]


def _topic_options(sentence: Sentence, mention: Mention, own: Sequence[Mention]) -> Options:
    """The topic may run into the time, as in "buy tickets for Friday tomorrow at 9"."""
    splits = list(_splits(sentence, mention))
    head = splits[0][0] if splits else mention
    if head.parsed.repeats and len(head.parsed.main.weekdays) != 2 and not any(each.is_complete for each in own):
        return [mention]
    if any(each.has_hour for each in own):
        return [None]
    for _, tail in splits:
        if tail.is_complete and (
            tail.parsed.repeats or not (tail.parsed.main.clocks[1:] or tail.parsed.text.split().count("at") > 1)
        ):
            return [tail]
    tails: Options = [*[tail for _, tail in splits if tail.has_hour or (tail.has_day and not own)][:1]]
    if own:
        return [*tails, None]
    if tails and (head.parsed.main.feast or not (head.has_day or head.has_hour)):
        return tails
    return tails if mention.parsed.main.feast else [mention, *tails]


def _splits(sentence: Sentence, mention: Mention) -> Iterator[tuple[Mention, Mention]]:
    for middle in range(mention.first + 1, mention.end):
        head, tail = sentence.mention(mention.first, middle), sentence.mention(middle, mention.end)
        if head and tail and not head.is_relative and (tail.has_day or tail.parsed.main.clocks or tail.parsed.repeats):
            yield head, tail


def _widened(sentence: Sentence, mention: Mention, hidden: Set[int], timed: bool) -> Options:
    """With the word beside it, if that may be an hour or a zone that nothing marks as one, as in "gym Friday 7"."""
    first, end = mention.first, mention.end
    for stop in (end + 2, end + 1):
        free = stop <= len(sentence) and hidden.isdisjoint(range(end, stop))
        if not free or not (wider := sentence.loosely(first, stop)):
            continue
        added, main = sentence.words(end, stop), wider.parsed.main
        connected = re.match(sentence.patterns.connective, sentence.after(stop), re.IGNORECASE)
        closes = sentence.ends_a_clause(stop) or connected
        if wider.parsed.zone != mention.parsed.zone:
            if closes and wider.parsed.text.split()[end - stop] != "in":
                return [wider, mention]
        elif closes and wider.parsed.main != mention.parsed.main and not (main.months and added[0].isalpha()):
            if not timed or wider.parsed.repeats or (main.parts and not mention.parsed.main.parts and len(added) < 5):
                return [wider]
        elif not timed and main.clocks and added.isdigit() and int(added) > (4 if main.parts else 0):
            return [wider] if added[0] == "0" else [wider, mention]
    if first and not timed and first - 1 not in hidden and _BARE_HOUR.fullmatch(sentence.words(first - 1, first)):
        wider = sentence.loosely(first - 1, end)
        return [wider, mention] if wider and wider.parsed.main.clocks else [mention]
    return [mention]
