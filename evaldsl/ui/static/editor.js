// The script editor. It holds no knowledge of the language: the server sends colours, errors and completions.
// Each edit has a version number, and an answer to an older version is ignored. An edit waits for the answer to the
// one before it, so that a slow computer skips versions instead of falling behind.
import * as CM from "nicegui-codemirror";

function replaceableMarks(followEdit) {
  const replace = CM.StateEffect.define();
  const field = CM.StateField.define({
    create: () => CM.Decoration.none,
    update: (marks, change) =>
      change.effects.find((effect) => effect.is(replace))?.value ?? followEdit(marks, change.changes),
    provide: (self) => CM.EditorView.decorations.from(self),
  });
  return { replace, field };
}
const colours = replaceableMarks((marks, changes) => marks.map(changes));
// An edit may have corrected the error that it touches, so that mark goes until the server answers.
const errors = replaceableMarks((marks, changes) =>
  marks.update({ filter: (from, to) => !changes.touchesRange(from, to) }).map(changes),
);

const element = (tag, textContent) => Object.assign(document.createElement(tag), { textContent });

// Python counts an emoji as one character, and JavaScript as two.
function toUnits(text) {
  const units = [0];
  for (const character of text) units.push(units.at(-1) + character.length);
  return (position) => units[position] ?? text.length;
}

const errorTooltip = CM.hoverTooltip((view, position) => {
  let tooltip = null;
  view.state.field(errors.field).between(position, position, (pos, end, mark) => {
    const dom = Object.assign(document.createElement("div"), { className: "error-tip" });
    for (const spans of mark.spec.explanation) {
      const sentence = dom.appendChild(Object.assign(element("p", ""), { className: "sentence" }));
      sentence.append(...spans.map(([words, isCode]) => element(isCode ? "code" : "span", words)));
    }
    tooltip = { pos, end, create: () => ({ dom }) };
  });
  return tooltip;
});

// CodeMirror closes each quote that it sees opened, and would add a fourth one to `"""`.
const thirdQuote = CM.EditorView.inputHandler.of((view, from, to, typed) => {
  const { state } = view;
  if (typed !== '"' || state.sliceDoc(from - 2, from) !== '""' || state.sliceDoc(to, to + 1) === '"') return false;
  view.dispatch(state.replaceSelection(typed), { userEvent: "input.type" });
  return true;
});

export default {
  template: "<div></div>",
  props: {
    text: String,
    isBlank: Boolean,
    file: String,
    label: String,
    unsaved: String,
    rescue: String,
    placeholder: String,
    phrases: Object,
  },
  mounted() {
    this.version = 0;
    this.sentVersion = this.answeredVersion = this.savedVersion = 0;
    this.request = 0;
    const data = [{ autocomplete: (context) => this.askForOffers(context), commentTokens: { line: "#" } }];
    const send = (event) => () => (this.flush(), this.$emit(event), true);
    this.view = new CM.EditorView({
      parent: this.$el,
      doc: this.text,
      selection: { anchor: this.isBlank ? this.text.length : 0 },
      extensions: [
        CM.Prec.high(
          CM.keymap.of([
            { key: "Mod-Enter", run: send("run") },
            { key: "Mod-s", run: () => (this.sendText(), true) },
          ]),
        ),
        thirdQuote,
        CM.basicSetup,
        CM.EditorView.lineWrapping,
        CM.placeholder(this.placeholder),
        CM.EditorState.phrases.of(this.phrases),
        CM.EditorState.languageData.of(() => data),
        CM.EditorView.contentAttributes.of({ "aria-label": this.label }),
        CM.EditorView.updateListener.of((update) => update.docChanged && this.edited(update)),
        CM.EditorView.domEventHandlers({ blur: () => this.flush() }),
        colours.field,
        errors.field,
        errorTooltip,
      ],
    });
    if (this.isBlank) this.view.focus();
    // The list of errors below may grow, and must not cover the line that is being typed.
    const keepCursorInSight = () => this.view.hasFocus && this.view.dispatch({ scrollIntoView: true });
    new ResizeObserver(keepCursorInSight).observe(this.$el);
    window.addEventListener("beforeunload", (event) => {
      this.flush();
      if (this.isUnsaved()) event.preventDefault();
    });
    setTimeout(() => {
      // NiceGUI makes its socket after it has mounted the elements.
      window.socket.on("disconnect", this.disconnected);
      window.socket.on("connect", this.connected);
      if (window.socket.connected) this.connected();
    });
  },
  methods: {
    isUnsaved() {
      return this.savedVersion !== this.version;
    },
    connected() {
      this.rescueOffer?.remove();
      if (this.isUnsaved() || !this.version) this.sendText();
    },
    disconnected() {
      if (!this.isUnsaved()) return;
      // The notice of the lost connection is then the only part of the page that takes input.
      this.rescueOffer = element("p", this.unsaved);
      this.rescueOffer.appendChild(element("button", this.rescue)).onclick = this.download;
      document.getElementById("popup").append(this.rescueOffer);
    },
    edited(update) {
      this.version++;
      const isLoaded = update.transactions.some((change) => change.isUserEvent("load"));
      if (isLoaded || this.answeredVersion === this.sentVersion) this.sendText(isLoaded);
    },
    flush() {
      if (this.sentVersion !== this.version) this.sendText();
    },
    sendText(isLoaded = false) {
      this.sentVersion = this.version;
      this.$emit("edit", { text: this.view.state.doc.toString().toWellFormed(), version: this.version, isLoaded });
    },
    confirmSaved(version) {
      this.savedVersion = version;
    },
    load(version, text) {
      if (version !== this.version) return;
      const old = this.view.state.doc.toString();
      const shortest = Math.min(old.length, text.length);
      let [start, end] = [0, 0]; // The cursor keeps its place in the parts that are the same.
      while (start < shortest && old[start] === text[start]) start++;
      while (start + end < shortest && old.at(-1 - end) === text.at(-1 - end)) end++;
      const changes = { from: start, to: old.length - end, insert: text.slice(start, text.length - end) };
      this.view.dispatch({ changes, userEvent: "load", annotations: CM.isolateHistory.of("full") });
    },
    setMarks(marks, version, ranges, describe) {
      if (version !== this.version) return;
      const unit = toUnits(this.view.state.doc.toString());
      const placed = ranges
        .filter(([start, end]) => start < end)
        .map(([start, end, value]) => CM.Decoration.mark(describe(value)).range(unit(start), unit(end)));
      this.view.dispatch({ effects: marks.replace.of(CM.Decoration.set(placed, true)) });
    },
    setColours(version, ranges) {
      this.setMarks(colours, version, ranges, (kind) => ({ class: `token-${kind}` }));
      this.answeredVersion = Math.max(this.answeredVersion, version);
      if (this.answeredVersion === this.sentVersion) this.flush();
    },
    setErrors(version, ranges) {
      this.setMarks(errors, version, ranges, (explanation) => ({ class: "error-mark", explanation }));
    },
    goTo(position) {
      const anchor = toUnits(this.view.state.doc.toString())(position);
      this.view.dispatch({ selection: { anchor }, scrollIntoView: true });
      this.view.focus();
    },
    askForOffers(context) {
      this.answer?.(null);
      this.flush();
      const text = context.state.doc.toString();
      const cursor = [...text.slice(0, context.pos)].length;
      this.$emit("complete", { request: ++this.request, cursor, asked: context.explicit });
      return new Promise((resolve) => {
        const unit = toUnits(text);
        this.answer = (found) => resolve(found && { ...found, from: unit(found.from), to: unit(found.to) });
      });
    },
    setOffers(request, from, to, options) {
      if (request === this.request) this.answer(options.length ? { from, to, options, filter: false } : null);
    },
    download() {
      const href = URL.createObjectURL(new Blob([this.view.state.doc.toString()]));
      Object.assign(document.createElement("a"), { href, download: this.file }).click();
    },
  },
};
