// Addresses such as #/review?camera=2. All that a view shows follows from its address, so any can be shared.
export function queryText(query) {
  const given = Object.entries(query).filter(([, value]) => value != null && value !== "");
  return given.length ? `?${new URLSearchParams(given)}` : "";
}

export const link = (view, query = {}) => `#/${view}${queryText(query)}`;

export function go(view, query) {
  if (location.hash === link(view, query)) dispatchEvent(new Event("hashchange"));
  else location.hash = link(view, query);
}

export function currentPlace() {
  const [, view, query] = location.hash.match(/^#?\/?([^?]*)(.*)/s);
  return { view, query: Object.fromEntries(new URLSearchParams(query)) };
}
