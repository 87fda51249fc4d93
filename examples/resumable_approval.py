"""Delete files, each only after the owner's approval. Stop it at any point, and run it again with the same arguments.

python examples/resumable_approval.py RUN_NAME FILE...
"""

import sys
import time
from hashlib import sha256
from pathlib import Path

from bellpull.client import BellpullError, Client
from bellpull.client.api import NewDecision


def ask(bellpull: Client, run: str, path: Path) -> NewDecision:
    while True:
        try:
            # With the same key, a second run gets the first card back, and the owner is not asked again.
            card = bellpull.request_action(
                kind="confirm",
                target=path.name,
                summary="Tidy up",
                payload={"description": f"Delete {path}"},
                key=sha256(f"{run} {path}".encode()).hexdigest(),
            )
            if card["final"]:
                return card
            bellpull.get_decisions(ids=[card["id"]], wait_seconds=60)
        except BellpullError as error:
            if error.code != "unavailable":
                raise
            time.sleep(2)  # bellpull is restarting. The card is safe.


run, *names = sys.argv[1:]
for path in (Path(name).absolute() for name in names):
    if not path.exists():
        continue
    card = ask(Client(), run, path)
    if card["state"] == "approved":
        path.unlink()
        print(f"Deleted {path.name}")
    elif card["state"] == "edited" and card["result"]:
        # The owner wants something else, which this program cannot do.
        print(f"Kept {path.name}. You wrote: {card['result']['payload']['description']}")
