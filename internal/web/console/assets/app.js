// The console's pages, and following the gateway's health and the token's role.

import { get, session } from './lib/api.js';
import { show } from './lib/dom.js';
import { drawConsoleMenu } from './lib/frame.js';
import { rearrange } from './lib/gestures.js';
import { notice } from './lib/parts.js';
import { health, healthTimeout, readHealth } from './lib/health.js';
import { banner, reopen, startShell } from './lib/shell.js';
import { span, t } from './lib/text.js';
import { content, draw } from './lib/visit.js';
import * as actors from './pages/actors.js';
import * as approvals from './pages/approvals.js';
import * as audit from './pages/audit.js';
import * as campaigns from './pages/campaigns.js';
import * as channels from './pages/channels.js';
import * as held from './pages/held.js';
import * as lists from './pages/lists.js';
import * as messages from './pages/messages.js';
import * as overview from './pages/overview.js';
import * as plans from './pages/plans.js';
import * as prices from './pages/prices.js';
import * as privacy from './pages/privacy.js';
import * as reconcile from './pages/reconcile.js';
import * as reports from './pages/reports.js';
import * as routes from './pages/routes.js';
import * as routing from './pages/routing.js';
import * as tenants from './pages/tenants.js';
import * as trace from './pages/trace.js';
import * as usage from './pages/usage.js';

const pages = {
  overview, reports, tenants, channels, routes, plans, routing, actors, prices, messages, campaigns, approvals, lists, held, usage,
  reconcile, privacy, trace, audit,
};
const healthEvery = 2000;
// A check that has taken this long marks the page as out of date.
const lateAfter = 3000;

// lostNode was chosen in the menu until it fell silent. checks counts those begun.
let lostNode;
let checks = 0;

function drawFrame() {
  const { failure, latest, readAt } = health;
  drawConsoleMenu(chooseNode);
  rearrange(() => show(banner,
    failure && notice('bad', t('offline', { span: span(Date.now() - readAt) }), ' ', failure.problem?.detail),
    lostNode && !failure && notice('warn', t('node.lost', { lost: lostNode, node: latest.node }))));
  content.classList.toggle('stale', Boolean(failure));
}

async function chooseNode(name) {
  session.node = name;
  lostNode = null;
  reopen();
  await check();
}

async function followCaller() {
  const ofThisNode = (path) => get(path, { node: '' }, AbortSignal.timeout(healthTimeout));
  const [caller, { nodes }] = await Promise.all([ofThisNode('admin/whoami'), ofThisNode('admin/nodes')]);
  const changed = caller.role !== session.caller.role;
  Object.assign(session, { caller, nodes });
  if (changed) reopen();
}

// followNode returns to the node that serves the console when the chosen one fails.
async function followNode() {
  const chosen = session.node;
  try {
    await readHealth();
  } catch (error) {
    if (!chosen || chosen !== session.node) throw error;
    session.node = '';
    await readHealth();
    lostNode = chosen;
    reopen();
  }
}

// check schedules the next one, unless a later check has overtaken it.
async function check() {
  const turn = ++checks;
  const note = (failure) => {
    if (turn !== checks) return;
    const changed = Boolean(failure) !== Boolean(health.failure);
    health.failure = failure;
    drawFrame();
    if (changed) draw();
  };
  const late = setInterval(note, lateAfter, new Error('late'));
  const error = await followCaller().then(followNode).catch((thrown) => thrown);
  clearInterval(late);
  note(error);
  setTimeout(() => turn === checks && check(), healthEvery);
}

async function signIn() {
  session.caller = await get('admin/whoami');
  session.nodes = (await get('admin/nodes')).nodes;
  await readHealth();
}

addEventListener('hashchange', () => { lostNode = null; });
startShell({ pages, signIn, drawFrame, started: () => setTimeout(check, healthEvery) });
