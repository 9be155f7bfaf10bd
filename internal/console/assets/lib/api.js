// Calls to the admin API, on the node that is chosen.

export const session = { caller: null, nodes: [], node: '' };

const roles = ['viewer', 'support', 'operator'];

export const may = (role) => roles.indexOf(session.caller.role) >= roles.indexOf(role);

export const queryOf = (values) => new URLSearchParams(Object.entries(values).filter(([, value]) => value));

// A failure's error has the problem document in its problem.
async function request(method, path, query, body) {
  const headers = sessionStorage.token ? { Authorization: `Bearer ${sessionStorage.token}` } : {};
  const response = await fetch(`${path}?${queryOf({ node: session.node, ...query })}`, { method, headers, body });
  if (response.ok) return response;
  const problem = await response.json().catch(() => ({ status: response.status, detail: response.statusText }));
  throw Object.assign(new Error(problem.detail), { problem });
}

export const get = async (path, query) => (await request('GET', path, query)).json();

export const send = (method, path, body, query) => request(method, path, query, body && JSON.stringify(body));

export const upload = async (path, query, body) => (await request('POST', path, query, body)).json();

export async function download(path, query) {
  const response = await request('GET', path, query);
  const link = document.createElement('a');
  link.download = response.headers.get('Content-Disposition').split('"')[1];
  link.href = URL.createObjectURL(await response.blob());
  link.click();
  URL.revokeObjectURL(link.href);
}

export const tenants = async () => (await get('admin/tenants')).items;
