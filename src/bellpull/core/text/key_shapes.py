"""Patterns of well-known tokens and keys. Where a pattern has a group, only the group is secret."""

import re

# The start of a word, which in JSON may follow an escaped line break.
_EDGE = r"(?:(?<![A-Za-z0-9])|(?<=\\[nrt]))"
# A search is far quicker if its pattern begins with a character, so most look behind only after that.
_SHAPES = {
    "a GitHub token": r"gh[pousr]_[A-Za-z0-9]{20,}|github_pat_[A-Za-z0-9_]{22,}",
    "a bellpull token": rf"bp_(?<={_EDGE}...)(?=[\w-]{{0,60}}[A-Z0-9])[\w-]{{32,}}",
    "a Telegram bot token": r"\d(?<!\d\d)\d{5,11}(?::|%3A)(?![0-9a-f-]{34,70}(?![\w-]))[\w-]{34,}",
    "a Discord bot token": r"[MNO](?<![\w-].)[\w-]{23,27}\.[\w-]{6}\.[\w-]{27,}",
    "an API key": rf"{_EDGE}(?:sk-(?=[\w-]{{0,60}}[A-Z0-9])[\w-]{{20,}}|[sr]k_(?:live|test)_\w{{16,}}"
    r"|(?:AKIA|ASIA)[A-Z0-9]{16}|GOCSPX-[\w-]{20,}|hv[sb]\.[\w-]{24,}|dckr_pat_[\w-]{20,}|tskey-[\w-]{20,}"
    r"|AIza[\w-]{30,}|ya29\.[\w-]{20,}|xox[a-z]-[\w-]{10,}|xapp-[\w-]{20,}|gl(?:pat|rt|dt)-[\w-]{20,}|syt_\w{30,}"
    r"|(?:npm|hf|gsk|dop_v1|shpat|tk|lin_api|ntn|sbp|r8)_[A-Za-z0-9]{28,}|pypi-Ag[\w-]{30,}|whsec_[\w+/=]{20,}"
    r"|(?:xai|pplx)-\w{30,}|SG\.[\w-]{16,80}\.[\w-]{16,}|AGE-SECRET-KEY-\w{20,})",
    "a signed token": r"eyJ(?:(?<![\w-]...)|(?<=[^\w-]\\[nrt]...))[\w-]{8,}+\.[\w-]{8,}+\.[\w-]{8,}",
    "a webhook's secret address": r"hooks\.slack\.com/services/([\w/]{20,})"
    r"|discord(?:app)?\.com/api/webhooks/([\w/-]{30,})",
}
KEY_SHAPES = {kind: re.compile(shape, re.ASCII) for kind, shape in _SHAPES.items()}
# What follows BEGIN or END in the lines around a private key.
PRIVATE_KEY_LABEL = r"[A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----"
