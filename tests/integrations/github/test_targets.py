import pytest

from bellpull.core.config.github import GitHubConfig
from bellpull.core.errors import Invalid
from bellpull.integrations.github.targets import Target, read_target

CONFIG = GitHubConfig(repos=["Acme/Widgets", "acme/kit.js"], token="unused", api_url="http://127.0.0.1:3000/git/api/v1")


@pytest.mark.parametrize(
    "text",
    [
        "acme/widgets#12",
        " ACME/Widgets#012\n",
        "https://github.com/acme/widgets/issues/12",
        "HTTP://WWW.GitHub.com/Acme/Widgets/Issues/12/",
        "github.com/acme/widgets/pull/12",
        "https://github.com/acme/widgets/pull/12/files?diff=split&w=1",
        "https://github.com/acme/widgets/pull/12/files/1a2b..3c4d#diff-9",
        "https://github.com/acme/widgets/issues/12#issuecomment-345",
        "github.com/acme/widgets/issues/12?from=https://example.com/acme/widgets/issues/13#14",
        "http://127.0.0.1:3000/git/acme/widgets/pulls/12",
        "http://127.0.0.1:3000/git/api/v1/repos/acme/widgets/issues/12",
    ],
)
def test_every_way_of_writing_a_target_gives_the_same_one(text):
    target = read_target(text, CONFIG)
    assert str(target) == "acme/widgets#12"
    assert target == Target.parse(str(target)) == Target("Acme/Widgets", 12)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("acme/gadgets#12", "acme/gadgets is not among"),
        ("https://github.com/acme/widgets-fork/issues/12", "acme/widgets-fork is not among"),
        *[
            (text, "does not name")
            for text in ("", "#12", "acme/widgets", "acme/widgets#0", "acme/widgets#-1", "acme/widgets#1 and #2")
        ],
        ("acme/widgets#１２", "does not name"),
        ("acme/\N{KELVIN SIGN}it.js#1", "does not name"),
        pytest.param("acme/widgets#" + "9" * 5000, "does not name", id="endless number"),
        ("https://example.com/acme/widgets/issues/12", "on neither"),
        ("https://github.com.example.com/acme/widgets/issues/12", "on neither"),
        ("https://github.com@example.com/acme/widgets/issues/12", "on neither"),
        ("https://example.com\\@github.com/acme/widgets/issues/12", "well-formed"),
        ("https://github.com/acme/widgets/issues/1\n2", "well-formed"),
        ("ftp://github.com/acme/widgets/issues/12", "well-formed"),
        ("https://[github.com/acme/widgets/issues/12", "well-formed"),
        ("https://github.com/acme/widgets", "not that of an issue"),
        ("https://github.com/acme/widgets/discussions/12", "not that of an issue"),
        ("https://github.com/acme/widgets/issues/12abc", "not that of an issue"),
        ("https://github.com/acme/widgets/issues/12/../13", "not that of an issue"),
    ],
)
def test_anything_else_is_refused_with_its_cause(text, cause):
    with pytest.raises(Invalid, match=cause):
        read_target(text, CONFIG)
