// Buttons and forms that change something, and say how it went.

import { may } from './api.js';
import { h } from './dom.js';
import { refresh } from './place.js';
import { t } from './text.js';

function toast(text, tone) {
  document.querySelector('.toast')?.remove();
  const note = h('div', { class: `toast ${tone}`, role: 'status', onclick: () => note.remove() }, text);
  document.body.append(note);
  setTimeout(() => note.remove(), tone === 'bad' ? 15_000 : 4000);
}

// attempt runs a change. If that gives a string, it is shown in place of "Done".
export async function attempt(change) {
  try {
    const result = await change();
    toast(typeof result === 'string' ? result : t('done'), 'good');
  } catch (error) {
    toast(error.message, 'bad');
  }
  refresh();
}

function confirmed(question, label) {
  return new Promise((resolve) => {
    const dialog = h('dialog', {}, h('p', {}, question), h('div', { class: 'row end' },
      h('button', { onclick: () => dialog.close() }, t('back')),
      h('button', { class: 'danger', onclick: () => dialog.close('yes') }, label)));
    dialog.addEventListener('close', () => {
      dialog.remove();
      resolve(dialog.returnValue === 'yes');
    });
    document.body.append(dialog);
    dialog.showModal();
  });
}

// action is a button for callers with a role. With a question, it asks first.
export const action = (role, label, change, question) => may(role) && h('button', {
  type: 'button',
  async onclick(event) {
    const { form } = event.currentTarget;
    if (!question || await confirmed(question, label)) attempt(() => change(form && valuesOf(form), form));
  },
}, label);

const valuesOf = (element) => Object.fromEntries(new FormData(element));

export const form = (submit, ...children) => h('form', {
  class: 'row',
  onsubmit(event) {
    event.preventDefault();
    submit(valuesOf(event.currentTarget), event.currentTarget);
  },
}, children);
