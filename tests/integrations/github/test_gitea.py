from datetime import timedelta

import pytest

from bellpull.core.clock import SystemClock, VirtualClock
from bellpull.core.config.github import GitHubConfig
from bellpull.integrations.github.client import GitHubClient
from bellpull.integrations.github.errors import GitHubRefused, TargetGone
from bellpull.integrations.github.targets import Target, read_target
from tests.support.gitea import REPO, gitea_server


def test_a_real_gitea_takes_a_comment_and_shows_it_as_ours(tmp_path):
    clock, body = VirtualClock(SystemClock().now()), "Thanks, 谢谢! 🎉\n\n<!-- bellpull:abc -->"
    with gitea_server() as gitea:
        config = GitHubConfig(**gitea.config)
        client = GitHubClient(config, clock, tmp_path)
        try:
            target = Target(REPO, gitea.add_issue("It wobbles"))
            gitea.add_comment(target.number, "Any news?")

            url = client.comment(target, body)

            assert gitea.comments(target.number) == ["Any news?", body]
            assert read_target(url, config) == target
            thread = client.thread(target)
            theirs, ours = thread.comments
            assert thread.title == "It wobbles"
            assert thread.author == "newcomer"
            assert thread.open is True
            assert thread.locked is False
            assert ours.body == body
            assert ours.url == url
            assert ours.author_id == client.account_id(target)
            assert client.is_maintainer(target, ours)
            assert not client.is_maintainer(target, theirs)
            later = gitea.add_issue("It still wobbles")
            listing = client.newest(REPO, None)
            assert [each.number for each in listing.threads] == [later, target.number]
            assert abs(listing.read_at - listing.threads[0].created_at) < timedelta(minutes=1)
            assert thread.pull_request is None
            with pytest.raises(TargetGone):
                client.thread(Target(REPO, 99))

            clock.set(clock.now() + timedelta(seconds=1))
            client.close_thread(target, "not_planned")
            gitea.lock(target.number)
            thread = client.thread(target)
            assert thread.open is False
            assert thread.locked is True

            clock.set(clock.now() + timedelta(seconds=1))
            gitea.archive()
            with pytest.raises(GitHubRefused, match="archived"):
                client.comment(target, "Too late.")
        finally:
            client.close()
