// The portal's pages, and following the key's account.

import { get, session } from './lib/api.js';
import { h, show } from './lib/dom.js';
import { rearrange } from './lib/gestures.js';
import { drawMenu } from './lib/menu.js';
import { muted, notice } from './lib/parts.js';
import { allowedPages, banner, currentPage, startShell } from './lib/shell.js';
import { t } from './lib/text.js';
import * as account from './pages/account.js';
import * as campaigns from './pages/campaigns.js';
import * as keys from './pages/keys.js';
import * as messages from './pages/messages.js';
import * as optouts from './pages/optouts.js';
import * as privacy from './pages/privacy.js';
import * as reference from './pages/reference.js';
import * as replies from './pages/replies.js';
import * as reports from './pages/reports.js';
import * as signatures from './pages/signatures.js';
import * as templates from './pages/templates.js';
import * as uploads from './pages/uploads.js';
import * as usage from './pages/usage.js';
import * as webhook from './pages/webhook.js';

const pages = { account, reports, messages, replies, uploads, campaigns, templates, signatures, optouts, privacy, usage, keys, webhook, reference };
const followEvery = 5000;

function drawFrame() {
  const { tenant, key, scope, suspended, funds } = session.caller;
  document.title = `${tenant} · Shortwire`;
  drawMenu(allowedPages(), currentPage(), { footer: [h('b', {}, tenant), muted(key?.name && `${key.name} · `, t(`keys.scope.${scope}`))] });
  rearrange(() => show(banner,
    suspended && notice('bad', t('account.suspended')),
    funds === 'exhausted' && currentPage() !== 'account' && notice('bad', t('account.exhausted')),
    funds === 'low' && notice('warn', t('account.low'))));
}

async function signIn() {
  const read = (path) => get(path, {}, AbortSignal.timeout(2 * followEvery));
  const caller = await read('v1/account');
  session.caller = { ...caller, role: caller.scope, funds: caller.prepaid && (await read('v1/balance')).state };
}

// follow also notices a revoked key on a page that asks for nothing. The open page tells of any other failure.
async function follow() {
  if (!document.hidden) await signIn().then(drawFrame, () => {});
  setTimeout(follow, followEvery);
}

startShell({ pages, signIn, drawFrame, started: () => setTimeout(follow, followEvery) });
