"""A turn's token can be told from any other, so that a runtime which is woken keeps to it. Hooks import this."""

import secrets

_PREFIX = "bp_turn_"
# With no token at all, `bellpull` would act as the owner. This one is refused like any unknown token.
NO_TOOLS = f"{_PREFIX}without-tools"


def new_turn_token() -> str:
    return _PREFIX + secrets.token_urlsafe(32)


def is_turn_token(token: str) -> bool:
    return token.strip().startswith(_PREFIX)
