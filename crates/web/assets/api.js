// Requests to the server.

const token = new URLSearchParams(location.search).get("token");

/** How long a write may take before the page says that it is not confirmed. */
const PATIENCE_MS = 30_000;

/** No answer came, so a write may or may not have happened. */
class NoAnswer extends Error {
  constructor() {
    super("rarefind is not answering; check that it is still running");
  }
}

/** The status of a write that was based on a state that has changed since. */
export const STALE = 409;

/** The status of a request that would show the lead opinions that they are blind to. */
export const UNBLINDS = 428;

/** The server answered with an error. */
class Failure extends Error {
  constructor(status, reason) {
    super(reason);
    this.status = status;
  }
}

/** A failure of the server's own can come after the write, unless it says otherwise. */
export const isSurelyUnsaved = ({ status, message }) =>
  status < 500 || message.startsWith("nothing was saved");

export function address(path, query = {}) {
  return `api/${path}?${new URLSearchParams({ ...query, token })}`;
}

async function request(url, options, read = (response) => response.json()) {
  const lost = () => Promise.reject(new NoAnswer());
  const response = await fetch(url, options).catch(lost);
  if (!response.ok) throw new Failure(response.status, await response.text().catch(lost));
  return read(response).catch(lost);
}

export function get(path, query) {
  return request(address(path, query));
}

export function getFile(path, query) {
  return request(address(path, query), {}, (response) => response.blob());
}

export function post(path, body) {
  return request(address(path), {
    method: "POST",
    headers: { "content-type": "application/json" },
    body: JSON.stringify(body),
    signal: AbortSignal.timeout(PATIENCE_MS),
  });
}

export function upload(path, files, choices) {
  const body = new FormData();
  body.append("choices", JSON.stringify(choices));
  for (const file of files) body.append("file", file);
  return request(address(path), { method: "POST", body });
}

/** Names a write, so that it counts once however often it is sent. `randomUUID` needs HTTPS. */
export function requestId() {
  return crypto.getRandomValues(new Uint32Array(4)).join("-");
}
