"""The sizes and rates past which a call is refused."""

REQUEST_BYTES = 1024 * 1024
BOOK_BYTES = 50 * 1024 * 1024
ATTACHMENTS = 4
ATTACHMENT_BYTES = 10 * 1024 * 1024
TEXT_CHARACTERS = 16_000
# More of a tool call than this is attached. With the card's own words, it fits one message on a phone.
CARD_CHARACTERS = 3_000
LABEL_CHARACTERS = 200
CALLS_PER_MINUTE = 600
UNSENT_NOTICES = 1_000
OPEN_DECISIONS = 100
WAIT_SECONDS = 300
# Hosts give up on a tool call after as little as 30 seconds.
MCP_WAIT_SECONDS = 25
# An approval of a gated call is void after this long.
CLAIM_SECONDS = 3600
LIVE_SESSIONS = 100
# The owner counts as away this long after their last input.
AWAY_SECONDS = 120
AGENT_TRIGGERS = 1_000
STORED_BYTES = 250 * 1024 * 1024
WAITS_PER_SOURCE = 32
WAITS_OF_AGENTS = 256
SPOOLED_NOTICES = 1_000
SPOOLED_BYTES = 50 * 1024 * 1024
