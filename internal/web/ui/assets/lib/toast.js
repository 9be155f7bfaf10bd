// A passing note in the corner. Each replaces the one before.

import { h } from './dom.js';

export const clearToast = () => document.querySelector('.toast')?.remove();

export function toast(text, tone) {
  clearToast();
  const note = h('div', { class: `toast ${tone}`, role: 'status', onclick: () => note.remove() }, text);
  document.body.append(note);
  setTimeout(() => note.remove(), tone === 'good' ? 4000 : 15_000);
}
