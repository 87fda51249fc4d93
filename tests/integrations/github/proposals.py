WELCOME = "Thanks for opening this, @newcomer. Your steps are clear, and should be enough to reproduce the problem."


def request(kind, body=WELCOME, number=1, **changes):
    payload = {"body": body} if body else {}
    return {
        "kind": f"github.{kind}",
        "target": f"acme/widgets#{number}",
        "payload": payload,
        "summary": "Reply",
    } | changes


def propose(world, kind, body=WELCOME, number=1, *, actor="worker", **changes):
    return world.call(actor, "request_action", **request(kind, body, number, **changes))


def refusal(world, kind, body=WELCOME, number=1, *, actor="worker", **changes):
    return world.refused(actor, "request_action", **request(kind, body, number, **changes))


def state(world, receipt):
    return world.decision(receipt)["state"]
