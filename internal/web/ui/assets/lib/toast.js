// A passing note in the corner. Each replaces the one before.

import { h } from './dom.js';

export function toast(text, tone) {
  document.querySelector('.toast')?.remove();
  const note = h('div', { class: `toast ${tone}`, role: 'status', onclick: () => note.remove() }, text);
  document.body.append(note);
  setTimeout(() => note.remove(), tone === 'good' ? 4000 : 15_000);
}
