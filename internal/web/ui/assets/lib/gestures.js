// Makes one gesture press one button, and only a button that the reader has had time to see.

import { t } from './text.js';
import { toast } from './toast.js';

// A hand takes this long to react, in milliseconds, and shakes by this many pixels.
const reaction = 700;
const shake = 10;

let pointer = { x: -1, y: -1 };
// pressed is the last click, and arrived the last button that a redraw put under
// the pointer. Moving away forgets them.
let pressed;
let arrived;

// Folding a branch changes nothing, so it may be done as fast as one likes.
const buttonOf = (element) => element?.closest('button:not(.fold)');

const underPointer = () => buttonOf(document.elementFromPoint(pointer.x, pointer.y));

const isRecent = (mark, event) => mark && event.timeStamp - mark.at < reaction;

function follow({ clientX: x, clientY: y, target }) {
  pointer = { x, y };
  if (pressed && Math.hypot(x - pressed.x, y - pressed.y) > shake) pressed = null;
  if (arrived && buttonOf(target) !== arrived.button) arrived = null;
}

function guardClick(event) {
  // A click that comes from the keyboard has a detail of 0.
  if (event.detail === 0) return;
  const button = buttonOf(event.target);
  const repeated = event.detail > 1 || isRecent(pressed, event);
  const unseen = isRecent(arrived, event) && arrived.button === button;
  pressed = button && { ...pointer, at: event.timeStamp };
  if (!button || !(repeated || unseen)) return;
  event.preventDefault();
  event.stopPropagation();
  if (!repeated) toast(t('moved'), 'warn');
}

function guardKey(event) {
  if (event.repeat && event.key === 'Enter' && !event.target.matches('textarea')) event.preventDefault();
}

// rearrange runs a change of the page that may move its buttons.
export function rearrange(change) {
  const before = underPointer();
  change();
  const button = underPointer();
  if (button && button !== before) arrived = { button, at: performance.now() };
}

export function guardGestures() {
  for (const [type, listener] of Object.entries({ pointermove: follow, pointerdown: follow, click: guardClick, keydown: guardKey })) {
    addEventListener(type, listener, { capture: true });
  }
}
