"""axe-core finds nothing serious in any view."""

from pathlib import Path

import pytest

from bellpull.server.web.tabs import TABS
from tests.server.web.screenshots import demo_page
from tests.support.site import DESK, PHONE

AXE = Path(__file__).parents[3] / ".tools" / "axe" / "node_modules" / "axe-core" / "axe.min.js"
pytestmark = pytest.mark.skipif(not AXE.exists(), reason="needs axe-core, which .ci/run installs")
SERIOUS = """async () => (await axe.run({ resultTypes: ["violations"], preload: false })).violations
    .filter(({ impact }) => ["serious", "critical"].includes(impact))
    .flatMap(({ id, nodes }) => nodes.map(({ target, failureSummary }) => `${id} at ${target}: ${failureSummary}`))"""
# The editors and forms that are folded away count too.
UNFOLD = "document.querySelectorAll('details:not([hx-get])').forEach((each) => { each.name = ''; each.open = true })"


def serious_faults(page, addresses):
    found = []
    page.add_init_script(path=AXE)
    for address in addresses:
        for size, scheme in ((DESK, "light"), (PHONE, "dark")):
            page.set_viewport_size(size)
            page.emulate_media(color_scheme=scheme)
            page.goto(address)
            page.evaluate(UNFOLD)
            found += [f"{address}: {fault}" for fault in page.evaluate(SERIOUS)]
    return found


@pytest.mark.parametrize("tab", [tab.name for tab in TABS])
def test_nothing_serious_in_light_at_a_desk_or_in_dark_on_a_phone(browser, tab):
    with demo_page(browser, tab, full=True) as (page, addresses):
        found = serious_faults(page, addresses[:2])
    assert found == [], "\n".join(found)


def test_nothing_serious_in_the_empty_views(world, open_page):
    found = serious_faults(open_page(world), [f"/{tab.name}" for tab in TABS])
    assert found == [], "\n".join(found)


def test_a_fault_would_be_found(world, open_page):
    page = open_page(world)
    page.add_init_script(path=AXE)
    page.reload()
    page.evaluate("document.querySelector('main').append(document.createElement('button'))")
    assert [each.split()[0] for each in page.evaluate(SERIOUS)] == ["button-name"]
