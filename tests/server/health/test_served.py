"""The vitals on each surface of a real server."""

import json
import sqlite3
from contextlib import closing
from urllib.error import HTTPError
from urllib.request import Request, urlopen

import httpx2
from prometheus_client.parser import text_string_to_metric_families

from bellpull.core.db.database import Database
from bellpull.core.errors import Unavailable
from bellpull.core.interfaces.channel import SendResult, SendStatus
from tests.support.site import serving


def get(url, token=None):
    try:
        with urlopen(Request(url, headers={"Authorization": f"Bearer {token}"} if token else {})) as response:
            return response.status, response.read().decode()
    except HTTPError as refusal:
        with refusal:
            return refusal.code, ""


def test_status_vitals_and_metrics_follow_the_server_and_its_database(served):
    token = served.token("scraper")
    assert [get(served.url + path)[0] for path in ("/api/vitals", "/metrics")] == [401, 401]
    assert "all is well" in served.output("status")
    served.owner.call("notify_user", {"text": "hello"})
    families = text_string_to_metric_families(get(f"{served.url}/metrics", token)[1])
    samples = {(each.name, *each.labels.values()): each.value for family in families for each in family.samples}
    assert samples["bellpull_ok",] == samples["bellpull_outbox_accepted_total",] == 1
    assert ("bellpull_loop_step_age_seconds", "scheduler") in samples

    with closing(sqlite3.connect(served.home.database, isolation_level=None)) as other:
        other.execute("BEGIN IMMEDIATE")
        vitals = json.loads(get(f"{served.url}/api/vitals", token)[1])
    assert vitals["ok"] is False
    assert "it is locked" in vitals["problems"][0]
    assert vitals["checks"]["channels"]["ok"]

    served.home.database.unlink()
    ran = served.run("status", "--json")
    assert ran.returncode == 1
    assert "deleted" in json.loads(ran.stdout)["problems"][0]
    served.kill()
    ran = served.run("status")
    assert ran.returncode == 3
    assert "is not running" in str(ran.stdout)


def test_a_token_that_cannot_be_checked_learns_only_that_the_database_is_gone(world, monkeypatch):
    token = world.call("owner", "create_token", name="scraper")["token"]

    def gone(self):
        raise Unavailable("The database cannot be used: connection to db.example failed.", "")

    with serving(world) as url:
        monkeypatch.setattr(Database, "read", gone)
        status, body = get(f"{url}/api/vitals", token)
        assert get(f"{url}/metrics", token)[0] == 503
    assert status == 200
    assert json.loads(body)["ok"] is False
    assert list(json.loads(body)["checks"]) == ["database"]
    assert "db.example" not in body


def test_the_page_shows_a_banner_only_while_something_is_wrong(world):
    with serving(world) as url, httpx2.Client(base_url=url, headers={"Origin": url}, trust_env=False) as client:
        client.post("/sign-in", data={"code": world.call("owner", "sign_in_link")["path"].partition("=")[2]})
        assert "All is well" in client.get("/vitals/panels/report").text
        assert "#vitals" not in client.get("/inbox").text
        world.phone.answer = SendResult(SendStatus.GONE, "<b>blocked</b>")
        world.notify("hello")
        for path in ("/inbox", "/vitals/panels/report"):
            assert "The channel phone has been failing for 0 seconds (&lt;b&gt;blocked" in client.get(path).text
