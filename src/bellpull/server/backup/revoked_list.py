"""Lists revoked tokens and unpaired chats in the home, so that an older database cannot bring them back."""

import logging
from datetime import datetime
from pathlib import Path

from sqlalchemy import delete, select

from bellpull.bot.bots import BotStates, Pairing
from bellpull.core.db.database import Database, Tx
from bellpull.core.db.tables import tokens
from bellpull.core.home import Home
from bellpull.core.loops import Loop
from bellpull.core.operations.tokens import RevokedTokens

log = logging.getLogger(__name__)


class RevokedList(Loop):
    """Adds to the list whatever access disappears from the database while this process has it open."""

    name = "revoked list"

    def __init__(self, home: Home, database: Database) -> None:
        self._path, self._database = _list_path(home), database
        with database.read() as tx:
            self._granted = set(_granted(tx))
        if self._granted & _listed(home):
            with database.write() as tx:
                log.warning("Revoked again, since an older database had them: %s", ", ".join(revoke_again(home, tx)))

    def step(self, now: datetime) -> datetime | None:
        with self._database.read() as tx:
            granted = set(_granted(tx))
        if gone := self._granted - granted:
            try:
                with self._path.open("a", encoding="utf-8") as file:
                    # Each write begins a line, since the one before may have been cut short.
                    file.writelines(f"\n{key}" for key in sorted(gone))
            except OSError:
                granted |= gone  # The disk is full, so a later step adds them.
        self._granted = granted
        return None


def revoke_again(home: Home, tx: Tx) -> list[str]:
    """Remove the tokens and chats that are on the home's list. Returns their names."""
    listed = _listed(home)
    revived = {key: name for key, name in _granted(tx).items() if key in listed}
    if revived:
        revoke(tx, list(tx.execute(select(tokens.c.name).where(tokens.c.digest.in_(revived))).scalars()))
        states, bots = BotStates.load(tx), {}
        for bot, state in states.bots.items():
            kept = tuple(each for each in state.pairings if _key(bot, each) not in revived)
            bots[bot] = state.model_copy(update={"pairings": kept})
        states.change(tx, bots=bots)
    return sorted(revived.values())


def revoke(tx: Tx, names: list[str]) -> None:
    """Revoke these tokens. Their open decisions lapse when the server next runs."""
    if names:
        tx.execute(delete(tokens).where(tokens.c.name.in_(names)))
        revoked = RevokedTokens.load(tx)
        revoked.change(tx, pending=(*revoked.pending, *names))


def _granted(tx: Tx) -> dict[str, str]:
    """The name of each token and paired chat, by its key in the list."""
    chats = {_key(bot, each): each.name for bot, state in BotStates.load(tx).bots.items() for each in state.pairings}
    return chats | {row.digest: row.name for row in tx.execute(select(tokens.c.digest, tokens.c.name))}


def _key(bot: str, pairing: Pairing) -> str:
    """The key includes the pairing's time, so that the same chat can be paired again."""
    return f"{bot}/{pairing.chat}/{pairing.at.timestamp()}"


def _listed(home: Home) -> set[str]:
    path = _list_path(home)
    return set(path.read_text(encoding="utf-8", errors="replace").split()) if path.exists() else set()


def _list_path(home: Home) -> Path:
    return home.path / "revoked.txt"
