"""Shows one toast for the hooks' watcher, which gives its title and text on standard input as a JSON list."""

import json
import sys

from bellpull.channels.desktop import DesktopChannel
from bellpull.core.interfaces.channel import Message

if __name__ == "__main__":
    title, text = json.load(sys.stdin)
    desktop = DesktopChannel("desktop")
    sys.exit(not desktop.show(desktop.split(Message("toast", title, text))[:1], repeat=False).ok)
