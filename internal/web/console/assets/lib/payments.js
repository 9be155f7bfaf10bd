// The form for a tenant's top-ups and corrections.

import { action, defaultAction, form } from './actions.js';
import { answer, may } from './api.js';
import { input, row } from './parts.js';
import { amount, day, t } from './text.js';

const newReference = () => `${day(Date.now())}-${crypto.getRandomValues(new Uint32Array(2)).reduce((text, n) => text + n.toString(36), '')}`;

// With no reference typed, one is kept until an entry is known to be made. So pressing again after a lost answer adds nothing.
const pay = (path, memory) => async ({ reference, note, amount: typed }, element) => {
  memory.reference ??= newReference();
  const entry = await answer('POST', path, { amount: typed, reference: reference || memory.reference, note: note || undefined }).catch((error) => {
    if (error.problem?.code === 'reference_reused') memory.reference = null;
    throw error;
  });
  memory.reference = null;
  element.reset();
  return t(entry.repeated ? 'payment.repeated' : 'payment.made', { balance: amount(entry.balance, entry.currency) });
};

export const paymentForm = (path, { tenant, currency, prepaid }, memory) => may('operator') && form(null,
  input('amount', t('payment.amount', { currency }), { required: true, size: 12 }),
  input('reference', t('payment.reference'), { placeholder: t('optional') }),
  input('note', t('payment.note'), { size: 28 }),
  row(prepaid && defaultAction('operator', t('payment.top_up'), pay(`${path}/top-ups`, memory), (values) => t('payment.top_up.ask', { ...values, tenant, currency })),
    action('operator', t('payment.correct'), pay(`${path}/corrections`, memory), (values) => t('payment.correct.ask', { ...values, tenant, currency }))));
