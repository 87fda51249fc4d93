"""Operations that list the channels and send a test message through them."""

import secrets
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from typing import Any

from bellpull.core.callers import BELLPULL, Role
from bellpull.core.clock import Clock
from bellpull.core.db.database import Database
from bellpull.core.interfaces.channel import Channel, Message, SendStatus, send_whole
from bellpull.core.interfaces.interactive_channel import InteractiveChannel
from bellpull.core.operations import AfterCommit, Call, operation
from bellpull.core.operations.fields import Arguments
from bellpull.core.zone import owner_zone
from bellpull.notices import channel_failures
from bellpull.notices.active_channels import ChannelFailure, Channels
from bellpull.notices.schemas import ChannelList, ChannelTest, ChannelTestArguments, ChannelTests, ChannelView

# A test respects a pause up to this long. A longer one is a quota, which the owner may have had raised meanwhile.
RESPECTED_PAUSE = timedelta(hours=1)


class ChannelOperations:
    def __init__(self, channels: Channels, database: Database, clock: Clock) -> None:
        self._channels = channels
        self._database = database
        self._clock = clock

    @operation(Role.OWNER, read_only=True)
    def list_channels(self, call: Call, args: Arguments) -> ChannelList:
        """List the channels in order of preference, each with its present problem, if any."""
        active, zone = self._channels.active(call.tx, call.now), owner_zone(call.tx)
        views = []
        for channel in self._channels.all:
            on, failure = channel.name in active.names, active.failure(channel.name)
            if on or channel is not self._channels.default:
                since, problem = (failure.since.astimezone(zone), failure.cause) if failure else (None, None)
                views.append(ChannelView(name=channel.name, on=on, failing_since=since, problem=problem))
        return ChannelList(channels=views)

    @operation(Role.OWNER)
    def test_channels(self, call: Call, args: ChannelTestArguments) -> AfterCommit[ChannelTests]:
        """Send a test message through each channel now, past every hold, and report how each attempt went."""
        active = self._channels.active(call.tx, call.now)
        wanted = active.names
        if args.name and (args.name,) != wanted:  # The local channel is on without being configured.
            wanted = (self._channels.named(args.name).name,)
        chosen = [channel for channel in self._channels.all if channel.name in wanted]

        def finish() -> ChannelTests:
            with ThreadPoolExecutor() as pool:
                tests = list(pool.map(lambda each: self._test(each, active.state.troubles.get(each.name)), chosen))
            return ChannelTests(ok=all(test.ok for test in tests), channels=tests)

        return AfterCommit(finish)

    def _test(self, channel: Channel[Any], failure: ChannelFailure | None) -> ChannelTest:
        began = self._clock.now()
        if failure and failure.rate_limited and failure.waiting(began) and failure.retry_at <= began + RESPECTED_PAUSE:
            wait = (failure.retry_at - began).total_seconds()
            problem = f"not tried: it asked for a pause of {wait:.0f} s more"
            return ChannelTest(name=channel.name, ok=False, problem=problem)
        text = "This is a test. Messages from your agents can reach you here."
        test = Message(f"msg_test_{secrets.token_hex(10)}", None, text, origin=BELLPULL, headline=f"{BELLPULL} · Test")
        result = send_whole(channel, test, began)
        if result.status in (SendStatus.SENT, SendStatus.RATE_LIMITED):
            # The outbox must know of either: what waits may be sent now, or must wait as the service asked.
            with self._database.write() as tx:
                channel_failures.note_result(tx, channel.name, result, began, self._clock.now())
        detail = None if result.ok else result.detail
        two_way = result.ok and isinstance(channel, InteractiveChannel) and not channel.send_only
        return ChannelTest(name=channel.name, ok=result.ok, problem=detail, reason=result.reason, two_way=two_way)
