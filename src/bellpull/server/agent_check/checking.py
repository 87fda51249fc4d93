"""Chooses the model and the requests, and plays them until they are done or there is no point in going on."""

import time
from collections.abc import Iterator, Sequence

from pydantic import ValidationError

from bellpull.agent.backends.interface import Backend, FailureReason
from bellpull.agent.backends.model import ModelBackend
from bellpull.core.config.agent import AgentConfig
from bellpull.core.errors import Invalid, Unavailable
from bellpull.core.validation import describe
from bellpull.server.agent_check.held_out import HELD_OUT
from bellpull.server.agent_check.playing import PlayedRequest, sample_player
from bellpull.server.agent_check.requests import TUNED
from bellpull.server.agent_check.samples import SampleGroup, SampleRequest

SAMPLES = [each for group in SampleGroup for each in (*TUNED, *HELD_OUT) if each.group is group]
# The waits, in seconds, before a request is played again on a service that is busy.
BUSY_WAITS = (20, 40, 60)
MOST_TOO_SLOW = 3

_OTHER_MODEL = "To check a model by itself, give --model, as in `--model anthropic:claude-haiku-4-5`."
_NEEDS = "It needs tool calling, and a context of 8,000 tokens or more."


def choose_samples(names: Sequence[str]) -> list[SampleRequest]:
    """Each name is a group's, a request's, `tuned` or `held-out`. With none, all are chosen."""

    def names_of(sample: SampleRequest) -> set[str]:
        return {sample.name, sample.group, "held-out" if sample in HELD_OUT else "tuned"}

    wanted = {name.strip().lower() for name in names}
    if unknown := wanted.difference(*map(names_of, SAMPLES)):
        hint = f"The groups are {', '.join(SampleGroup)}. `--list` shows the requests."
        raise Invalid(f"There is no request or group {min(unknown)!r}.", hint)
    return [each for each in SAMPLES if not wanted or wanted & names_of(each)]


def choose_model(config: AgentConfig | None, model: str | None, base_url: str | None) -> AgentConfig:
    """The model named on the command line, which is given nothing of the configured one's; or else that one."""
    if model is not None:
        try:
            return AgentConfig.model_validate({"model": model, "base_url": base_url})
        except ValidationError as error:
            raise Invalid(describe(error, AgentConfig, noun="option"), "Correct --model or --base-url.") from None
    if base_url is not None:
        raise Invalid("--base-url goes only with --model.", "Give the model's name too.")
    if config is None or not (config.model or config.command):
        raise Invalid("No agent is configured.", f"Add [agent] to config.toml, with a `model`. {_OTHER_MODEL}")
    return config


def open_plain_model(config: AgentConfig, *, named: bool) -> ModelBackend:
    """Refuses an agent that has its own ways to act, since it could carry a request out on the owner's real data."""
    risk = "It could carry out the made-up requests on your real data, so it is not checked."
    if config.command:
        raise Invalid(f"The agent is a command, with its own shell and memory. {risk}", _OTHER_MODEL)
    backend = ModelBackend(config)
    if not (backend.plain or (named and config.base_url)):
        hint = "If it is a bare model, as on Ollama or llama.cpp, put `plain = true` under [agent]."
        raise Invalid(f"The agent may have its own shell or memory. {risk}", f"{hint} {_OTHER_MODEL}")
    backend.plain = True
    backend.check()
    return backend


def play_all(samples: Sequence[SampleRequest], backend: Backend, seconds: float) -> Iterator[PlayedRequest]:
    """Raises `Unavailable` at a failure that is not the model's own, or once it has been too slow several times."""
    too_slow = 0
    with sample_player() as player:
        for sample in samples:
            played = player.play(sample, backend, seconds)
            for wait in BUSY_WAITS:
                if played.reason is FailureReason.BUSY:
                    time.sleep(wait)
                    played = player.play(sample, backend, seconds)
            if played.reason in (FailureReason.SERVICE, FailureReason.BUSY):
                raise Unavailable(str(played.failure), f"Check the model's name, address and key. {_NEEDS}")
            # A context that the model has filled with its own calls is its own failure.
            if played.reason is FailureReason.CONTEXT and not played.calls:
                raise Unavailable(str(played.failure), f"Start the model with a larger context. {_NEEDS}")
            yield played
            too_slow = too_slow + 1 if played.reason is FailureReason.SLOW else 0
            if too_slow == MOST_TOO_SLOW:
                message = f"The model took over {seconds:g} seconds {MOST_TOO_SLOW} times in a row."
                raise Unavailable(message, "Use a faster one, or raise `timeout_seconds` under [agent].")
