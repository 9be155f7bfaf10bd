import { get, session } from '../lib/api.js';
import { card, facts, failure, muted } from '../lib/parts.js';
import { balanceFigures, statementCard } from '../lib/statement.js';
import { t, time, word } from '../lib/text.js';
import { usageTable } from '../lib/usage.js';

export const every = 10_000;

const details = ({ tenant, prepaid, currency, senders = [], class: kind, key, scope }) => card(t('account.details'), facts([
  [t('account.name'), tenant],
  [t('account.billing'), t(prepaid ? 'account.prepaid' : 'account.postpaid', { currency })],
  [t('account.senders'), senders.join(', ')],
  [t('account.class'), word(kind)],
  [t('account.key'), [key?.name && `${key.name} · `, t(`keys.scope.${scope}`), key?.expires_at && muted(' ', t('account.key.expires', { time: time(key.expires_at) }))]],
]));

async function thisMonth() {
  const { items } = await get('v1/usage');
  return card(t('account.month'), usageTable(items, t('day'), (r) => r.day));
}

export async function render(params, memory) {
  const { caller } = session;
  if (!caller.prepaid) return [details(caller), await thisMonth().catch(failure)];
  const [balance, statement] = await Promise.all([get('v1/balance'), statementCard('v1/statement', 'read', params, memory)]);
  return [card('', balanceFigures(balance)), statement, details(caller)];
}
