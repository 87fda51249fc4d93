"""Renders a brief as Markdown, from the template or from a model's wording that code has checked."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from pydantic import BaseModel, ConfigDict

from bellpull.agent.turns.kinds import Prompt, as_data
from bellpull.assistant.briefs.calendar_and_weather import BriefSection
from bellpull.assistant.briefs.report_items import ReportItem, gist, links_in
from bellpull.core.interfaces.calendar_and_weather import WEATHER_CREDIT
from bellpull.core.text.quoting import as_text

MOST_PARAGRAPHS = 8
PARAGRAPH_CHARACTERS = 500

_INSTRUCTIONS = f"""\
You word the owner's daily brief from the records supplied, and from nothing else. Be short, plain and warm, and put \
what matters most first. Write at most {MOST_PARAGRAPHS} paragraphs of plain text, each under {PARAGRAPH_CHARACTERS} \
characters and each citing the ids of the records that it tells of. Copy times, ids and links exactly, or leave them \
out. Records that you do not cite are listed beneath your words. Reply with this JSON alone:
{{"paragraphs": [{{"text": "...", "cites": ["id"]}}]}}"""
_TIME = re.compile(r"(?<![\d:])(\d{1,2}):(\d\d)(?!\d)(?:\s?([ap])\.?m\b)?", re.IGNORECASE)
_ID = re.compile(r"\b[dnr]\d+\b")


class BriefParagraph(BaseModel):
    model_config = ConfigDict(extra="forbid")

    text: str
    cites: list[str]


class BriefWording(BaseModel):
    model_config = ConfigDict(extra="forbid")

    paragraphs: list[BriefParagraph]


@dataclass(frozen=True)
class Brief:
    title: str
    sections: Sequence[BriefSection]

    @property
    def items(self) -> list[ReportItem]:
        return [item for section in self.sections for item in section.items]

    @property
    def worth_sending(self) -> bool:
        """Whether it is worth sending."""
        return any(section.worth_sending for section in self.sections)

    def prompt(self) -> Prompt:
        supplied = [
            {"id": item.id, "section": section.heading, "record": item.plain}
            for section in self.sections
            for item in section.items
        ]
        return Prompt(_INSTRUCTIONS, f"{self.title}\n\n{as_data('records', supplied)}", verdict=BriefWording)

    def problem_with(self, wording: BriefWording) -> str | None:
        """Why a model's wording cannot be used, as a clause that quotes none of it."""
        supplied = {item.id: item for item in self.items}
        if not 0 < len(wording.paragraphs) <= MOST_PARAGRAPHS:
            return "it was empty or too long"
        for paragraph in wording.paragraphs:
            text = _plain_text(paragraph)
            if not text or len(paragraph.text) > PARAGRAPH_CHARACTERS:
                return "a paragraph was blank or too long"
            if not paragraph.cites or not supplied.keys() >= set(paragraph.cites):
                return "it cited no record, or one that was not supplied"
            cited = "\n".join(f"{each} {supplied[each].plain}" for each in paragraph.cites)
            if links_in(text) - links_in(cited):
                return "it held a link that was not in the records cited"
            if set(_ID.findall(text)) - set(_ID.findall(cited)) or _times(text) - _times(cited):
                return "it named a time or an id that was not in the records cited"
        return None

    def text(self, wording: BriefWording | None = None) -> str:
        """The brief as Markdown. Items that the wording does not cite follow it, so that a model can drop nothing."""
        paragraphs = wording.paragraphs if wording else []
        cited = {each for paragraph in paragraphs for each in paragraph.cites}
        blocks = [as_text(_plain_text(paragraph)) for paragraph in paragraphs]
        blocks += [block for section in self.sections for block in _section_blocks(section, cited)]
        if any(item.id == "weather" for item in self.items):
            blocks.append(WEATHER_CREDIT)
        return "\n\n".join(blocks)


def _plain_text(paragraph: BriefParagraph) -> str:
    return gist(paragraph.text, PARAGRAPH_CHARACTERS)


def _times(text: str) -> set[tuple[int, str]]:
    return {
        (int(hour) % 12 + 12 * (half.lower() == "p") if half else int(hour), minute)
        for hour, minute, half in _TIME.findall(text)
    }


def _section_blocks(section: BriefSection, cited: set[str]) -> Iterator[str]:
    lines = [item.line for item in section.items if item.id not in cited]
    lines += [f"- {remark}" for remark in section.remarks]
    lines += [f"- ⚠️ {as_text(problem)}" for problem in section.problems]
    if lines:
        yield "\n".join([f"**{section.heading}**", *lines])
