// The form of a tenant, a channel, a route or a plan: previews a save, and explains a refusal.

import { action, control, defaultAction, form as formElement } from '../actions.js';
import { get, send } from '../api.js';
import { h, keyed } from '../dom.js';
import { card, muted, notice } from '../parts.js';
import { href } from '../place.js';
import { t, time } from '../text.js';
import { agreed, changesTable, faultLine, preview } from './changes.js';
import { slotOfKey } from './draft.js';
import { plain, section } from './fields.js';
import { formOf } from './form.js';
import { chosen } from './inputs.js';
import { namesOf, pathOf } from './items.js';
import { definition } from './schema.js';

const definitions = { tenants: 'Tenant', channels: 'Channel', routes: 'Route', plans: 'Plan' };

function refuse(form, faults) {
  form.faults = faults;
  form.showFault = true;
  return new Error(t('settings.faulty'));
}

// withDraft calls use with the item's name and the body of its PUT, and puts a refusal's faults in the form.
export async function withDraft(form, use) {
  const { name = form.name, ...settings } = form.draft;
  form.faults = [];
  if (!name || /^\.\.?$/.test(name)) throw refuse(form, [{ field: 'name', problem: t('settings.name_needed') }]);
  try {
    return await use(name, { ...settings, version: form.version });
  } catch (error) {
    if (error.problem?.faults) throw refuse(form, error.problem.faults);
    if (!form.name && ['stale_version', 'declared_in_file'].includes(error.problem?.code)) throw refuse(form, [{ field: 'name', problem: t('settings.name_taken') }]);
    if (error.problem?.code === 'stale_version') throw await catchUp(form);
    throw error;
  }
}

async function catchUp(form) {
  const path = pathOf(form.kind, form.name);
  const [item, versions] = await Promise.all([get(path), get(`${path}/versions`)]);
  form.overtaken = versions.items.filter(({ version }) => version > form.version);
  form.moveTo(item);
  form.showFault = true;
  return new Error(t('settings.overtaken.short'));
}

const save = (form) => () => withDraft(form, async (name, body) => {
  const effect = await preview(form.kind, name, body);
  if (form.version > 0 && !effect.changes?.length) return t('settings.no_changes');
  if (!await agreed(t(form.name ? 'settings.save.ask' : 'settings.create.ask', { name }), form.kind, effect, t('settings.save'), 'primary')) return false;
  await send('PUT', pathOf(form.kind, name), body);
  form.close();
  location.hash = href(form.kind, { name });
  return t('settings.saved');
});

const overtaken = ({ kind, overtaken: versions }) => versions && h('div', { class: 'effect', 'data-key': 'overtaken' },
  notice('warn attention', t('settings.overtaken')),
  versions.map(({ by, at, changes }) => [h('b', {}, `${by} · ${time(at)}`), changesTable(kind, changes ?? [], { whole: true })]));

function position(form, routes) {
  const others = routes.filter((name) => name !== form.name).map((name) => [name, t('routes.before', { name })]);
  return h('div', { class: 'setting', 'data-key': 'before' }, h('label', {}, h('span', {}, t('setting.before')),
    chosen({ slot: slotOfKey(form.slot, 'before') }, [[undefined, t(form.name ? 'routes.stay' : 'routes.usual')], ...others, ['', t('routes.last')]])));
}

// The first fault may be far from the button that was pressed.
function showFault(form) {
  if (form.showFault) setTimeout(() => document.querySelector('.editor :is(.attention, .fault), .editor .notice')?.scrollIntoView({ block: 'center' }));
  form.showFault = false;
}

// editor edits an item, or with none a new one. extra gives a further button for the form.
export async function editor(kind, item, extra) {
  const form = formOf(kind, item);
  const [channels, routes] = kind === 'routes' ? await Promise.all([namesOf('channels'), namesOf('routes')]) : [];
  form.channels = channels;
  const root = { form, slot: form.slot, place: kind, schema: definition(definitions[kind]) };
  const name = !item && plain({ form, slot: slotOfKey(form.slot, 'name'), place: `${kind}.name`, schema: { type: 'string', description: t('settings.name.help') } }, t('setting.name'));
  const element = formElement(null,
    overtaken(form),
    section(root, { omit: ['name', 'before'], before: [name, routes?.length > 0 && position(form, routes)] }),
    form.faults.length > 0 && notice('bad', form.faults.map((fault) => h('span', { class: 'line' }, faultLine(kind, fault)))),
    h('div', { class: 'row actions' }, defaultAction('operator', t('settings.review'), save(form)), extra?.(form),
      item ? action('operator', t('settings.discard'), () => form.close(), () => form.changed && t('settings.discard.ask'))
        : control(t('settings.cancel'), () => {
          form.close();
          location.hash = href(kind);
        }),
      item && form.changed && muted(t('settings.unsaved'))));
  element.className = 'editor';
  showFault(form);
  return card('', keyed(form.serial, element));
}
