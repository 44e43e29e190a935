// Shows the report in a frame that runs no script. A new report replaces the content of the frame without
// loading it again, which keeps the scroll position and does not flicker.
const EMPTY = `<!DOCTYPE html>
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; img-src data:">
<style></style>`;
const FRAMED_STYLE = "body.evaldsl { padding: 1.5rem 1.5rem 3rem; font-size: 1rem; color-scheme: inherit }";

export default {
  template: `<iframe sandbox="allow-same-origin" :srcdoc="empty" @load="prepare"></iframe>`,
  data: () => ({ empty: EMPTY }),
  watch: { "$q.dark.isActive": "followColourScheme" },
  methods: {
    followColourScheme() {
      // The report's dark style must obey the page's switch rather than the system's preference.
      if (this.darkRule) this.darkRule.media.mediaText = this.$q.dark.isActive ? "screen" : "not all";
      this.$el.contentDocument.documentElement.style.colorScheme = this.$q.dark.isActive ? "dark" : "light";
    },
    prepare() {
      const page = this.$el.contentDocument;
      page.addEventListener("click", (event) => {
        const link = event.target.closest("a");
        if (!link) return;
        event.preventDefault();
        page.getElementById(link.getAttribute("href").slice(1))?.scrollIntoView();
      });
      page.addEventListener("dragenter", (event) => window.dispatchEvent(new DragEvent(event.type, event)));
      this.isReady = true;
      if (this.html) this.draw();
    },
    show(html) {
      // Of the reports that arrive while the browser is busy, only the last is drawn.
      this.html = html;
      clearTimeout(this.drawing);
      if (this.isReady) this.drawing = setTimeout(this.draw);
    },
    draw() {
      const page = this.$el.contentDocument;
      const report = new DOMParser().parseFromString(this.html, "text/html");
      const summary = (details) => details.querySelector("summary").textContent;
      const opened = new Set([...page.querySelectorAll("details[open]")].map(summary));
      for (const details of report.querySelectorAll("details")) details.open ||= opened.has(summary(details));
      const { scrollX, scrollY } = this.$el.contentWindow;
      page.documentElement.lang = report.documentElement.lang;
      const style = report.querySelector("style");
      style.append(FRAMED_STYLE);
      page.querySelector("style").replaceWith(style);
      this.darkRule = [...style.sheet.cssRules].find((rule) => rule.media?.mediaText.includes("dark"));
      this.followColourScheme();
      page.body.replaceWith(report.body);
      this.$el.contentWindow.scrollTo(scrollX, scrollY);
    },
  },
};
