"""`bellpull open`."""

import os
import sys
import webbrowser

from click import option

from bellpull.cli.access import invoke, server_url
from bellpull.cli.options import json_command, wants_json
from bellpull.cli.output import show


@json_command("open")
@option("--print", "only_print", is_flag=True, help="Only print the link.")
def open(only_print: bool) -> None:
    """Open your page in a browser.

    The sign-in link works once.
    """
    link = invoke("sign_in_link")
    link["url"] = link["url"] or server_url() + link["path"]
    show(link, lambda _: [link["url"]])
    # With no screen, `webbrowser` would start a text browser, and use up the link there.
    if not (only_print or wants_json()) and _has_screen():
        webbrowser.open(link["url"])


def _has_screen() -> bool:
    return sys.platform in ("darwin", "win32") or bool(os.environ.keys() & {"DISPLAY", "WAYLAND_DISPLAY"})
