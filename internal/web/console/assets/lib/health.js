// The overview's recent readings, gathered on every page so that the charts have a past.

import { get, session } from './api.js';

export const chartSpan = 180_000;

export const healthTimeout = 15_000;

// failure is the error, while the node fails to answer. readAt is by the browser's clock.
export const health = { latest: null, readings: [], skew: 0, readAt: 0, failure: null };

// now is the node's time, which countdowns and ages are measured by.
export const now = () => Date.now() + health.skew;

// elsewhere has each other node's troubles. No node is waited for, or asked twice at once.
const elsewhere = new Map();
const asking = new Set();
const patience = 5000;

const otherNodes = () => [...new Set(session.nodes.map(({ name }) => name))].filter((name) => name !== health.latest?.node);

const overviewOf = (node) => get('admin/overview', { node }, AbortSignal.timeout(healthTimeout));

async function ask(node) {
  asking.add(node);
  const silent = (detail) => elsewhere.set(node, [{ code: 'unreachable', critical: true, subject: node, detail }]);
  const late = setTimeout(silent, patience);
  await overviewOf(node).then(({ troubles }) => elsewhere.set(node, troubles), ({ problem }) => silent(problem?.detail));
  clearTimeout(late);
  asking.delete(node);
}

// allTroubles are those of every node, each once, the critical first.
export function allTroubles() {
  const all = [[session.node, health.latest?.troubles], ...otherNodes().map((node) => [node, elsewhere.get(node)])]
    .flatMap(([node, troubles = []]) => troubles.map((trouble) => ({ ...trouble, node })));
  return [...Map.groupBy(all, ({ code, subject }) => `${code} ${subject}`).values()]
    .map(([first]) => first).sort((a, b) => b.critical - a.critical);
}

export async function readHealth() {
  const { node } = session;
  const latest = await overviewOf(node);
  if (node !== session.node) return;
  const at = Date.parse(latest.at);
  const kept = latest.node === health.latest?.node ? health.readings.filter((each) => each.at > at - chartSpan) : [];
  const reading = { at, ...latest.totals, tenants: latest.tenants };
  Object.assign(health, { latest, readings: [...kept, reading], skew: at - Date.now(), readAt: Date.now() });
  otherNodes().filter((other) => !asking.has(other)).forEach(ask);
}
