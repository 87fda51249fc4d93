"""Takes screenshots of the page.

python -m tests.server.web.screenshots                 the README's picture
python -m tests.server.web.screenshots FOLDER TAB...   each tab empty and full, at desk and phone widths, light and dark
"""

import base64
import sys
import tempfile
from contextlib import closing, contextmanager
from importlib import import_module
from pathlib import Path

from tests.support.site import DESK, PHONE, chromium, fits, signed_in
from tests.support.world import ScriptedChannel, World

README_PICTURE = Path(__file__).parents[3] / "docs" / "images" / "inbox.png"


@contextmanager
def demo_page(browser, tab, *, full):
    demo = import_module(f"tests.server.web.demo.{tab}")
    with tempfile.TemporaryDirectory() as folder:
        options = {"folder": Path(folder)} | (getattr(demo, "OPTIONS", {}) if full else {})
        with closing(World(f"sqlite:///{folder}/demo.db", ScriptedChannel("telegram"), **options)) as world:
            if full:
                demo.fill(world)
            with signed_in(browser, world) as page:
                page.goto(f"/{tab}")
                yield page


def side_by_side(page, path, desk_scheme, phone_scheme, *, whole=True):
    images = []
    for size, scheme in ((DESK, desk_scheme), (PHONE, phone_scheme)):
        page.set_viewport_size(size)
        page.emulate_media(color_scheme=scheme)
        page.reload()
        assert fits(page), f"{path.name} scrolls sideways"
        images.append(base64.b64encode(page.screenshot(full_page=whole)).decode())
    with closing(page.context.browser.new_page(viewport={"width": 1560, "height": 100})) as sheet:
        frames = "".join(
            f'<img style="border:1px solid #8886;border-radius:10px" src="data:image/png;base64,{each}">'
            for each in images
        )
        sheet.set_content(f'<body style="display:flex;align-items:start;gap:24px;margin:16px">{frames}')
        sheet.screenshot(path=path, full_page=True, omit_background=True)


def main(folder=None, *tabs):
    with chromium() as browser:
        if folder is None:
            with demo_page(browser, "inbox", full=True) as page:
                side_by_side(page, README_PICTURE, "light", "dark", whole=False)
        for tab in tabs:
            for state in ("empty", "full"):
                with demo_page(browser, tab, full=state == "full") as page:
                    side_by_side(page, Path(folder, f"{tab}-{state}-light.png"), "light", "dark")
                    side_by_side(page, Path(folder, f"{tab}-{state}-dark.png"), "dark", "light")


if __name__ == "__main__":
    main(*sys.argv[1:])
