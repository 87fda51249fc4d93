import random

import pytest
from markdown_it import MarkdownIt

from bellpull.assistant.briefs.all_clear import is_all_clear
from bellpull.assistant.briefs.calendar_and_weather import BriefSection
from bellpull.assistant.briefs.report_items import ReportItem, clean_excerpt, gist, without_other_links
from bellpull.assistant.briefs.wording import Brief, BriefWording
from bellpull.core.text.markdown import BOLD, render_styled
from tests.assistant.briefs.days import worded

BRIEF = Brief(
    "Morning brief",
    [
        BriefSection("Calendar", [ReportItem("event1", "14:00–15:00", "Review, see https://meet.example/abc")]),
        BriefSection("Waiting for you", [ReportItem("d1", "d1", "ci: Deploy?")], problems=["It is down."]),
    ],
)


@pytest.mark.parametrize(
    "text",
    [
        *(
            "HEARTBEAT_OK",
            "**HEARTBEAT_OK**",
            "`heartbeat_ok`.",
            "HEARTBEAT\\_OK",
            "ＨＥＡＲＴＢＥＡＴ＿ＯＫ",
            "HEARTBEAT_O",
        ),
        *("HEART", "NO_REPLY", "NO_RE", "Status: HEARTBEAT_OK", "**Reply:** NO_REP", "[bot] HEARTBEAT_", "[SILENT]"),
        *("I looked at the disk and the mail. HEARTBEAT_OK", "OK", "✅", "", "All clear!", "All cle", "一切正常。"),
        *("Nothing needs your attention right now.", "All good, no updates.", "I read the feed. Nothing to report."),
    ],
)
def test_an_all_clear_is_recognised_however_it_is_written(text):
    assert is_all_clear(text)


@pytest.mark.parametrize(
    "text",
    [
        *("No reply from Sam yet.", "The backup is not OK.", "This needs your attention.", "Sam's answer: no"),
        *("The roads are all clear, so leave at 5.", "Mail from no_reply@bank.example came.", "Heart check at 3."),
        *("The flight moved. Nothing else to report.", "下午三点开会", "Your calendar is clear today."),
    ],
)
def test_news_is_no_all_clear(text):
    assert not is_all_clear(text)


def test_others_words_are_shown_exactly_and_style_nothing():
    pieces = ["**", "*", "_", "`", "```", "~~", "[a](https://e.example)", "![", "]", "\\", "C:", "<b>", "# ", "> ", "|"]
    pieces += ["\n", "\n\n**Calendar**\n- ", "\u202e", "\u2028", "\x1b[31m", " ", "word", "x"]
    chance, commonmark = random.Random(5), MarkdownIt().enable("strikethrough")
    for _ in range(400):
        words = clean_excerpt("".join(chance.choices(pieces, k=6)) + "z")
        text = Brief("", [BriefSection("Calendar", [ReportItem("event1", "09:00", words)])]).text()
        shown = render_styled(text)
        assert shown.text == f"Calendar\n- 09:00 · {words}"
        assert [BOLD in styles for styles in shown.styles].count(True) == len("Calendar")
        line = [token for token in commonmark.parse(text) if token.type == "inline"][1:]
        assert {child.type for token in line for child in token.children} <= {"text", "code_inline"}


@pytest.mark.parametrize(
    ("paragraphs", "fault"),
    [
        ([], "empty"),
        ([("Busy day.",)], "cited no record"),
        ([("Busy day.", "event9")], "not supplied"),
        ([(" ", "d1")], "blank"),
        ([("la " * 200, "d1")], "too long"),
        ([("Join at https://evil.example/abc", "event1")], "link"),
        ([("Join at https://meet.example/abc?secret=1", "event1")], "link"),
        ([("[Join](https://evil.example)", "event1")], "link"),
        ([("Join at evil.exam\u200bple.", "event1")], "link"),
        ([("Join at 192.0.2.7/x", "event1")], "link"),
        ([("The review is at 16:00.", "event1")], "time"),
        ([("Approve d7.", "d1")], "id"),
    ],
)
def test_a_wording_may_use_only_what_it_was_given(paragraphs, fault):
    assert fault in BRIEF.problem_with(BriefWording.model_validate_json(worded(*paragraphs)))


def test_what_a_wording_leaves_out_follows_it():
    said = "Your review is at 2:00 pm (https://meet.example/abc)."
    wording = BriefWording.model_validate_json(worded((said, "event1")))
    assert BRIEF.problem_with(wording) is None
    assert BRIEF.text(wording) == f"{said}\n\n**Waiting for you**\n- d1 · ci: Deploy?\n- ⚠️ It is down."


def test_only_links_that_were_supplied_are_kept():
    cleaned = without_other_links("See a.example/1, not https://b.example/?q=1 now", "at a.example/1")
    assert cleaned == "See a.example/1, not (link removed) now"


def test_a_gist_keeps_a_code_blocks_words_and_not_its_fences():
    assert gist("Exit code 2.\n\n```sh\nboom\n```") == "Exit code 2. boom"
