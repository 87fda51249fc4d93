"""A real model behind llama.cpp. It is far too small to behave well, so this proves the wiring alone."""

from bellpull.agent.backends.configured import configured_agents
from bellpull.agent.turns.executor import read_verdict
from bellpull.core.config.agent import AgentConfig
from tests.support.llama import llama_server
from tests.support.requests import Judged, request_for


def test_a_chat_turn_and_a_verdict_reach_a_real_model(installation, sink, tmp_path):
    with llama_server(tmp_path) as url:
        table = {"model": "smollm2", "base_url": url, "plain": True}
        installation.configure({"type": "webhook", "url": sink.url}, tables={"agent": table})
        installation.start()
        answer = installation.call("chat", text="What is the capital of France?", wait_seconds=120)
        assert "Paris" in answer["reply"], answer

        backend = configured_agents(AgentConfig(**table), tmp_path).owners
        reply = backend.run(request_for("Is water wet?", verdict=Judged))
        assert read_verdict(reply, Judged)
