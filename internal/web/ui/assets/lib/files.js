// What the pages that upload a file have in common.

import { h } from './dom.js';
import { field, muted, select, table } from './parts.js';
import { number, t } from './text.js';

export const checkbox = (name, label, checked = false) => h('label', { class: 'check' }, h('input', { name, type: 'checkbox', value: 'true', checked }), label);

export const fileField = (label) => field(label, h('input', { name: 'file', type: 'file', accept: '.csv,.tsv,.txt,.xlsx', required: true }));

export const encodingChoice = (chosen) =>
  select('encoding', t('lists.encoding'), [['', 'UTF-8 / UTF-16'], ['gb18030', 'GBK / GB18030'], ['big5', 'Big5'], ['windows-1252', 'Windows-1252']], chosen);

// sheetChoice appears once the gateway has refused a workbook and named its sheets.
export const sheetChoice = (memory) => memory.sheets && select('sheet', t('lists.sheet'), memory.sheets);

// counts puts a result's counts into sentences. It leaves out those that are 0, but for the one named in always.
export const counts = (result, prefix, names, always) => names
  .map((name) => [name, result[name]?.length ?? result[name]]).filter(([name, n]) => n || name === always)
  .map(([name, n]) => t(`${prefix}.${name}`, { n: number(n) })).join(' ');

export const leftOut = ['repeated', 'heading_lines', 'hidden_rows', 'hidden_sheets', 'bad_count'];

export const badLines = ({ bad = [], bad_count: total }) => [
  bad.length > 0 && table(bad, [[t('line'), (each) => each.line], [t('error'), (each) => each.error]]),
  total > bad.length && muted(t('lists.first_bad', { n: bad.length, total: number(total) })),
];
