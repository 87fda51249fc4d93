"""Takes screenshots of the page.

python -m tests.server.web.screenshots                   the manual's picture, and the icons for a home screen
python -m tests.server.web.screenshots FOLDER [TAB...]   each view empty and full, at both widths, light and dark
"""

import base64
import sys
import tempfile
from contextlib import closing, contextmanager
from importlib import import_module
from pathlib import Path

from bellpull.server.web.rendering import STATIC
from bellpull.server.web.tabs import TABS
from tests.support.site import DESK, PHONE, chromium, fits, signed_in
from tests.support.world import ScriptedChannel, World

MANUAL_PICTURE = Path(__file__).parents[3] / "docs" / "images" / "inbox.png"


@contextmanager
def demo_page(browser, tab, *, full):
    """Yields a page that is signed in, and the addresses of the tab's views."""
    demo = import_module(f"tests.server.web.demo.{tab}")
    with tempfile.TemporaryDirectory() as folder:
        options = {"folder": Path(folder)} | (getattr(demo, "OPTIONS", {}) if full else {})
        with closing(World(f"sqlite:///{folder}/demo.db", ScriptedChannel("telegram"), **options)) as world:
            if full:
                demo.fill(world)
            with signed_in(browser, world) as page:
                yield page, getattr(demo, "ADDRESSES", [f"/{tab}"])[: None if full else 1]


def side_by_side(page, address, path, views, *, whole=True):
    """`views` are pairs of a size and a colour scheme."""
    images = []
    for size, scheme in views:
        page.set_viewport_size(size)
        page.emulate_media(color_scheme=scheme)
        page.goto(address, wait_until="networkidle")
        assert fits(page), f"{path.name} scrolls sideways"
        if whole:  # A taller window, so that the navigation stays at its edge.
            page.set_viewport_size(size | {"height": page.evaluate("document.documentElement.scrollHeight")})
        images.append(base64.b64encode(page.screenshot()).decode())
    width = sum(size["width"] + 26 for size, _ in views) + 8
    with closing(page.context.browser.new_page(viewport={"width": width, "height": 100})) as sheet:
        frames = "".join(
            f'<img style="border:1px solid #8886;border-radius:10px" src="data:image/png;base64,{each}">'
            for each in images
        )
        sheet.set_content(f'<body style="display:flex;align-items:start;gap:24px;margin:16px">{frames}')
        sheet.screenshot(path=path, full_page=True, omit_background=True)


def draw_icons(browser):
    """The bell fills the middle, which is what a round mask keeps."""
    for size in (192, 512):
        with closing(browser.new_page(viewport={"width": size, "height": size})) as sheet:
            sheet.set_content(f'<body style="margin:19%;background:#f7f6f3">{(STATIC / "bell.svg").read_text()}')
            sheet.screenshot(path=STATIC / f"icon-{size}.png")


def main(folder=None, *tabs):
    with chromium() as browser:
        if folder is None:
            draw_icons(browser)
            with demo_page(browser, "inbox", full=True) as (page, (address,)):
                views = (DESK, "light"), (PHONE | {"height": DESK["height"]}, "dark")
                side_by_side(page, address, MANUAL_PICTURE, views, whole=False)
            return
        for tab in tabs or [tab.name for tab in TABS]:
            for state in ("empty", "full"):
                with demo_page(browser, tab, full=state == "full") as (page, addresses):
                    for number, address in enumerate(addresses):
                        for desk, phone in (("light", "dark"), ("dark", "light")):
                            path = Path(folder, f"{tab}{number or ''}-{state}-{desk}.png")
                            side_by_side(page, address, path, [(DESK, desk), (PHONE, phone)])


if __name__ == "__main__":
    main(*sys.argv[1:])
