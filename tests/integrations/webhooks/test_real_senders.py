"""The real ntfy command, Apprise, curl and Alertmanager, each given nothing but an address."""

import json
import os
import subprocess

import httpx2
import pytest
from apprise import Apprise

from tests.support.programs import free_port, require, running, wait_for

pytestmark = pytest.mark.filterwarnings("ignore:'imghdr' is deprecated")  # Apprise imports it.


def run(program, *arguments, home):
    environ = {"PATH": os.environ["PATH"], "HOME": str(home)}
    return subprocess.run([require(program), *map(str, arguments)], env=environ, capture_output=True, text=True)


@pytest.fixture
def report(tmp_path):
    path = tmp_path / "report.txt"
    path.write_text("All disks are well.")
    return path


def test_ntfy_publish(sender, report, tmp_path):
    topic = f"{sender.url}/in/ntfy/disks"
    options = ["--token", sender.token, "--title", "Größe", "--priority", "max", "--file", report]
    done = run("ntfy", "publish", *options, topic, "See the report", home=tmp_path)
    assert done.returncode == 0, done.stderr
    assert json.loads(done.stdout)["message"] == "See the report"
    notice = sender.notice()
    assert notice["title"] == "Größe"
    assert notice["priority"] == "urgent"
    assert sender.files(notice) == {"report.txt": report.read_bytes()}


@pytest.mark.parametrize(
    ("address", "carries_files"),
    [
        ("json://sender:{token}@{host}/in/apprise", True),
        ("ntfy://{token}@{host}/disks?mode=private&auth=token", True),
        ("ntfy://sender:{token}@{host}/disks?mode=private", True),
        ("gotify://{host}/in/gotify/{token}", False),
    ],
)
def test_apprise(sender, report, address, carries_files):
    apprise = Apprise(address.format(token=sender.token, host=sender.url.removeprefix("http://")))
    sent = [apprise.notify("Größe", title="Disk", notify_type="failure"), apprise.notify("Report", attach=str(report))]
    assert all(sent)
    first, second = sender.notices()
    assert first["title"] == "Disk"
    assert first["text"] == "Größe"
    assert first["priority"] == "normal"
    assert sender.files(second) == ({"report.txt": report.read_bytes()} if carries_files else {})


def test_apprise_is_told_to_leave_the_path_out_of_an_ntfy_address(sender):
    reply = sender.post("/", json={"topic": "in", "message": "Hello"})
    assert "ntfy://sender:TOKEN@HOST:PORT/TOPIC" in reply.json()["error"]


def start_alertmanager(folder, port, webhook, slack):
    receiver = {
        "name": "bellpull",
        "webhook_configs": [{"url": webhook}],
        "slack_configs": [{"api_url": slack, "channel": "#ops", "text": "By way of Slack"}] if slack else [],
    }
    route = {"receiver": "bellpull", "group_by": ["alertname"], "group_wait": "0s", "group_interval": "1s"}
    (folder / "alertmanager.yml").write_text(json.dumps({"route": route, "receivers": [receiver]}))
    options = [f"--config.file={folder}/alertmanager.yml", f"--storage.path={folder}/alerts"]
    options += [f"--web.listen-address=127.0.0.1:{port}", "--cluster.listen-address="]
    return running([require("prometheus-alertmanager"), *options], port=port, log=folder / "alertmanager.log")


def raise_alert(port, **fields):
    alert = {"labels": {"alertname": "DiskFull", "severity": "warning"}, "annotations": {"summary": "97% of /data"}}
    httpx2.post(f"http://127.0.0.1:{port}/api/v2/alerts", json=[alert | fields]).raise_for_status()


def test_the_addresses_that_token_create_prints_work_as_they_stand(served, tmp_path):
    made = served.run("token", "create", "nas", "--role", "sender")
    token = made.stdout.strip()
    ntfy, gotify, slack, alertmanager, apprise, ping = (line.split()[-1] for line in made.stderr.splitlines()[-6:])
    done = [
        run("ntfy", "publish", ntfy, "By ntfy", home=tmp_path),
        run("curl", "-fsS", "-F", "message=By Gotify", "-F", "priority=5", gotify, home=tmp_path),
        run("curl", "-fsS", "-d", '{"text": "By Slack & curl"}', slack, home=tmp_path),
        run("curl", "-fsS", "-I", ping, home=tmp_path),
    ]
    Apprise(apprise).notify("By Apprise")
    with start_alertmanager(tmp_path, port := free_port(), alertmanager, slack):
        raise_alert(port)
        wait_for(lambda: len(served.call("notices", source="nas")["notices"]) == 6)
    assert [each.stderr for each in done if each.returncode] == []
    texts = "\n".join(each["text"] for each in served.call("notices", source="nas")["notices"])
    for words in ("By ntfy", "By Gotify", "By Slack & curl", "By Apprise", "97% of /data", "By way of Slack"):
        assert words in texts
    assert "Notify for alerts failed" not in (tmp_path / "alertmanager.log").read_text()
    assert token not in served.log.read_text()
    assert token not in json.dumps(served.call("audit"))


def test_the_addresses_use_the_public_url_and_need_no_server(installation):
    installation.configure(public_url="https://bell.example.org")
    made = installation.run("token", "create", "nas", "--role", "sender")
    assert f"jsons://sender:{made.stdout.strip()}@bell.example.org/in/apprise" in made.stderr
