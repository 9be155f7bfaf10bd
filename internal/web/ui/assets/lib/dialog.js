// Dialogs, which hold the page until they are answered.

import { h } from './dom.js';
import { stackWideTables } from './fit.js';
import { t } from './text.js';

// ask shows content above buttons, each [label, class, answer]. It gives the answer of the one pressed, or '' after Escape.
export function ask(content, buttons, attributes = {}) {
  return new Promise((resolve) => {
    const dialog = h('dialog', attributes, h('div', { class: 'question' }, content), h('div', { class: 'row end' },
      buttons.map(([label, style, answer = '']) => h('button', { class: style, onclick: () => dialog.close(answer) }, label))));
    dialog.addEventListener('close', () => {
      dialog.remove();
      resolve(dialog.returnValue);
    });
    document.body.append(dialog);
    dialog.showModal();
    stackWideTables();
  });
}

export const confirmed = async (question, label, style = 'danger') => await ask(question, [[t('back')], [label, style, 'yes']]) === 'yes';
