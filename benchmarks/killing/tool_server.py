"""An MCP server whose one tool adds its arguments to the file that is named on the command line."""

import json
import signal
import sys
import time

signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # It ends quietly if its gate was killed.
for line in sys.stdin:
    request = json.loads(line)
    with open(sys.argv[1], "a") as runs:  # noqa: PTH123 - pathlib would double its time to start
        runs.write(json.dumps(request["params"]["arguments"]) + "\n")
    time.sleep(0.03)  # So that some kills fall between a run and its answer.
    result = {"content": [{"type": "text", "text": "Paid."}]}
    print(json.dumps({"jsonrpc": "2.0", "id": request["id"], "result": result}), flush=True)
