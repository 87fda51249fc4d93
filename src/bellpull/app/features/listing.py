"""Every class whose methods are operations, in the order in which the catalogue lists them."""

from bellpull.app.features import (
    briefs,
    chat,
    decisions,
    health,
    intake,
    keeper,
    notices,
    page,
    reflections,
    reminders,
    sources,
    triggers,
    voice,
)
from bellpull.core.audit import AuditOperations
from bellpull.core.stories import StoryOperations
from bellpull.core.tokens import TokenOperations
from bellpull.surfaces.telegram.pairing import PairingOperations

_MODULES = (notices, voice, decisions, reminders, triggers, sources, briefs, reflections, chat, keeper, intake, page)
CLASSES = (
    *(feature for module in _MODULES for feature in module.FEATURES),
    *health.FEATURES,
    *(StoryOperations, PairingOperations, TokenOperations, AuditOperations),
)
