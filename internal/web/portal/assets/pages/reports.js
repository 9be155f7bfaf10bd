import { reportPage } from '../lib/reports/page.js';

export const every = 60_000;

export const render = reportPage({ usual: ['network'] });
