import { get } from '../lib/api.js';
import { keysCard } from '../lib/keys.js';
import { badge, card, failure, link, muted, row } from '../lib/parts.js';
import { paymentForm } from '../lib/payments.js';
import { pathOf } from '../lib/settings/items.js';
import { settingsPage } from '../lib/settings/page.js';
import { balanceFigures, statementCard } from '../lib/statement.js';
import { t } from '../lib/text.js';

const columns = () => [
  [t('setting.sender'), ({ summary }) => summary?.sender],
  [t('setting.login'), ({ summary }) => summary?.login],
  [t('tenants.pays'), ({ summary }) => [t(summary?.prepaid ? 'setting.prepaid' : 'tenants.postpaid'), ' ', summary?.suspended && badge('suspended')]],
];

async function money(path, params, memory) {
  const balance = await get(`${path}/balance`);
  const hasMoney = balance.prepaid || Number(balance.balance) !== 0;
  return {
    balance: card(hasMoney ? '' : t('balance'), hasMoney && balanceFigures(balance), !balance.prepaid && muted(t('tenants.not_prepaid')), paymentForm(path, balance, memory)),
    statement: hasMoney && await statementCard(`${path}/statement`, 'viewer', params, memory),
  };
}

async function overview({ name }, params, memory) {
  const path = pathOf('tenants', name);
  const [{ balance, statement }, keys] = await Promise.all([
    money(path, params, memory).catch((error) => ({ balance: failure(error) })), keysCard(`${path}/keys`, 'operator').catch(failure),
  ]);
  return [row(['messages', 'usage', 'campaigns', 'approvals'].map((page) => link(page, { tenant: name }, `${t(`page.${page}`)} →`))), balance, keys, statement];
}

export const render = settingsPage({ kind: 'tenants', columns, overview });
