import { privacyPage } from '../lib/privacy.js';
import { tenantChoice } from '../lib/tenants.js';
import { t } from '../lib/text.js';

export const role = 'support';

export const render = async (_, memory) =>
  privacyPage(memory, { exporter: 'support', eraser: 'operator', fields: await tenantChoice({ none: t('every_tenant') }) });
