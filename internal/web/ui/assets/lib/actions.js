// Buttons and forms that change something, and say how it went.

import { may } from './api.js';
import { confirmed } from './dialog.js';
import { h } from './dom.js';
import { refresh } from './place.js';
import { t } from './text.js';
import { clearToast, toast } from './toast.js';

// valuesOf trims what was typed or pasted. Text of several lines is left whole, so that its lines keep their numbers.
export const valuesOf = (element) => Object.fromEntries([...new FormData(element)].map(([name, value]) =>
  [name, typeof value === 'string' && !value.includes('\n') ? value.trim() : value]));

// Until a new query is answered, the page shows that query above the last one's
// buttons. Only those among the filters read the filters themselves.
const isOutdated = (button) => button.closest('[aria-busy]') && !button.closest('.filters');

async function perform(button, change, question) {
  clearToast();
  const values = button.form && valuesOf(button.form);
  const asked = typeof question === 'function' ? question(values) : question;
  if (asked && !await confirmed(asked, button.textContent)) return;
  button.toggleAttribute('data-working', true);
  try {
    const result = await change(values, button.form);
    if (result !== false) toast(typeof result === 'string' ? result : t('done'), 'good');
  } catch (error) {
    toast(error.message, 'bad');
  }
  button.toggleAttribute('data-working', false);
  refresh();
}

// The key makes a button with another label another element, which inherits neither focus nor a click.
const buttonOfType = (type) => (role, label, change, question) => may(role) && h('button', {
  type,
  'data-key': label,
  onclick(event) {
    const button = event.currentTarget;
    event.preventDefault();
    if (button.hasAttribute('data-working') || button.form?.reportValidity() === false) return;
    if (isOutdated(button)) toast(t('loading.refused'), 'warn');
    else perform(button, change, question);
  },
}, label);

// action is a button for callers with a role. Its change is given its form's values
// and the form, and may give a string to show in place of "Done", or false to show nothing. With a question,
// or a function of the values that gives one, it asks first.
export const action = buttonOfType('button');

// defaultAction is the action that Enter presses in its form.
export const defaultAction = buttonOfType('submit');

// control is a button that changes only what the page shows.
export const control = (label, change) => h('button', {
  type: 'button',
  'data-key': label,
  onclick() {
    change();
    refresh();
  },
}, label);

export const form = (submit, ...children) => h('form', {
  class: 'row',
  onsubmit(event) {
    event.preventDefault();
    submit?.(valuesOf(event.currentTarget));
  },
}, children);
