"""`bellpull run`, and `bellpull replay` on what it sent."""

import os
import pty
import select
import signal
import subprocess

from tests.support.installation import COMMAND
from tests.support.programs import wait_for


def test_output_and_exit_code_pass_through_and_the_last_lines_are_reported(served, sink):
    script = r"seq 30; printf '10%%\r\033[31m100%%\033[0m\n```\n'; sleep 0.2; echo broken >&2; exit 7"
    done = served.run("run", "--lines", "4", "--", "sh", "-c", script, "hunter2")
    assert done.returncode == 7
    assert done.stderr == "broken\n"
    assert done.stdout[:4] == "1\n2\n"
    (message,) = wait_for(lambda: sink.received)
    assert message["title"] == "sh failed"
    assert message["notices"][0]["kind"] == "failed"
    assert "Exit code 7" in message["text"]
    assert message["text"].endswith("````\n30\n100%\n```\nbroken\n````")

    printed = served.output("run", "--only-failures", "cat", stdin="typed")
    assert printed == "typed"
    done = served.run("run", "no-such-program")
    assert done.returncode == 127
    printed = served.output("run", "--name", "Nightly", "echo", "--json")
    assert printed == "--json\n"
    wait_for(lambda: len(sink.received) == 3)
    assert [each["title"] for each in sink.received[1:]] == ["no-such-program failed", "Nightly is done"]
    printed = served.output("replay", "--set", "max_per_hour=1")
    assert "would have been 1 interruption, not 3" in printed


def test_with_bellpull_down_the_command_still_decides_the_exit_code(installation):
    done = installation.run("run", "sh", "-c", "sleep 3 & echo out")
    assert done.returncode == 0
    assert done.stdout == "out\n"
    assert "The notice is kept" in done.stderr


def test_shortening_the_output_uncovers_no_secret(served, sink):
    line = "x" * 170 + " postgres://app:hunter2hunter2hunter2@db.example.org/shop"
    served.output("run", "echo", line)
    # The kept end of this one begins inside the password.
    served.output("run", "--name", "Long", "cat", stdin=f"postgres://app:{'hunter2' * 9}@db/{'y' * 65_490}\nLast\n")
    wait_for(lambda: len(sink.received) == 2)
    assert "hunter" not in str([each["text"] for each in sink.received])


def test_a_terminal_stays_a_terminal_and_a_signal_reaches_the_command(installation):
    ours, theirs = pty.openpty()
    command = [*COMMAND, "run", "sh", "-c", "test -t 1 && echo terminal; exec sleep 60"]
    with subprocess.Popen(command, env=installation.environ, stdout=theirs, stderr=theirs) as process:
        assert os.read(ours, 100).startswith(b"terminal")
        process.send_signal(signal.SIGTERM)
        assert process.wait(30) == 128 + signal.SIGTERM
    os.close(ours)
    os.close(theirs)


def test_a_non_blocking_output_loses_nothing(installation):
    reader, writer = os.pipe()
    os.set_blocking(writer, False)
    command = [*COMMAND, "run", "head", "-c", "300000", "/dev/zero"]
    with (
        subprocess.Popen(command, env=installation.environ, stdout=writer) as process,
        os.fdopen(reader, "rb") as output,
    ):
        wait_for(lambda: not select.select([], [writer], [], 0)[1])
        os.close(writer)
        assert len(output.read()) == 300_000
        assert process.wait(30) == 0


def test_a_signal_ends_the_wait_for_a_child_that_keeps_writing(installation):
    script = "(while kill -0 $$ 2>/dev/null; do sleep 0.1; done; while echo left; do sleep 0.1; done) & exit 5"
    command = [*COMMAND, "run", "sh", "-c", script]
    with subprocess.Popen(command, env=installation.environ, stdout=subprocess.PIPE) as process:
        assert [process.stdout.readline() for _ in range(2)] == [b"left\n"] * 2
        process.terminate()
        assert process.wait(30) == 5
