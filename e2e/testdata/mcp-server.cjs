// An MCP server with two tools that answer with the name it was given. It leaves a file to show that it started.
const name = process.argv[2];
require("fs").writeFileSync(`started-${name}`, "");

const results = {
  initialize: (params) => ({
    protocolVersion: params.protocolVersion,
    capabilities: { tools: {} },
    serverInfo: { name, version: "1" },
  }),
  "tools/list": () => ({
    tools: ["ping", "wipe"].map((tool) => ({ name: tool, description: tool, inputSchema: { type: "object" } })),
  }),
  "tools/call": (params) => ({ content: [{ type: "text", text: `${params.name} from ${name}` }] }),
};

require("readline").createInterface({ input: process.stdin }).on("line", (line) => {
  const { id, method, params } = JSON.parse(line);
  if (id === undefined) return;
  const answer = results[method] ? { result: results[method](params) } : { error: { code: -32601, message: method } };
  console.log(JSON.stringify({ jsonrpc: "2.0", id, ...answer }));
});
