"""Finds credentials in a draft, by their shape or because they are this installation's own."""

import re

from bellpull.core.config.github import GitHubConfig
from bellpull.core.text.key_shapes import KEY_SHAPES, PRIVATE_KEY_LABEL
from bellpull.core.text.masking import MASK, mask

REDACTED = "(secret)"

_PRIVATE_KEY = re.compile(
    rf"-----BEGIN {PRIVATE_KEY_LABEL}(?=[\s\S]{{0,120}}?[A-Za-z0-9+/]{{16}})"
    r"[\s\S]*?(?:-----END [A-Z ]{0,40}-----|\Z)"
)
_IN_ADDRESS = re.compile(r"(?<=://)(?:[^\s/:@]{0,100}:([^\s/@]{1,200})|([A-Za-z0-9]{32,200}))(?=@)")
_ASSIGNED = re.compile(
    r"(?:(?:password|passwd|secret|token|api[_ -]?key|access[_-]?key|secret[_-]key)[\"']?(?: {0,3}[:=] {0,3}| is )"
    r"[\"'`]?|\bBearer |Authorization: (?:Basic|token) )([\w+/=!#%.-]{12,})",
    re.I | re.ASCII,
)
_EXAMPLE = re.compile(r"x{6}|\*{3}|0{12}|example|your[_-]|redacted|placeholder|changeme|\.\.\.", re.I)
_EXAMPLE_PASSWORD = re.compile(r"[$<{\[%].*|(?:my|db)?_?(?:pass(?:word|wd)?|pwd?|secret|token|postgres)|x+", re.I)
_NAME_IN_CODE = re.compile(r"[A-Za-z_]++(?>(?:\.[A-Za-z_]++)+)(?:[\[(]|$)")


def redact(text: str, config: GitHubConfig) -> tuple[str, list[str]]:
    """The text without its secrets, and what kind each was. Evident examples are not secrets."""
    kinds = []
    for own in _own(config):
        if own in text:
            text = text.replace(own, REDACTED)
            kinds.append("this installation's GitHub credential")
    searches = [
        ("a private key", _PRIVATE_KEY),
        *KEY_SHAPES.items(),
        ("a credential in an address", _IN_ADDRESS),
        ("a password or key", _ASSIGNED),
    ]
    for kind, pattern in searches:
        for found in reversed([each for each in pattern.finditer(text) if _is_real(each)]):
            start, end = found.span(found.lastindex or 0)
            text = text[:start] + REDACTED + text[end:]
            kinds.append(kind)
    return text, kinds


def may_hold_one(text: str) -> bool:
    """Whether a channel would mask more than evident examples. Masking knows more forms, and is less sure of them."""
    masked = re.fullmatch("(.+?)".join(map(re.escape, mask(text).split(MASK))), text, re.S)
    values = masked.groups() if masked else ()
    doubtful = (value for value in values if value != MASK and not _EXAMPLE.search(value))
    return any(not (_EXAMPLE_PASSWORD.fullmatch(value) or _NAME_IN_CODE.match(value)) for value in doubtful)


def _own(config: GitHubConfig) -> list[str]:
    token = config.token.get_secret_value().strip() if config.token else ""
    key = config.private_key.get_secret_value() if config.private_key else ""
    # A token of a few letters works nowhere, and would be found in every draft.
    return [token] * (len(token) >= 6) + [line for line in key.split() if len(line) >= 40]


def _is_real(found: re.Match[str]) -> bool:
    value = found[found.lastindex or 0]
    if value.startswith("-----"):
        return True
    if value == REDACTED or _EXAMPLE.search(value):
        return False
    if found.re is _IN_ADDRESS:
        return not _EXAMPLE_PASSWORD.fullmatch(value)
    if found.re is _ASSIGNED:
        # Names in code, such as settings.oauth2_token, seldom go from letters to digits more than once.
        changes = len(re.findall(r"[A-Za-z][!#-]?\d", value))
        return changes >= 2 or (changes == 1 and not re.search(r"[._]\w", value) and not value.islower())
    return True
