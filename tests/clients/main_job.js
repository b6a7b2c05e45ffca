// node main_job.js LAUNCHER PROTOCOL_VERSION: search, read the top page to its end, print it all.
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";

const [command, version] = process.argv.slice(2);
const options =
  version < "2026"
    ? { supportedProtocolVersions: [version] }
    : { versionNegotiation: { mode: { pin: version } } };
const client = new Client({ name: "tests", version: "1" }, options);
await client.connect(new StdioClientTransport({ command, env: process.env, stderr: "ignore" }));

const call = async (name, args) =>
  JSON.parse((await client.callTool({ name, arguments: args })).content[0].text);

const { tools } = await client.listTools();
const search = await call("web_search", { queries: ["trio nursery"] });
let reply = await call("web_fetch", { url: search.sources[0].url });
let text = reply.content;
while (reply.next_cursor) {
  reply = await call("web_fetch", { cursor: reply.next_cursor });
  text += reply.content;
}
const stored = await client.readResource({ uri: `evidence://${reply.evidence_id}` });
const refused = await client.callTool({ name: "web_fetch", arguments: {} });
console.log(
  JSON.stringify({
    version: client.getNegotiatedProtocolVersion(),
    tools: tools.map((tool) => tool.name),
    text,
    stored: JSON.parse(stored.contents[0].text).content,
    isError: refused.isError,
  }),
);
await client.close();
