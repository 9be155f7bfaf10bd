import { action } from '../lib/actions.js';
import { answer, get } from '../lib/api.js';
import { card, code, facts, link, muted, notice, pager, row, table, why } from '../lib/parts.js';
import { number, t, time } from '../lib/text.js';

const outcome = ({ delivered, milliseconds, cause, detail }) => (delivered
  ? notice('good', t('webhook.taken', { n: number(milliseconds) }))
  : notice('bad', t('webhook.not_taken'), ' ', why(cause, detail)));

const test = (memory) => action('manage', t('webhook.test'), async () => {
  memory.tested = null;
  memory.tested = await answer('POST', 'v1/webhook/test');
  if (!memory.tested.delivered) throw new Error(t('webhook.not_taken'));
});

const replay = (which) => async () => t('replayed', await answer('POST', 'v1/webhook/replay', which));

export async function render({ cursor }, memory) {
  const [hook, failures] = await Promise.all([get('v1/webhook'), get('v1/webhook/failures', { cursor, limit: 50 })]);
  return [
    card('', hook.configured
      ? [facts([[t('webhook.url'), code(hook.url)], [t('webhook.format'), hook.format]]), muted(t('webhook.about')), hook.format === 'standard' && row(test(memory)), memory.tested && outcome(memory.tested)]
      : muted(t('webhook.none'))),
    card(t('webhook.failures'), muted(t('webhook.failures.about')), table(failures.items, [
      [t('time'), (e) => time(e.created_at), 'tight'],
      [t('webhook.event'), (e) => code(e.type)],
      [t('id'), (e) => e.message && link('messages', { id: e.message }, code(e.message))],
      [t('tries'), (e) => e.failures, 'number'],
      [t('error'), (e) => why(e.cause, e.last_error)],
      ['', (e) => action('manage', t('replay'), replay({ ids: [e.id] })), 'controls'],
    ], { key: (e) => e.id, none: t('webhook.failures.none') }), pager(failures.next),
    failures.items.length > 0 && row(action('manage', t('replay.all'), replay({ all: true }), t('replay.all.ask')))),
  ];
}
