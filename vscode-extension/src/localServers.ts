/** Finding the models of servers that run on this machine. */

export interface LocalServer {
  name: string;
  port: number;
}

export interface ServedModel {
  server: string;
  baseUrl: string;
  model: string;
}

const PATIENCE_MS = 1500;

/** A port that is closed, slow or in other hands gives no models. No key is sent. */
export async function servedModels(servers: LocalServer[]): Promise<ServedModel[]> {
  const found = await Promise.all(servers.map((server) => modelsOf(server).catch(() => [])));
  return found.flat();
}

async function modelsOf({ name, port }: LocalServer): Promise<ServedModel[]> {
  // A setting is not held to its schema, and text here could name another host.
  if (!Number.isInteger(port)) return [];
  const baseUrl = `http://127.0.0.1:${port}/v1`;
  const signal = AbortSignal.timeout(PATIENCE_MS);
  const response = await fetch(`${baseUrl}/models`, { redirect: "error", signal });
  const { data } = (await response.json()) as { data: { id: unknown }[] };
  return data.flatMap(({ id }) =>
    // The list does not say what a model is for, and LM Studio always brings one for embeddings.
    typeof id === "string" && !/embed/i.test(id) ? [{ server: name, baseUrl, model: id }] : [],
  );
}
