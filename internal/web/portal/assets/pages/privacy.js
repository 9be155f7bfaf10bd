import { privacyPage } from '../lib/privacy.js';

export const role = 'manage';

export const render = (_, memory) => privacyPage(memory, { exporter: role, eraser: role });
