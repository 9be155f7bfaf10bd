import { action } from '../lib/actions.js';
import { download } from '../lib/api.js';
import { h } from '../lib/dom.js';
import { examine, fileForm, notationFields } from '../lib/examine.js';
import { badLines, checkbox, counts, encodingChoice, fileField, sheetChoice } from '../lib/files.js';
import { card, code, firstOf, input, link, muted, notice, row, select, table } from '../lib/parts.js';
import { health } from '../lib/health.js';
import { amount, number, t } from '../lib/text.js';

export const every = 30_000;

const shownRows = 50;
const columnKinds = ['id', 'date', 'count', 'amount', 'price', 'status'];

const comparer = (memory) => async ({ file, channel, ...options }) => {
  await examine(`admin/channels/${encodeURIComponent(channel)}/reconcile`, options, file, memory);
  return false;
};

const asFile = () => ['', t('prices.as_file')];

const statementForm = (memory) => fileForm(memory,
  select('channel', t('channel'), health.latest.channels.map(({ name }) => name)),
  fileField(t('reconcile.file')), sheetChoice(memory), encodingChoice(),
  input('first_day', t('first_day'), { type: 'date' }), input('last_day', t('last_day'), { type: 'date' }),
  input('time_zone', t('reconcile.zone'), { size: 14, placeholder: t('prices.as_file') }),
  input('account', t('reconcile.account'), { size: 8, placeholder: t('any') }),
  columnKinds.map((kind) => input(`${kind}_column`, t(`reconcile.column.${kind}`), { size: 10, placeholder: t('prices.as_file') })),
  input('delivered', t('reconcile.delivered'), { size: 10, placeholder: t('prices.as_file') }),
  select('negative', t('reconcile.negative'), [asFile(), ['credits', t('reconcile.negative.credits')], ['charges', t('reconcile.negative.charges')]]),
  select('ids', t('reconcile.ids'), [asFile(), ['hex', t('reconcile.ids.hex')], ['decimal', t('reconcile.ids.decimal')]]),
  notationFields(), checkbox('skip_bad', t('reconcile.skip_bad')),
  action('viewer', t('reconcile.compare'), comparer(memory)));

function sideColumns({ currency }) {
  const parts = (side) => (side.parts == null ? '–' : number(side.parts));
  const sum = (decimal) => (decimal == null ? '–' : amount(decimal, currency));
  return [
    [t('reconcile.their_parts'), (each) => parts(each.theirs), 'number'], [t('reconcile.our_parts'), (each) => parts(each.ours), 'number'],
    [t('reconcile.their_amount'), (each) => sum(each.theirs.amount), 'number'], [t('reconcile.our_amount'), (each) => sum(each.ours.amount), 'number'],
    [t('reconcile.difference'), (each) => sum(each.difference), 'number'],
  ];
}

const outcomeColumn = () => [t('reconcile.outcome'), ({ outcome }) => (outcome ? t(`reconcile.outcome.${outcome}`) : h('strong', {}, t('reconcile.total')))];

const messageColumns = () => [
  [t('reconcile.carrier_id'), (each) => each.carrier_id && code(each.carrier_id)],
  [t('reconcile.message'), ({ message_id: id, hint }) => [id && link('messages', { id }, id), hint && h('small', {}, t(`reconcile.hint.${hint}`))]],
];

function resultOf({ result }) {
  const { path, body, options, report } = result;
  const differing = report.total.items - report.outcomes[0].items;
  const { shown, more } = firstOf(report.differences, shownRows, result);
  const leftOut = [counts(report, 'reconcile', ['other_days', 'other_channels']), counts(report, 'lists', ['hidden_rows', 'hidden_sheets', 'bad_count'])].join(' ').trim();
  const read = columnKinds.filter((kind) => report.columns[kind]).map((kind) => `${t(`reconcile.column.${kind}`)}: ${report.columns[kind]}`);
  return [
    card(t('reconcile.totals'),
      notice(differing || leftOut ? 'warn' : 'good', differing ? t('reconcile.differing', { n: number(differing) }) : t('reconcile.same'), ' ', leftOut),
      h('p', { class: 'muted' }, [t('reconcile.period', report), ...read].join(' · ')),
      badLines(report),
      table([...report.outcomes, report.total], [outcomeColumn(), [t(`reconcile.by.${report.by}`), (each) => number(each.items), 'number'], ...sideColumns(report)])),
    differing > 0 && card(t('reconcile.differences'),
      row(action('viewer', t('reconcile.download'), () => download(path, { ...options, format: 'csv' }, body)),
        differing > report.differences.length && muted(t('reconcile.first', { n: number(report.differences.length), total: number(differing) }))),
      table(shown, [outcomeColumn(), [t('day'), (each) => each.day], [t('line'), (each) => each.line], ...(report.by === 'message' ? messageColumns() : []), ...sideColumns(report)]),
      more),
  ];
}

export const render = (_, memory) => [
  card(t('reconcile.title'), h('p', { class: 'muted' }, t('reconcile.about')), statementForm(memory),
    memory.problem && [notice('bad', memory.problem.code === 'ambiguous' && [t('reconcile.settle'), ' '], memory.problem.detail), badLines(memory.problem)]),
  memory.result && resultOf(memory),
];
