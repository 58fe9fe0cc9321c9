// Fields and dialogs. Fields keep their own text, so no refresh can take away what is being typed.
import { html, useId, useLayoutEffect, useRef } from "../view.js";

export function Field({ label, hint, options, rows, initial, ...rest }) {
  const id = useId();
  const common = { id, "aria-describedby": hint && `${id}-hint`, ...rest };
  const option = ([value, words]) => html`<option value=${value}>${words}</option>`;
  return html`
    <div class="field">
      <label for=${id}>${label}</label>
      ${
        options
          ? html`<select ...${common}>${options.map(option)}</select>`
          : html`<${rows ? "textarea" : "input"} rows=${rows} defaultValue=${initial}
            autocomplete="off" ...${common} />`
      }
      ${hint && html`<small id="${id}-hint">${hint}</small>`}
    </div>`;
}

export function Form({ submit, children, ...rest }) {
  function onSubmit(event) {
    event.preventDefault();
    submit(Object.fromEntries(new FormData(event.currentTarget)));
  }
  return html`<form class="stack" onSubmit=${onSubmit} ...${rest}>${children}</form>`;
}

export const Choices = ({ label, among, chosen, choose }) => html`
  <div class="choices" role="group" aria-label=${label}>
    ${among.map(
      (each) => html`
      <button type="button" aria-pressed=${each === chosen} onClick=${() => choose(each)}>${each}</button>`,
    )}
  </div>`;

/** The browser's own modal, which holds the focus, closes on Escape, and gives the focus back. */
export function Dialog({ title, wide, close, children }) {
  const element = useRef();
  useLayoutEffect(() => {
    const dialog = element.current;
    dialog.showModal();
    return () => dialog.close();
  }, []);
  return html`
    <dialog ref=${element} class=${wide && "wide"} aria-label=${title} onCancel=${close}>
      <div class="stack"><h2>${title}</h2>${children}</div>
    </dialog>`;
}
