// Tells the operator of an empty gateway what to do first.

import { may } from './api.js';
import { h } from './dom.js';
import { badge, card, muted } from './parts.js';
import { health } from './health.js';
import { newLink } from './settings/page.js';
import { firstTenant } from './tenants.js';
import { t } from './text.js';

const step = (name, done, link) => h('li', {}, h('div', {}, h('b', {}, t(`welcome.${name}`)), h('small', {}, t(`welcome.${name}.about`))), done ? badge('done') : link);

export async function welcome(memory) {
  const hasChannel = health.latest.channels.length > 0;
  // The overview is still drawn while the node is silent.
  if (!health.failure) memory.hasTenant ||= await firstTenant().then(Boolean, () => memory.hasTenant);
  return (!hasChannel || memory.hasTenant === false) && card(t('welcome'), !may('operator') && muted(t('welcome.operator')),
    h('ol', { class: 'steps' }, step('channel', hasChannel, newLink('channels')), step('tenant', memory.hasTenant, newLink('tenants')), step('key')));
}
