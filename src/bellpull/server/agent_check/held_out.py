"""The sample requests that are kept unseen while prompts and tools are tuned. Never tune against these."""

from bellpull.server.agent_check.samples import SampleRequest

HELD_OUT: list[SampleRequest] = []
