import { session } from '../lib/api.js';
import { keysCard } from '../lib/keys.js';
import { muted } from '../lib/parts.js';
import { t } from '../lib/text.js';

export const role = 'manage';

export const render = async () => [muted(t('keys.about')), await keysCard('v1/keys', role, session.caller.key?.id)];
