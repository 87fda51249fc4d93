"""Makes and recognises turn tokens. Hooks import this, so that a runtime woken for a turn uses that turn's token."""

import secrets

_PREFIX = "bp_turn_"
# With no token at all, `bellpull` would act as the owner. This one is refused like any unknown token.
NO_TOOLS = f"{_PREFIX}without-tools"


def new_turn_token() -> str:
    return _PREFIX + secrets.token_urlsafe(32)


def is_turn_token(token: str) -> bool:
    return token.strip().startswith(_PREFIX)
