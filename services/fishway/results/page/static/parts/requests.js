// One request to the server. A refusal is thrown with the server's own words.
export async function request(method, path, body, headers = {}) {
  let response;
  try {
    const sent = method === "GET" ? {} : { body: JSON.stringify(body ?? {}) };
    response = await fetch(path, { method, headers: { "content-type": "application/json", ...headers }, ...sent });
  } catch {
    throw new Error("fishway does not answer. Check that it is running, and try again.");
  }
  if (response.ok) return response;
  const details = await response.json().catch(() => ({}));
  const message = details.error ?? `fishway has a fault (${response.status}). Its log has the cause.`;
  throw Object.assign(new Error(message), { status: response.status, details });
}
