// Words, numbers and times in the reader's language.

export const language = localStorage.language ?? (navigator.language.startsWith('zh') ? 'zh' : 'en');

const stringsIn = async (folder) => (await fetch(new URL(`${folder}/${language}.json`, import.meta.url))).json();

// The site's own strings win over the shared ones.
const strings = Object.assign(...await Promise.all(['strings', '../strings'].map(stringsIn)));

export const t = (key, values = {}) => strings[key]?.replace(/\{(\w+)\}/g, (_, name) => values[name] ?? '');

// word translates a name that the API uses, and leaves one that it does not know.
export const word = (name) => t(`word.${name}`) ?? name;

const plain = new Intl.NumberFormat(language, { maximumFractionDigits: 1 });
const whole = new Intl.NumberFormat(language, { maximumFractionDigits: 0 });
const fine = new Intl.NumberFormat(language, { maximumSignificantDigits: 3 });

// fraction keeps the digits of a number that may be far below one.
export const fraction = (n) => (Math.abs(n) < 100 ? fine : whole).format(n);

export const number = (n) => (Number.isNaN(n) ? '–' : (n < 100 ? plain : whole).format(n));

// Only the whole is written as 100%, so that a few failures among many messages still show.
export const percent = (share) => (share == null ? '–' : `${plain.format(share < 1 ? Math.min(share * 100, 99.9) : share * 100)}%`);

export const zone = Intl.DateTimeFormat().resolvedOptions().timeZone;

// Swedish writes times the ISO way.
export const time = (at) => new Date(at).toLocaleString('sv');

export const day = (at) => new Date(at).toLocaleDateString('sv');

export const clock = (at) => new Date(at).toLocaleTimeString('sv', { hour: '2-digit', minute: '2-digit', second: '2-digit', fractionalSecondDigits: 3 }).replace(',', '.');

export function span(milliseconds) {
  const seconds = Math.max(0, Math.ceil(milliseconds / 1000));
  if (seconds < 120) return t('span.seconds', { n: seconds });
  if (seconds < 7200) return t('span.minutes', { n: Math.floor(seconds / 60) });
  return t('span.hours', { n: Math.floor(seconds / 3600) });
}

// Money is added up in millionths, as the ledgers keep it.
export const millionths = (decimal) => Math.round(Number(decimal) * 1e6);

export const money = (amount, currency) =>
  `${(amount / 1e6).toLocaleString(language, { minimumFractionDigits: 2, maximumFractionDigits: 6 })} ${currency}`;

// amount writes one of the API's decimals. It stays a string, so no digit is lost.
export const amount = (decimal, currency) =>
  `${new Intl.NumberFormat(language, { minimumFractionDigits: 2, maximumFractionDigits: 6 }).format(decimal)} ${currency}`;
