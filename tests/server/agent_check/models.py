"""Scripted models for the sample requests."""

import json

from tests.support.agent import ScriptedAgent


def answers(*calls, reply=None):
    """A model that makes these calls, each a tool and its arguments. With no `reply`, it replies with their results."""

    def act(request):
        results = [request.call(tool, arguments) for tool, arguments in calls]
        return reply or json.dumps(results, ensure_ascii=False)

    return ScriptedAgent(answer=act)
