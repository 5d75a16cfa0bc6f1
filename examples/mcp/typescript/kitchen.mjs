// Two tools and a resource, on the official TypeScript SDK.
import { McpServer } from "@modelcontextprotocol/server";
import { StdioServerTransport } from "@modelcontextprotocol/server/stdio";
import { z } from "zod";

const server = new McpServer({ name: "kitchen", version: "1.0.0" });

server.registerTool(
  "scale",
  { description: "Scale an amount", inputSchema: z.object({ grams: z.number(), servings: z.int() }) },
  ({ grams, servings }) => ({ content: [{ type: "text", text: `${grams * servings} g` }] }),
);

server.registerTool("burn", { description: "Always fails" }, () => {
  throw new Error("the oven is too hot");
});

server.registerResource(
  "bread",
  "recipe://bread",
  { description: "A recipe", mimeType: "text/plain" },
  (uri) => ({
    contents: [{ uri: uri.href, mimeType: "text/plain", text: "flour, water, salt" }],
  }),
);

await server.connect(new StdioServerTransport());
