// A page that is one participant's. Back must not show it to the next person, or lead to a private link.

if (new URLSearchParams(location.search).has("key")) history.replaceState(null, "", location.pathname);

// A browser may keep the page as it stands, whatever the server has said.
window.addEventListener("pagehide", () => (document.body.hidden = true));
window.addEventListener("pageshow", ({ persisted }) => persisted && location.reload());

export {};
