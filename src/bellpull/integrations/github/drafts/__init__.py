"""The checks on a first response's text. They touch nothing: a draft and the settings go in, a judgement comes out."""

from bellpull.integrations.github.drafts.checking import DraftResult, judge
from bellpull.integrations.github.drafts.labels import strip_label

__all__ = ["DraftResult", "judge", "strip_label"]
