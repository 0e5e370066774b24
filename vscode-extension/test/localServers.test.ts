import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer, type RequestListener } from "node:http";
import type { AddressInfo } from "node:net";
import { test, type TestContext } from "node:test";
import { type LocalServer, servedModels } from "../src/localServers";

async function serve(context: TestContext, listener: RequestListener): Promise<LocalServer> {
  const server = createServer(listener).listen(0, "127.0.0.1");
  context.after(() => server.close().closeAllConnections());
  await once(server, "listening");
  return { name: "Ollama", port: (server.address() as AddressInfo).port };
}

function listing(...ids: string[]): RequestListener {
  const list = JSON.stringify({ data: ids.map((id) => ({ id })) });
  return (request, response) => response.end(request.url === "/v1/models" ? list : "");
}

test("a server's models are listed, but for those that only embed", async (context) => {
  const server = await serve(context, listing("coder:7b", "text-embedding-small"));
  assert.deepEqual(await servedModels([server]), [
    { server: "Ollama", baseUrl: `http://127.0.0.1:${server.port}/v1`, model: "coder:7b" },
  ]);
});

test("whatever else listens on a port costs only itself", async (context) => {
  const real = await serve(context, listing("coder"));
  const location = `http://127.0.0.1:${real.port}/v1/models`;
  const strangers = await Promise.all([
    serve(context, (_, response) => response.end("<html>")),
    serve(context, (_, response) => response.end('{"data": null}')),
    serve(context, (_, response) => response.writeHead(302, { location }).end()),
    serve(context, (request) => request.socket.destroy()),
    serve(context, () => undefined),
  ]);
  const text = { name: "A slip", port: String(real.port) as unknown as number };
  const found = await servedModels([...strangers, text, real]);
  assert.deepEqual(found, await servedModels([real]));
  assert.equal(found.length, 1);
});
