// The overview's recent readings, gathered on every page so that the charts have a past.

import { get } from './api.js';

export const chartSpan = 180_000;

export const pulse = { latest: null, readings: [], skew: 0 };

// now is the node's time, which countdowns and ages are measured by.
export const now = () => Date.now() + pulse.skew;

export async function takePulse() {
  const latest = await get('admin/overview');
  const at = Date.parse(latest.at);
  const kept = latest.node === pulse.latest?.node ? pulse.readings.filter((each) => each.at > at - chartSpan) : [];
  const reading = { at, ...latest.totals, tenants: latest.tenants };
  Object.assign(pulse, { latest, readings: [...kept, reading], skew: at - Date.now() });
}
