import random
from datetime import UTC, date, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
import recurring_ical_events

from bellpull.core.download import SourceFault
from bellpull.integrations.calendar.ics.entries import read_entries
from bellpull.integrations.calendar.ics.lines import extract
from bellpull.integrations.calendar.ics.series import Window, occurrences
from tests.support.calendars import calendar, event

NEW_YORK = ZoneInfo("America/New_York")
GOOD = event("Good", "DTSTART:20270113T150000Z")
AT_NINE = "DTSTART;TZID=America/New_York:20270111T090000"


def read(data, first="2027-01-11", days=7):
    window = Window(date.fromisoformat(first), date.fromisoformat(first) + timedelta(days=days), NEW_YORK)
    data = data if isinstance(data, bytes) else data.encode()
    found, unreadable = occurrences(read_entries(extract(data).lines()), window)
    return sorted(found, key=lambda each: window.instant(each.start)), unreadable


def shown(moment):
    return f"{moment.astimezone(NEW_YORK):%d %H:%M}" if isinstance(moment, datetime) else f"{moment:%d}"


def week(*parts, **window):
    found, unreadable = read(calendar(*parts), **window)
    assert not unreadable
    return [f"{shown(each.start)} {each.summary}" for each in found]


def test_an_exrule_leaves_out_its_occurrences_until_its_end():
    gym = event("Gym", AT_NINE, "RRULE:FREQ=DAILY;COUNT=5", "EXRULE:FREQ=WEEKLY;BYDAY=TU,TH;UNTIL=20270113T000000Z")
    assert week(gym) == ["11 09:00 Gym", "13 09:00 Gym", "14 09:00 Gym", "15 09:00 Gym"]


def custom_zone(offset, *lines):
    standard = ["BEGIN:STANDARD", "DTSTART:16010101T000000", f"TZOFFSETFROM:{offset}", f"TZOFFSETTO:{offset}", *lines]
    return "\r\n".join(["BEGIN:VTIMEZONE", "TZID:Customized Time Zone", *standard, "END:STANDARD", "END:VTIMEZONE"])


@pytest.mark.parametrize(
    ("start", "head", "local"),
    [
        (";TZID=Pacific Standard Time:20270113T090000", "", "13 12:00"),
        (';TZID="W. Europe Standard Time":20270113T090000', "", "13 03:00"),
        (";TZID=/mozilla.org/20050126_1/Europe/Berlin:20270113T090000", "", "13 03:00"),
        (";TZID=GMT+0100:20270113T090000", "", "13 03:00"),
        (';TZID="UTC-03:30":20270113T090000', "", "13 07:30"),
        (";TZID=europe/berlin:20270113T090000", "", "13 03:00"),
        (";TZID=Customized Time Zone:20270113T090000", custom_zone("+0300"), "13 01:00"),
        (";TZID=Customized Time Zone:20270113T090000", custom_zone("-0800"), "13 12:00"),
        (":20270113T090000", "", "13 09:00"),
        (":20270113T090000", "X-WR-TIMEZONE:Europe/Berlin", "13 03:00"),
        (":20270113T090000Z", "X-WR-TIMEZONE:Europe/Berlin", "13 04:00"),
        (";TZID=Tokyo Standard Time:20270113T000000", "X-WR-TIMEZONE:Nowhere", "12 10:00"),
    ],
    ids=range(12),
)
def test_a_time_is_read_in_its_zone_and_a_floating_one_in_the_owners(start, head, local):
    assert week(event("A", f"DTSTART{start}"), head) == [f"{local} A"]


def test_a_series_keeps_its_own_wall_clock_across_a_clock_change():
    rule = "RRULE:FREQ=DAILY;COUNT=2"
    zoned = event("Zoned", "DTSTART;TZID=America/New_York:20270313T090000", rule)
    utc = event("UTC", "DTSTART:20270313T150000Z", rule)
    assert week(zoned, utc, first="2027-03-13") == ["13 09:00 Zoned", "13 10:00 UTC", "14 09:00 Zoned", "14 11:00 UTC"]
    assert week("X-WR-TIMEZONE:America/New_York", utc, first="2027-03-13") == ["13 10:00 UTC", "14 10:00 UTC"]


@pytest.mark.parametrize(
    ("lines", "days"),
    [
        (["RRULE:FREQ=WEEKLY;BYDAY=MO, TU, FR;"], [11, 12, 15]),
        (["RRULE:FREQ=DAILY;UNTIL=20270113"], [11, 12, 13]),
        (["RRULE:FREQ=DAILY;UNTIL=20270113T135959Z;COUNT=5"], [11, 12]),
        (["RRULE:FREQ=DAILY;INTERVAL=3;COUNT=-1;UNTIL=99991231T235959Z"], [11, 14, 17]),
        (["RRULE:FREQ=DAILY;COUNT=4", "EXDATE:20270111T140000Z", "EXDATE;VALUE=DATE:20270112,20270114"], [13]),
        (["RRULE:", "RDATE;VALUE=PERIOD:20270115T140000Z/PT1H"], [11, 15]),
        (["RRULE:FREQ=DAILY;BYMONTH=2;BYMONTHDAY=30"], [11]),
        (["RRULE:FREQ=DAILY", "STATUS:Cancelled"], []),
        (["BEGIN:VALARM", "SUMMARY:Alarm", "DTSTART:20270115T140000Z", "END:VALARM"], [11]),
    ],
    ids=range(9),
)
def test_a_series_is_expanded_as_programs_really_write_it(lines, days):
    assert week(event("A", *lines, AT_NINE)) == [f"{day} 09:00 A" for day in days]


def test_single_occurrences_are_moved_renamed_and_cancelled():
    assert week(
        event("A", AT_NINE, "RRULE:FREQ=DAILY;BYDAY=MO,TU,WE,TH"),
        event("Out", "RECURRENCE-ID:20270111T140000Z", "DTSTART:20270301T140000Z", uid="A"),
        event("Off", "RECURRENCE-ID:20270112T140000Z", "STATUS:CANCELLED", uid="A"),
        event("New", "RECURRENCE-ID:20270113T140000Z", "DTSTART:20270113T160000Z", "SEQUENCE:2", uid="A"),
        event("Old", "RECURRENCE-ID:20270113T140000Z", "DTSTART:20270113T150000Z", "SEQUENCE:1", uid="A"),
        event("In", "RECURRENCE-ID:20270301T140000Z", "DTSTART:20270116T140000Z", uid="A"),
        event("Invited once", "RECURRENCE-ID:20270117T140000Z", "DTSTART:20270117T140000Z"),
    ) == ["13 11:00 New", "14 09:00 A", "16 09:00 In", "17 09:00 Invited once"]


def test_a_change_may_cover_the_rest_of_a_series():
    assert week(
        event("A", AT_NINE, "RRULE:FREQ=DAILY;COUNT=3"),
        event("B", "RECURRENCE-ID;RANGE=THISANDFUTURE:20270112T140000Z", "DTSTART:20270113T150000Z", uid="A"),
    ) == ["11 09:00 A", "13 10:00 B", "14 10:00 B"]


def test_a_change_left_behind_by_a_shortened_series_is_left_out():
    old = event("A", "RECURRENCE-ID:20270114T140000Z", "DTSTART:20270114T150000Z", "RRULE:FREQ=DAILY", "SEQUENCE:1")
    assert week(old, event("A", AT_NINE, "RRULE:FREQ=DAILY;COUNT=1", "SEQUENCE:2")) == ["11 09:00 A"]


@pytest.mark.parametrize(
    ("end", "shown_as"),
    [("", "14"), ("DTEND;VALUE=DATE:20270113", "14"), ("DTEND:20270114T235959", "15"), ("DURATION:P2D", "15")],
)
def test_an_all_day_event_ends_on_the_day_after_its_last(end, shown_as):
    found, _ = read(calendar(event("A", "DTSTART;VALUE=DATE:20270113", end)))
    assert [shown(each.end) for each in found] == [shown_as]


def test_events_that_merely_share_an_id_are_all_kept():
    assert week(GOOD, event("Other", AT_NINE, uid="Good")) == ["11 09:00 Other", "13 10:00 Good"]


def test_exchange_all_day_events_are_dates():
    midnights = "DTSTART;TZID=Tokyo Standard Time:20270113T000000", "DTEND;TZID=Tokyo Standard Time:20270114T000000"
    assert week(event("A", *midnights, "X-MICROSOFT-CDO-ALLDAYEVENT:TRUE")) == ["13 A"]
    daily = event("B", "DTSTART;VALUE=DATE:20270113", "RRULE:FREQ=DAILY;UNTIL=20270114T230000Z")
    assert week("X-WR-TIMEZONE:Europe/Berlin", daily) == ["13 B", "14 B", "15 B"]


def test_what_touches_the_days_is_listed_and_what_only_borders_them_is_not():
    assert week(
        event("Trip", "DTSTART;VALUE=DATE:20261201", "DTEND;VALUE=DATE:20270112"),
        event("Before", "DTSTART;VALUE=DATE:20270110"),
        event("To midnight", "DTSTART:20270110T230000", "DURATION:PT1H"),
        event("Night", "DTSTART:20270103T230000", "DURATION:PT2H", "RRULE:FREQ=WEEKLY;COUNT=2"),
        event("After", "DTSTART:20270118T000000"),
    ) == ["01 Trip", "10 23:00 Night"]


@pytest.mark.parametrize(
    "bad",
    [
        event("No start"),
        event("No such day", "DTSTART:20270231T090000Z"),
        event("Bad end", AT_NINE, "DTEND:soon"),
        event("Two starts", AT_NINE, "DTSTART:20270112T090000Z"),
        event("Unknown zone", "DTSTART;TZID=Mars/Olympus:20270113T090000"),
        event("Endless", AT_NINE, "DURATION:P9999999D"),
        event("No end line", AT_NINE).removesuffix("END:VEVENT"),
        event("No begin line", AT_NINE).removeprefix("BEGIN:VEVENT"),
        event("Restless zone", "DTSTART;TZID=Customized Time Zone:20270113T090000")
        + "\r\n"
        + custom_zone("+0100", "RRULE:FREQ=SECONDLY"),
        *(
            event("Rule", AT_NINE, f"RRULE:{rule}")
            for rule in (
                "nonsense",
                "FREQ=WEEKLY;BYDAY=XX",
                "FREQ=MONTHLY;BYDAY=60MO",
                "FREQ=DAILY;INTERVAL=0",
                "FREQ=SECONDLY",
                "FREQ=SECONDLY;BYSETPOS=2",
                "FREQ=MINUTELY;INTERVAL=2",
            )
        ),
    ],
    ids=range(16),
)
def test_a_bad_event_is_counted_and_the_rest_kept(bad):
    found, unreadable = read(calendar(event("First", AT_NINE), bad, GOOD))
    assert [each.summary for each in found] == ["First", "Good"]
    assert unreadable.total() == 1


CLEAN = calendar(event("Café", AT_NINE, "LOCATION;LANGUAGE=fr:Rue 1\\, étage\r\n  2\\n100%2C: B"))


@pytest.mark.parametrize(
    "saved",
    [
        *(CLEAN.encode(encoding) for encoding in ("utf-8", "utf-8-sig", "utf-16", "utf-16-be")),
        *(CLEAN.replace("\r\n", end) for end in ("\n", "\r", "\r\r\n", "\n\n")),
        "\n  " + CLEAN.replace("VEVENT", "vevent  ").rstrip(),
        CLEAN.encode().replace(b"\xc3\xa9", b"\xc3\r\n \xa9"),
        calendar().encode() + CLEAN.encode("utf-8-sig"),
    ],
    ids=range(11),
)
def test_a_calendar_reads_the_same_however_it_was_saved(saved):
    found, unreadable = read(saved)
    assert [(each.summary, each.location) for each in found] == [("Café", "Rue 1, étage 2 100%2C: B")]
    assert not unreadable


def test_text_in_another_encoding_is_named_as_that():
    found, unreadable = read(calendar(event("Café", AT_NINE), GOOD).encode("cp1252"))
    assert [each.summary for each in found] == ["Good"]
    assert unreadable == {"text that is not UTF-8": 1}


@pytest.mark.parametrize(
    ("body", "named"),
    [
        (b"<!DOCTYPE html><title>Sign in</title>", "is a login page"),
        (b"<html><pre>\n" + CLEAN.encode(), "is a web page"),
        (b"PK\x03\x04\x14\x00\xff", "zip archive"),
        (b" \r\n", "is empty"),
        (b"Subject,Start Date", "is not a calendar"),
        (CLEAN.encode()[:-20], "is cut short"),
    ],
    ids=range(6),
)
def test_what_is_not_a_calendar_is_named(body, named):
    with pytest.raises(SourceFault, match=named):
        extract(body)


def test_a_feed_of_too_many_events_is_refused():
    with pytest.raises(SourceFault, match="limit of 100,000 events"):
        read(calendar(*["END:VEVENT"] * 100_001))


def test_random_series_agree_with_another_implementation():
    chance = random.Random(5)
    rules = ["DAILY", "WEEKLY", "WEEKLY;BYDAY=TU,SU;WKST=SU", "MONTHLY", "MONTHLY;BYDAY=MO,FR;BYSETPOS=-1", "YEARLY"]
    parts = []
    for number in range(150):
        start = datetime(2026, 1, 1, chance.randrange(4, 24), tzinfo=UTC) + timedelta(days=chance.randrange(450))
        zone = chance.choice(["Europe/Berlin", "America/Los_Angeles", "Australia/Sydney", None])
        form = f";TZID={zone}:%Y%m%dT%H%M%S" if zone else ";VALUE=DATE:%Y%m%d"
        end = chance.choice(["", ";COUNT=40", ";UNTIL=20270320T120000Z" if zone else ";UNTIL=20270320"])
        rule = f"RRULE:FREQ={chance.choice(rules)};INTERVAL={chance.randint(1, 3)}{end}"
        gone, moved, to = (start + timedelta(weeks=weeks) for weeks in chance.sample(range(40), 3))
        parts.append(event(number, f"DTSTART{start:{form}}", rule, f"EXDATE{gone:{form}}", uid=f"u{number}"))
        parts.append(event(f"{number}m", f"RECURRENCE-ID{moved:{form}}", f"DTSTART{to:{form}}", uid=f"u{number}"))
    span = (datetime(2027, month, 1, tzinfo=NEW_YORK) for month in (3, 4))
    theirs = recurring_ical_events.of(calendar(*parts)).between(*span)
    ours = week(*parts, first="2027-03-01", days=31)
    assert len(ours) > 300
    assert sorted(ours) == sorted(f"{shown(each.start)} {each['SUMMARY']}" for each in theirs)


def test_what_the_calendars_owner_declined_is_left_out():
    def reply(answer, who="me@example.com"):
        return f"ATTENDEE;ROLE=REQ-PARTICIPANT;PARTSTAT={answer};CN={who};X-NUM-GUESTS=0:mai\r\n lto:{who}"

    def changed(uid, answer):
        moment = "TZID=America/New_York:20270112T090000"
        return event(uid, f"RECURRENCE-ID;{moment}", f"DTSTART;{moment}", reply(answer))

    daily = AT_NINE, "RRULE:FREQ=DAILY;COUNT=2"
    events = [
        event("Declined", AT_NINE, reply("DECLINED")),
        event("Others", AT_NINE, reply("DECLINED", "not.me@example.com"), reply("NEEDS-ACTION")),
        *(event("Mostly", *daily, reply("ACCEPTED")), changed("Mostly", "DECLINED")),
        *(event("Once", *daily, reply("DECLINED")), changed("Once", "ACCEPTED")),
    ]
    assert week("X-WR-CALNAME:Me@example.com", *events) == ["11 09:00 Others", "11 09:00 Mostly", "12 09:00 Once"]
    assert len(week("X-WR-CALNAME:Team", *events)) == 6


@pytest.mark.parametrize(
    ("label", "january", "july"),
    [
        ("(UTC+01:00) Amsterdam, Berlin, Bern, Rome, Stockholm, Vienna", 1, 2),
        ("(UTC+01:00) Ámsterdam, Berlín, Berna, Roma, Estocolmo, Viena", 1, 2),
        ("(GMT+01.00) Sarajevo/Warsaw/Zagreb", 1, 2),
        ("(GMT) Greenwich Mean Time : Dublin, Edinburgh, Lisbon, London", 0, 1),
        ("(UTC+00:00) Monrovia, Reykjavik", 0, 0),
        ("(UTC) Coordinated Universal Time", 0, 0),
        ("(UTC-05:00) Eastern Time (US & Canada)", -5, -4),
        ("(GMT-04:00) Eastern Time - New York", -5, -4),
        ("Pacific Time (US & Canada)", -8, -7),
        ("(UTC-07:00) Arizona", -7, -7),
        ("(UTC-07:00) Chihuahua, La Paz, Mazatlan", -7, -7),
        ("(UTC-08:00) Coordinated Universal Time-08", -8, -8),
        ("(UTC+10:00) Canberra, Melbourne, Sydney", 11, 10),
        ("(UTC+09:00) 大阪、札幌、東京", 9, 9),
        ("W. Europe Standard Time 1", 1, 2),
        ("Eastern Daylight Time", -5, -4),
        ("(GMT +01:00)", 1, 1),
        ("UTC+01", 1, 1),
        ("GMT-5", -5, -5),
        ("+05:30", 5.5, 5.5),
    ],
)
def test_a_zones_label_gives_its_places_clock_or_its_bare_offset(label, january, july):
    noon = event("A", f'DTSTART;TZID="{label}":20270113T120000', "RRULE:FREQ=MONTHLY;INTERVAL=6")
    found, _ = read(calendar(noon), days=200)
    assert [12 - each.start.hour - each.start.minute / 60 for each in found] == [january, july]


@pytest.mark.parametrize(
    "label",
    ["(UTC+01:00) Nowhere", "(UTC+10:00) Eastern Time", "Pacific/Aukland", "CST", "UTC+15", "GMT +0100 / GMT +0200"],
)
def test_a_zones_label_that_would_take_a_guess_is_counted_as_unknown(label):
    found, unreadable = read(calendar(event("A", f'DTSTART;TZID="{label}":20270113T120000')))
    assert found == []
    assert unreadable == {"an unknown time zone": 1}


@pytest.mark.parametrize(
    ("duration", "hours"), [("P1W", 168), ("PT1W", 168), ("PT2D", 48), ("P1W2D", 216), ("PT1W3H", 171), ("PT1DT1H", 25)]
)
def test_weeks_and_days_of_a_duration_may_stand_after_its_t(duration, hours):
    [found], _ = read(calendar(event("A", AT_NINE, f"DURATION:{duration}")))
    assert found.end - found.start == timedelta(hours=hours)


@pytest.mark.parametrize(
    ("parts", "days"),
    [
        ("BYMONTHDAY=15", ["09-15"]),
        ("BYMONTHDAY=15,-1", ["09-15", "09-30"]),
        ("BYMONTHDAY=15;BYMONTH=3,9", ["03-15", "09-15"]),
    ],
)
def test_a_yearly_rule_with_a_day_and_no_month_keeps_to_the_month_of_its_start(parts, days):
    birthday = event("A", "DTSTART;VALUE=DATE:20220915", f"RRULE:FREQ=YEARLY;{parts}")
    found, _ = read(calendar(birthday), days=350)
    assert [f"{each.start:%m-%d}" for each in found] == days
