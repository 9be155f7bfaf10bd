// The page and its parameters live in the URL's fragment, so that any view can be linked to.

import { site } from '../site.js';
import { queryOf } from './api.js';

export function place() {
  const [page, query] = location.hash.slice(1).split('?');
  return { page: page || site.home, params: Object.fromEntries(new URLSearchParams(query)) };
}

export const href = (page, params = {}) => `#${page}?${queryOf(params)}`.replace(/\?$/, '');

export const refresh = () => dispatchEvent(new Event('refresh'));

// go begins a new visit, even to the place that is shown.
export function go(params) {
  const next = href(place().page, params);
  if (next === location.hash) dispatchEvent(new Event('hashchange'));
  else location.hash = next;
}
