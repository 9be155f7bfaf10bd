// A spreadsheet's way: it is uploaded, given a text, previewed, sent and followed. The gateway keeps each step.

import { action, defaultAction, form } from '../lib/actions.js';
import { get, may, send, upload as post } from '../lib/api.js';
import { composer } from '../lib/compose.js';
import { h } from '../lib/dom.js';
import { fileField } from '../lib/files.js';
import { following } from '../lib/follow.js';
import { badge, card, failure, link, muted, pager, row, table } from '../lib/parts.js';
import { go, place } from '../lib/place.js';
import { preview } from '../lib/preview.js';
import { number, t, time } from '../lib/text.js';
import { uploadPath } from '../lib/upload.js';

export const every = 1000;

// A browser that is still sending a refused body often loses the answer, so the size is checked here too.
const mostMebibytes = 64;

async function store({ file }) {
  if (file.size > mostMebibytes * 2 ** 20) throw new Error(t('uploads.too_large', { n: mostMebibytes }));
  const { id } = await post('v1/uploads', { name: file.name }, file);
  // A large file takes long enough for the reader to have gone to another page.
  if (place().page === 'uploads') go({ id });
  return t('uploads.stored');
}

const deletion = (upload) => action('send', t('delete'), () => send('DELETE', uploadPath(upload)),
  t(upload.campaign ? 'uploads.delete.sent.ask' : 'uploads.delete.ask', upload));

async function list(cursor) {
  const page = await get('v1/uploads', { cursor, limit: 25 });
  return [
    may('send') && card(t('uploads.new'), muted(t('uploads.about')), form(null,
      fileField(t('uploads.file')),
      defaultAction('send', t('uploads.upload'), store))),
    card(t('uploads.earlier'), table(page.items, [
      [t('uploads.name'), (u) => [link('uploads', { id: u.id }, u.name), h('small', {}, time(u.created))]],
      [t('state'), (u) => badge(u.state === 'sent' ? 'submitted' : u.state)],
      [t('uploads.messages'), (u) => u.preview && [u.progress && `${number(u.progress.messages)} / `, number(u.preview.messages)], 'number'],
      [t('campaign'), (u) => u.campaign],
      ['', deletion, 'controls'],
    ], { key: (u) => u.id, none: t('uploads.none') }), pager(page.next)),
  ];
}

// The form and the preview are never shown together, so that what is sent is always what is shown.
function step(upload, params, memory) {
  if (upload.campaign) return following(upload, params);
  if (upload.state === 'checking') return card('', h('p', { role: 'status' }, t('uploads.checking', { n: number(upload.checked ?? 0) })));
  if (upload.state === 'previewed' && !(params.edit && may('send'))) return preview(upload, params);
  return composer(upload, memory);
}

async function one(params, memory) {
  const upload = await get(uploadPath(params));
  return [row(link('uploads', {}, t('uploads.back')), h('b', {}, upload.name), muted(time(upload.created))), await step(upload, params, memory)];
}

// Any other failure leaves what is shown, and so what has been typed.
function gone(error) {
  if (error.problem?.status !== 404) throw error;
  return [row(link('uploads', {}, t('uploads.back'))), failure(error)];
}

export const render = (params, memory) => (params.id ? one(params, memory).catch(gone) : list(params.cursor));
