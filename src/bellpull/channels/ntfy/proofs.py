"""Makes and reads what shows that an answer comes from a reader of the topic. ntfy does not say who published.

Each message has a short code, with which a typed answer begins. Each button has a proof, which a tap publishes.
"""

import hmac
import re
import secrets

# No vowels, so that no code is a word, and nothing that looks like another character.
_ALPHABET = "bcdfghjkmnpqrstvwxz23456789"
_CODE_LENGTH = 6
# Keyboards capitalise the first letter, and people add quotes or punctuation.
_TYPED = re.compile(rf"\W*([{_ALPHABET}]{{{_CODE_LENGTH}}})\b[\s,.:;\"'”’—–]*(.*)", re.IGNORECASE | re.DOTALL)


def random_code() -> str:
    return "".join(secrets.choice(_ALPHABET) for _ in range(_CODE_LENGTH))


def code_for(key: bytes, message_id: str, part: int) -> str:
    """The same at each attempt, so that either copy of a message that was sent twice can be answered."""
    digest = hmac.digest(key, f"code {message_id} {part}".encode(), "sha256")
    return "".join(_ALPHABET[byte % len(_ALPHABET)] for byte in digest[:_CODE_LENGTH])


def read_typed(text: str) -> tuple[str | None, str]:
    """The code that the text begins with, if any, and the words that follow."""
    found = _TYPED.fullmatch(text.strip())
    return (found[1].lower(), found[2]) if found else (None, text.strip())


def proof_for(key: bytes, code: str, button: str) -> str:
    signature = hmac.digest(key, f"tap {code} {button}".encode(), "sha256")[:16].hex()
    return f"{code} {button} {signature}"


def read_proof(key: bytes, text: str) -> tuple[str | None, str]:
    """The message's code and the button's data. The code is None unless the proof is genuine."""
    code, _, button = text.rpartition(" ")[0].partition(" ")
    genuine = text.isascii() and hmac.compare_digest(text, proof_for(key, code, button))
    return (code, button) if genuine else (None, "")
