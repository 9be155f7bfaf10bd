// The API's paths for tenants, channels, routes and plans.

import { get } from '../api.js';

export const pathOf = (kind, name) => `admin/${kind}/${encodeURIComponent(name)}`;

// settingsOf leaves out what an answer says about the item, and the name, which the path has.
export const settingsOf = ({ name, version, source, secrets, before, ...settings }) => settings;

// namesOf gives null when there are more than a list to choose from should hold.
export async function namesOf(kind) {
  const { items, next } = await get(`admin/settings/${kind}`, { limit: 200 });
  return next ? null : items.map(({ name }) => name);
}
