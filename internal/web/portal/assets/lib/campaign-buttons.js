// The tenant's buttons for a campaign.

import { send } from './api.js';
import { controls } from './campaign.js';

export const campaignPath = (id) => `v1/campaigns/${encodeURIComponent(id)}`;

export const campaignButtons = (campaign) => controls(campaign, 'send', (verb) => send('POST', `${campaignPath(campaign.id)}/${verb}`));
