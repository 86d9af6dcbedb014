// Makes a double click, or an Enter that is held down, press a button or a link only once.
// The second click would otherwise do the work twice, or land on whatever has moved under the pointer.

const PRESSED_ONCE = "button, a[href], form input";
/** Steps such as undo and zoom, which people do press quickly. */
const REPEATABLE = "[data-repeatable], .leaflet-control";

export function ignoreRepeatedPresses(): void {
  addEventListener("click", (event) => event.detail > 1 && ignore(event), true);
  addEventListener(
    "keydown",
    (event) => event.repeat && event.key === "Enter" && ignore(event),
    true,
  );
}

function ignore(event: Event): void {
  const control = event.target instanceof Element && event.target.closest(PRESSED_ONCE);
  if (!control || control.closest(REPEATABLE)) return;
  event.preventDefault();
  event.stopPropagation();
}
