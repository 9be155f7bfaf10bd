import { get } from './api.js';

export const tenants = async () => (await get('admin/tenants')).items;
