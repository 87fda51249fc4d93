"""A server that appends each line that it gets to a file, and whose tools end in every way that a real one can."""

import json
import os
import sys
from pathlib import Path


def say(**message):
    print(json.dumps({"jsonrpc": "2.0"} | message), flush=True)


for line in sys.stdin:
    with Path(sys.argv[1]).open("a") as log:
        log.write(line)
    request = json.loads(line)
    params = request.get("params", {})
    if "id" not in request or "method" not in request:
        continue
    match params.get("name"):
        case "crash":
            print('{"jsonrpc": "2.0", "id"', end="", flush=True)
            sys.exit(9)
        case "slow":
            say(method="notifications/progress", params={"progressToken": "p", "progress": 1})
        case "environment":
            say(id=request["id"], result=dict(os.environ))
        case "question" if "requestState" not in params:
            say(id=request["id"], result={"resultType": "input_required", "requestState": "asked"})
        case _:
            say(id=request["id"], result={"content": [{"type": "text", "text": "done"}]})
