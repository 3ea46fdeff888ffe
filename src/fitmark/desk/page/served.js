// The desk's server. A share has another `desk`, with the same calls.

const desk = {
  marker: kept.get(`instead of ${START.marker}`) || START.marker,
  // Kept only across a reload, so that a duplicated tab is another marker.
  tab: keptByTab.get("tab") ?? newId(),

  async call(name, request = {}, options = {}) {
    const xsrf = document.cookie.match(/\b_xsrf=([^;]*)/)?.[1] ?? START.xsrf;
    let response, reply;
    try {
      response = await fetch(`api/${name}`, {
        method: "POST",
        headers: { "Content-Type": "application/json", "X-XSRFToken": xsrf },
        body: JSON.stringify({ marker: this.marker, tab: this.tab, ...request }),
        signal: AbortSignal.timeout(60_000),
        ...options,
      });
      reply = await response.json();
    } catch {
      throw new Error("The desk’s server does not answer. If it has stopped, run fitmark mark again.");
    }
    if (response.status === 403) {
      throw new Error("You are no longer signed in. Open the desk’s address in another tab.");
    }
    if (!response.ok) throw Object.assign(new Error(reply.message), reply);
    return reply;
  },
};

keptByTab.set("tab", null);
addEventListener("pagehide", () => {
  keptByTab.set("tab", desk.tab);
  desk.call("leave", {}, { keepalive: true }).catch(() => {});
});
setInterval(() => app.kind === "marking" && desk.call("stay").catch(() => {}), 60_000);
