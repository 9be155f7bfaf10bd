// What the pages share that have the gateway examine a file: a price list, or a supplier's statement.

import { form } from './actions.js';
import { upload } from './api.js';
import { input, select } from './parts.js';
import { refresh } from './place.js';
import { t } from './text.js';

// notationFields settle how a file writes its amounts and dates, where it does not show that itself.
export const notationFields = () => [
  select('decimal', t('prices.decimal'), [['', t('prices.as_file')], ['point', '1,234.5'], ['comma', '1.234,5']]),
  select('date_order', t('prices.date_order'), [['', t('prices.as_file')], ['dmy', t('prices.dmy')], ['mdy', t('prices.mdy')]]),
  input('currency', t('prices.currency_sign'), { size: 4 }),
];

// fileForm drops the result once a field changes, since it no longer answers what the form shows.
export function fileForm(memory, ...children) {
  const element = form(null, children);
  element.onchange = ({ target }) => {
    memory.result = memory.request = null;
    if (target.name === 'file') memory.sheets = memory.problem = null;
    refresh();
  };
  return element;
}

// examine uploads a file, and reports false if the form has changed meanwhile. The result keeps the
// bytes and the options beside the gateway's report, so that a later import or download is of what is shown.
export async function examine(path, options, file, memory) {
  const request = memory.request = {};
  memory.result = memory.problem = null;
  try {
    const body = await file.arrayBuffer();
    const report = await upload(path, options, body);
    if (memory.request === request) memory.result = { path, body, options, report };
    return memory.request === request;
  } catch (error) {
    if (memory.request !== request) return false;
    memory.problem = error.problem;
    memory.sheets = error.problem?.sheets ?? memory.sheets;
    throw error;
  }
}
