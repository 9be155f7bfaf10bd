// Calls to the site's API. Those of the console go to the node that is chosen.

import { site } from '../site.js';
import { t } from './text.js';

export const session = { caller: null, nodes: [], node: '' };

// Files may take any time. Other calls are given up after this many milliseconds.
const patience = 60_000;

let pageReads = new AbortController();

export const may = (role) => site.may?.(session.caller, role) ?? site.roles.indexOf(session.caller.role) >= site.roles.indexOf(role);

export const queryOf = (values) => new URLSearchParams(Object.entries(values).filter(([, value]) => value));

// A browser refuses most characters in a header, so the token goes as its UTF-8
// bytes, with no control character, and the gateway is the one to judge it.
const bearer = (token) => `Bearer ${String.fromCharCode(...new TextEncoder().encode(token.replace(/\p{Cc}/gu, '\uFFFD')))}`;

// A refusal's error has the problem document in its problem.
async function request(method, path, query, options) {
  const headers = sessionStorage.token ? { Authorization: bearer(sessionStorage.token) } : {};
  const response = await fetch(`${site.root}${path}?${queryOf({ node: session.node, ...query })}`, { method, headers, cache: 'no-store', ...options }).catch((cause) => {
    throw new Error(t(method === 'GET' ? 'no_answer' : 'no_answer.change'), { cause });
  });
  if (response.ok) return response;
  // A token that was good has been revoked: the shell asks for another.
  if (response.status === 401 && session.caller) location.reload();
  const problem = await response.json().catch(() => ({ status: response.status, detail: `${response.status} ${response.statusText}` }));
  throw Object.assign(new Error([t(`problem.${problem.code}`), problem.detail].filter(Boolean).join(' ')), { problem });
}

export const get = async (path, query, signal = AbortSignal.any([pageReads.signal, AbortSignal.timeout(patience)])) =>
  (await request('GET', path, query, { signal })).json();

// abandonReads ends the reads that have no signal of their own. A browser has six
// connections to a host, and a silent node would soon hold them all.
export function abandonReads() {
  pageReads.abort();
  pageReads = new AbortController();
}

export const send = (method, path, body, query) =>
  request(method, path, query, { body: body && JSON.stringify(body), signal: AbortSignal.timeout(patience) });

export const answer = async (...call) => (await send(...call)).json();

export const upload = async (path, query, body) => (await request('POST', path, query, { body })).json();

export function save(name, blob) {
  const link = document.createElement('a');
  link.download = name;
  link.href = URL.createObjectURL(blob);
  link.click();
  URL.revokeObjectURL(link.href);
}

// download saves an answer as a file. With a body, that is the answer to an upload.
export async function download(path, query, body) {
  const response = await request(body ? 'POST' : 'GET', path, query, { body });
  save(response.headers.get('Content-Disposition').split('"')[1], await response.blob());
}
