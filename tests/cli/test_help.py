import re

import click
import pytest
from click.testing import CliRunner

from bellpull.cli.main import bellpull

COMMANDS = bellpull.list_commands(click.Context(bellpull))


def run(*words):
    return CliRunner().invoke(bellpull, words, catch_exceptions=False, terminal_width=78)


def test_help_fits_one_screen_and_points_to_the_rest():
    lines = run("--help").stdout.splitlines()
    assert len(lines) <= 40
    assert lines[lines.index("Set up:") + 1].startswith("  init ")
    assert "bellpull help all" in lines[-1]


def test_help_all_lists_every_command():
    assert re.findall(r"^  ([a-z]+)  ", run("help", "all").stdout, re.MULTILINE) == COMMANDS


@pytest.mark.parametrize("words", [[], ["token", "create"], *([name] for name in COMMANDS)], ids=" ".join)
def test_help_with_a_command_is_that_commands_help(words):
    shown = run("help", *words)
    assert shown.stdout.startswith(" ".join(["Usage: bellpull", *words]))
    assert shown.stdout == run(*words, "--help").stdout


@pytest.mark.parametrize("words", [["aprove", "d1"], ["help", "aprove"]])
def test_a_mistyped_command_gets_a_suggestion(words):
    done = run(*words)
    assert done.exit_code == 2
    assert "Did you mean 'approve'?" in done.stderr
