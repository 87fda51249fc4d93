"""Writes who a text is from at its start, in Markdown."""

import re


def escape_origin(origin: str) -> str:
    # An underscore between letters is no markup; anywhere else it could open or close some.
    return re.sub(r"(?<![^\W_])_|_(?![^\W_])", r"\\_", origin)


def with_origin(origin: str | None, text: str) -> str:
    if not origin:
        return text
    # The origin comes first, where no open code fence can swallow it. A heading, list or fence needs its own line.
    return f"{escape_origin(origin)}:" + (" " if text[0].isalpha() else "\n\n") + text
