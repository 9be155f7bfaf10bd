// The overview's recent readings, gathered on every page so that the charts have a past.

import { get, session } from './api.js';

export const chartSpan = 180_000;

export const pulse = { latest: null, readings: [], skew: 0 };

// now is the node's time, which countdowns and ages are measured by.
export const now = () => Date.now() + pulse.skew;

// elsewhere has each other node's troubles. No node is waited for, or asked twice at once.
const elsewhere = new Map();
const asking = new Set();
const patience = 5000;

const otherNodes = () => [...new Set(session.nodes.map(({ name }) => name))].filter((name) => name !== pulse.latest?.node);

async function ask(node) {
  asking.add(node);
  const silent = (detail) => elsewhere.set(node, [{ code: 'unreachable', critical: true, subject: node, detail }]);
  const late = setTimeout(silent, patience);
  await get('admin/overview', { node }).then(({ troubles }) => elsewhere.set(node, troubles), ({ message }) => silent(message));
  clearTimeout(late);
  asking.delete(node);
}

// allTroubles are those of every node, each once, the critical first.
export function allTroubles() {
  const all = [[session.node, pulse.latest?.troubles], ...otherNodes().map((node) => [node, elsewhere.get(node)])]
    .flatMap(([node, troubles = []]) => troubles.map((trouble) => ({ ...trouble, node })));
  return [...Map.groupBy(all, ({ code, subject }) => `${code} ${subject}`).values()]
    .map(([first]) => first).sort((a, b) => b.critical - a.critical);
}

export async function takePulse() {
  const latest = await get('admin/overview');
  const at = Date.parse(latest.at);
  const kept = latest.node === pulse.latest?.node ? pulse.readings.filter((each) => each.at > at - chartSpan) : [];
  const reading = { at, ...latest.totals, tenants: latest.tenants };
  Object.assign(pulse, { latest, readings: [...kept, reading], skew: at - Date.now() });
  otherNodes().filter((node) => !asking.has(node)).forEach(ask);
}
