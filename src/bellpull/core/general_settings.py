"""Settings that belong to no one feature."""

from bellpull.core.db.stored_state import StoredState


class GeneralSettings(StoredState):
    stored_as = "general"

    keep_days: int | None = 365
