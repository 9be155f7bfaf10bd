import { action } from '../lib/actions.js';
import { get, send } from '../lib/api.js';
import { muted, row } from '../lib/parts.js';
import { agreed, inline, preview } from '../lib/settings/changes.js';
import { asList, asSection } from '../lib/settings/draft.js';
import { pathOf } from '../lib/settings/items.js';
import { settingsPage } from '../lib/settings/page.js';
import { choiceOf } from '../lib/settings/schema.js';
import { t } from '../lib/text.js';

// move names the version that the list showed.
const move = ({ name, version }, before) => async () => {
  const body = { ...await get(pathOf('routes', name)), version, before };
  if (!await agreed(t('routes.move.ask', { name }), 'routes', await preview('routes', name, body), t('routes.move'), 'primary')) return false;
  return send('PUT', pathOf('routes', name), body);
};

function order(route, all) {
  const i = all.indexOf(route);
  return route.source === 'stored' && row(
    i > 0 && action('operator', t('settings.up'), move(route, all[i - 1].name)),
    i < all.length - 1 && action('operator', t('settings.down'), move(route, all[i + 2]?.name ?? '')));
}

const share = ({ name, weight, tier }) => [name, weight !== undefined && `× ${weight}`, tier > 1 && `(${t('tier', { n: tier })})`].filter(Boolean).join(' ');

const columns = (all) => [
  [t('setting.match'), ({ summary }) => (Object.keys(summary?.match ?? {}).length > 0 ? inline('routes', 'match', summary.match) : muted(t('routes.everything')))],
  [t('channels'), ({ summary }) => asList(summary?.channels).map(asSection).map(share).join(', ')],
  [t('setting.strategy'), ({ summary }) => choiceOf(summary?.strategy ?? 'weighted')],
  ['', (route) => all && order(route, all), 'controls'],
];

export const render = settingsPage({ kind: 'routes', columns, pageSize: 1000, about: 'routes.about' });
