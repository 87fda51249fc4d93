"""Shows one toast for the hooks' watcher, which gives its title and text on standard input as a JSON list."""

import json
import sys

from bellpull.channels.desktop import DesktopChannel
from bellpull.channels.pages import TextPage

if __name__ == "__main__":
    title, text = json.load(sys.stdin)
    shown = DesktopChannel("desktop").show([TextPage(title, text, silent=False, urgent=False)], repeat=False)
    sys.exit(not shown.ok)
