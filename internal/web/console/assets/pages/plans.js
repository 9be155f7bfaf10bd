import { mediumName } from '../lib/parts.js';
import { asList } from '../lib/settings/draft.js';
import { settingsPage } from '../lib/settings/page.js';
import { t } from '../lib/text.js';

const step = ({ medium = 'sms', wait }) => `${mediumName(medium)}${wait ? ` (${wait})` : ''}`;

const columns = () => [[t('setting.steps'), ({ summary }) => asList(summary?.steps).map(step).join(' → ')]];

export const render = settingsPage({ kind: 'plans', columns });
