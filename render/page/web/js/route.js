// The URL's fragment holds all state that is worth sharing: #tests?q=cart&status=failed&test=ID.

export function currentRoute() {
  const [view, query] = location.hash.slice(1).split(/\?(.*)/s);
  return { view, params: new URLSearchParams(query) };
}

/**
 * Changes some of the test list's parameters. Null removes one.
 * @param {Record<string, string | null>} changes
 * @param {{replace?: boolean}} [options] replace leaves no step for Back
 */
export function navigate(changes, { replace = false } = {}) {
  const { params } = currentRoute();
  for (const [name, value] of Object.entries(changes)) {
    if (value === null) params.delete(name);
    else params.set(name, value);
  }
  if (replace) location.replace(testsLink(params));
  else location.assign(testsLink(params));
}

/** @param {URLSearchParams | Record<string, string>} params */
export function testsLink(params) {
  const query = new URLSearchParams(params).toString();
  return query ? `#tests?${query}` : "#tests";
}
