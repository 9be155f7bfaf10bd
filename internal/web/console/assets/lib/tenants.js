// The field that chooses a tenant: a list while there are few, and a search once there are many.

import { get } from './api.js';
import { h, show } from './dom.js';
import { input, select } from './parts.js';
import { place } from './place.js';
import { namesOf } from './settings/items.js';
import { t } from './text.js';

let suggested = [];

const options = () => suggested.map((value) => h('option', { value }));

async function suggest({ target }) {
  const q = target.value.trim();
  const page = await get('admin/settings/tenants', { q, limit: 20 }).catch(() => null);
  if (!page || q !== target.value.trim()) return;
  suggested = page.items.map(({ name }) => name);
  if (target.list) show(target.list, options());
}

// tenantChoice takes none, the label for choosing no tenant or null if one is needed, and optionally label, which words a name.
export async function tenantChoice({ none = t('any'), chosen = place().params.tenant, label = (name) => name, first = [] } = {}) {
  const names = await namesOf('tenants');
  if (names) return select('tenant', t('tenant'), [...none ? [['', none]] : [], ...[...new Set([...first, ...names])].map((name) => [name, label(name)])], chosen);
  return [input('tenant', t('tenant'), { value: chosen, placeholder: none, list: 'tenant-names', oninput: suggest }), h('datalist', { id: 'tenant-names' }, options())];
}

export const firstTenant = async () => (await get('admin/settings/tenants', { limit: 1 })).items[0]?.name;
