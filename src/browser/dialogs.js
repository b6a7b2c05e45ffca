// Runs before the page's own scripts, so that ordinary pages stay readable.
// Security rests elsewhere: Playwright dismisses dialogs, and the profile blocks these schemes.

// A page that shows one real dialog after another can't be interrupted.
globalThis.alert = globalThis.print = () => {};
globalThis.confirm = () => false;
globalThis.prompt = () => null;

// Following such a link would replace the page with Chromium's notice that it is blocked.
globalThis.navigation?.addEventListener("navigate", (event) => {
  if (/^(?:mailto|s?news):/.test(event.destination.url)) event.preventDefault();
});
