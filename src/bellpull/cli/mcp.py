"""`bellpull mcp` and `bellpull gate`. A host starts them with every session, so they import little."""

from click import UNPROCESSED, FloatRange, argument, command, option

from bellpull.connect.mcp.stdio import McpHost
from bellpull.core import limits


@command()
def mcp() -> None:
    """Speak MCP over standard input and output.

    It offers the running server's tools, as BELLPULL_TOKEN or else as a worker.
    """
    from bellpull.connect.mcp.relay import StdioRelay

    StdioRelay(McpHost()).run()


@command(context_settings={"allow_interspersed_args": False})
@option("--allow", multiple=True, metavar="TOOL", help="A tool that runs without asking. Repeat it, or use commas.")
@option(
    "--wait",
    type=FloatRange(min=0),
    default=limits.MCP_WAIT_SECONDS,
    metavar="SECONDS",
    help=f"How long a call waits for you before the model is told to call again; {limits.MCP_WAIT_SECONDS} by default.",
)
@option("--name", help="What cards call the server. Otherwise its program's or package's name.")
@argument("command", nargs=-1, required=True, type=UNPROCESSED)
def gate(command: tuple[str, ...], allow: tuple[str, ...], wait: float, name: str | None) -> None:
    """Ask you before another MCP server runs a tool.

    Give this to the host in place of the server's own COMMAND. It asks as BELLPULL_TOKEN, or else as a worker.
    For example: bellpull gate --allow list_directory -- mcp-server-filesystem ~/notes
    """
    from bellpull.connect.gate.proxy import GateProxy
    from bellpull.connect.gate.server import GatedServer

    allowed = {tool.strip() for tools in allow for tool in tools.split(",")}
    raise SystemExit(GateProxy(McpHost(), GatedServer(command, name), allowed, wait).run())
