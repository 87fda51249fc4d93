import json

import pytest

from bellpull.core.errors import Invalid
from bellpull.server.simulation.run import simulate
from bellpull.server.simulation.script import read_script


def step(time, op, actor=None, **fields):
    return json.dumps({"at": f"2027-01-{time}:00-05:00", "op": op} | ({"as": actor} if actor else {}) | fields)


NIGHT = [
    step("13T23:00", "notification_settings", "owner", args={"timezone": "America/New_York"}),
    step("13T23:30", "notify_user", "worker:ci", args={"text": "Build is green"}, save="a"),
    step("14T01:00", "stop"),
    step("14T02:00", "notices", "owner"),
    step("14T03:00", "start"),
    step("14T07:00", "channel_down"),
    step("14T08:30", "channel_up"),
    step("14T09:00", "explain", "assistant", args={"id": "$a"}),
    step("14T09:00", "notify_user", "worker", args={"text": "$5"}),
    step("14T09:00", "end"),
]


def test_a_script_yields_results_errors_and_deliveries_in_order():
    _, held, down, delivery, story, _, literal = simulate(read_script("\n".join(NIGHT)))
    assert held["line"] == 2
    assert held["result"]["until"] == "2027-01-14T08:00:00-05:00"
    assert down["line"] == 4
    assert down["error"]["code"] == "unavailable"
    assert delivery["at"] == "2027-01-14T08:30:02-05:00"
    assert delivery["message"]["notices"] == [{"id": held["result"]["id"], "kind": "info", "source": "ci"}]
    assert story["result"]["status"] == "sent"
    assert literal["message"]["text"].endswith("$5")


def test_the_command_reads_a_file_as_windows_saves_it_and_touches_no_home(installation, tmp_path):
    path = tmp_path / "night.jsonl"
    path.write_bytes(b"\xef\xbb\xbf" + "\r\n\r\n".join(NIGHT).encode())
    lines = installation.output("simulate", str(path), BELLPULL_CHANNELS="not even JSON").splitlines()
    assert "Thu 2027-01-14 08:30:02 -0500  => message" in lines
    events = [
        json.loads(line)
        for line in installation.output("simulate", "-", "--json", stdin=path.read_bytes()).splitlines()
    ]
    assert [event["line"] for event in events if "line" in event] == [1, 3, 7, 15, 17]
    assert not installation.home.path.exists()


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("{oops", "Line 2 is not valid JSON"),
        (step("12T10:00", "end"), "Line 2 is earlier"),
        (step("14T10:00", "notify_user"), "needs `as`"),
        (step("14T10:00", "notify_user", "admin"), "the roles are"),
        (step("14T10:00", "stop", args={"now": True}), "takes no arguments"),
        (step("14T10:00", "notices", "owner", arg={}), "did you mean `args`?"),
        ('{"at": "2027-01-14T10:00", "op": "end"}', "timezone"),
    ],
)
def test_a_faulty_line_is_named_before_anything_runs(line, cause):
    with pytest.raises(Invalid) as caught:
        read_script(f"{NIGHT[0]}\n{line}")
    assert cause in caught.value.message
