"""Two tools and a resource, on the official Python SDK."""

from mcp.server import MCPServer

server = MCPServer("kitchen", version="1.0.0")


@server.tool(structured_output=False)
def scale(grams: float, servings: int) -> str:
    """Scale an amount"""
    return f"{grams * servings:g} g"


@server.tool(structured_output=False)
def burn() -> str:
    """Always fails"""
    raise RuntimeError("the oven is too hot")


@server.resource("recipe://bread", mime_type="text/plain")
def bread() -> str:
    """A recipe"""
    return "flour, water, salt"


server.run()
