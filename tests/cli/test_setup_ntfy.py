"""From `init` to a first answered question, on a real ntfy server."""

import subprocess
import tomllib

import segno

from tests.support.installation import COMMAND
from tests.support.ntfy import Phone, ntfy_server
from tests.support.programs import wait_for


def channels(installation):
    return tomllib.loads(installation.home.config.read_text())["channels"]


def light_squares(drawing):
    """The rows of a QR code that is drawn with two rows to a line."""
    lines = [line for line in drawing.splitlines() if set(line) <= set("█▀▄ ") and line]
    return [[each in ("█", half) for each in line] for line in lines for half in "▀▄"]


def test_three_commands_lead_to_a_question_that_is_answered_by_a_tap(installation, ntfy):
    done = installation.run("init", stdin=f"Europe/Berlin\n\nntfy\n{ntfy.url}\n")
    (entry,) = channels(installation)
    phone = Phone(ntfy, entry["url"].rpartition("/")[2])
    squares = [[not dark for dark in row] for row in segno.make_qr(entry["url"]).matrix_iter(border=2)]
    assert entry["url"] in done.stdout
    assert light_squares(done.stderr)[: len(squares)] == squares
    assert phone.last.title == "bellpull · Test"
    installation.start()
    installation.call("notification_settings", quiet_hours=None)
    with subprocess.Popen([*COMMAND, "ask", "Go on?"], env=installation.environ, stdout=subprocess.PIPE) as asking:
        try:
            wait_for(lambda: phone.last.labels)
            phone.tap(phone.last, "Yes")
            printed, _ = asking.communicate(timeout=30)
        finally:
            asking.kill()
    assert printed == b"Yes\n"


def test_a_second_init_shows_the_same_topic(installation, ntfy):
    first, second = (installation.json("init", "--channel", "ntfy", "--url", f"{ntfy.url}/") for _ in range(2))
    assert second["topic_url"] == first["topic_url"]
    assert channels(installation) == [{"type": "ntfy", "url": first["topic_url"], "receive": True}]


def test_a_topic_that_others_may_know_only_sends(installation, ntfy):
    printed = installation.output("init", "--channel", "ntfy", "--url", f"{ntfy.url}/alerts")
    assert channels(installation) == [{"type": "ntfy", "url": f"{ntfy.url}/alerts"}]
    assert "`receive = true`" in printed


def test_on_a_closed_server_it_gives_the_command_that_lets_taps_in(installation, tmp_path):
    with ntfy_server(tmp_path, private=True) as server:
        server.add_user("me", "s3cret")
        printed = installation.output("init", "--channel", "ntfy", "--url", server.url.replace("//", "//me:s3cret@"))
    topic = channels(installation)[0]["url"].rpartition("/")[2]
    assert f"ntfy access everyone {topic}-answers write-only" in printed
    assert "s3cret" not in printed
