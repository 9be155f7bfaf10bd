// What templates and signatures have in common: an operator's decision, and deleting.

import { action } from './actions.js';
import { send } from './api.js';
import { h } from './dom.js';
import { badge, muted, notice } from './parts.js';
import { t, time } from './text.js';

export const decision = ({ state, applied, reviewed }) => [badge(state), muted(time(reviewed ?? applied))];

export const reviewersNote = ({ state, note }) => note &&
  notice(state === 'rejected' ? 'bad' : 'quiet', h('b', {}, t(state === 'rejected' ? 'application.why' : 'application.note')), ' ', note);

export const deletion = (kind, { name }) =>
  action('manage', t('delete'), () => send('DELETE', `v1/${kind}/${encodeURIComponent(name)}`), t('application.delete.ask', { name }));
