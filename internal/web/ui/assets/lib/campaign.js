// A campaign's progress, and the buttons that steer it.

import { action } from './actions.js';
import { bar, row } from './parts.js';
import { percent, t } from './text.js';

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
