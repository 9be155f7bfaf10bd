// A campaign's progress, and the buttons that pause, resume and cancel it.

import { action } from './actions.js';
import { h } from './dom.js';
import { badge, bar, link, muted, row } from './parts.js';
import { percent, t, time } from './text.js';

export const states = ['running', 'paused', 'finished', 'cancelled'];

// controls calls set with pause, resume or cancel. A finished campaign runs again when more is sent, so it too can be paused.
export function controls({ id, state }, role, set) {
  const toggle = state === 'paused' ? action(role, t('resume'), () => set('resume')) : action(role, t('pause'), () => set('pause'));
  return state !== 'cancelled' && row(toggle, action(role, t('campaign.cancel'), () => set('cancel'), t('campaign.cancel.ask', { id })));
}

// Progress is rounded down, so that 100% means that nothing is left.
export function progress({ totals: { accepted, pending } }) {
  const finished = accepted ? Math.floor(1000 * (accepted - pending) / accepted) / 1000 : null;
  return bar(finished, percent(finished));
}

// nameCell leads to the campaign's messages. The console adds the tenant to that search.
export const nameCell = ({ id, name, created }, search) => [link('messages', { ...search, campaign: id }, id), ' ', muted(name), created && h('small', {}, time(created))];

export const stateCell = (c) => [badge(c.state), progress(c), c.state === 'cancelled' && c.totals.pending > 0 && h('small', {}, t('campaign.ending'))];
