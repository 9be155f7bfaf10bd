// A table that is wider than its card is stacked: each row becomes a block of labelled values.

// A table is never unstacked by a redraw, which would make a live page jump.
export function stackWideTables() {
  // All are measured before any is changed, as a measurement after a change lays the page out again.
  const wide = [...document.querySelectorAll('.table:not([data-stacked])')].filter((box) => box.scrollWidth > box.clientWidth);
  for (const box of wide) box.toggleAttribute('data-stacked', true);
}

export function refitOnResize() {
  let width = innerWidth;
  addEventListener('resize', () => {
    // A phone changes the height alone as its address bar comes and goes.
    if (innerWidth === width) return;
    width = innerWidth;
    for (const box of document.querySelectorAll('[data-stacked]')) box.removeAttribute('data-stacked');
    stackWideTables();
  });
}
