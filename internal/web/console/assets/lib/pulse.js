// The overview's recent readings, gathered on every page so that the charts have a past.

import { get, session } from './api.js';

export const chartSpan = 180_000;

export const pulseTimeout = 15_000;

// silence is the error, while the node fails to answer. takenAt is by the browser's clock.
export const pulse = { latest: null, readings: [], skew: 0, takenAt: 0, silence: null };

// now is the node's time, which countdowns and ages are measured by.
export const now = () => Date.now() + pulse.skew;

// elsewhere has each other node's troubles. No node is waited for, or asked twice at once.
const elsewhere = new Map();
const asking = new Set();
const patience = 5000;

const otherNodes = () => [...new Set(session.nodes.map(({ name }) => name))].filter((name) => name !== pulse.latest?.node);

const overviewOf = (node) => get('admin/overview', { node }, AbortSignal.timeout(pulseTimeout));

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
  const all = [[session.node, pulse.latest?.troubles], ...otherNodes().map((node) => [node, elsewhere.get(node)])]
    .flatMap(([node, troubles = []]) => troubles.map((trouble) => ({ ...trouble, node })));
  return [...Map.groupBy(all, ({ code, subject }) => `${code} ${subject}`).values()]
    .map(([first]) => first).sort((a, b) => b.critical - a.critical);
}

export async function takePulse() {
  const { node } = session;
  const latest = await overviewOf(node);
  if (node !== session.node) return;
  const at = Date.parse(latest.at);
  const kept = latest.node === pulse.latest?.node ? pulse.readings.filter((each) => each.at > at - chartSpan) : [];
  const reading = { at, ...latest.totals, tenants: latest.tenants };
  Object.assign(pulse, { latest, readings: [...kept, reading], skew: at - Date.now(), takenAt: Date.now() });
  otherNodes().filter((other) => !asking.has(other)).forEach(ask);
}
