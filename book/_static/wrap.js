// MathJax 3 never breaks a line, so a long formula would be cut off on a phone.
addEventListener("load", async () => {
  await window.MathJax?.startup?.promise;
  document.querySelectorAll("mjx-math").forEach(fit);
  document.querySelectorAll("span.math").forEach(keepPunctuation);

  // Break at wide gaps, then before relations and signs outside brackets, and at last shrink.
  function fit(formula) {
    const holder = formula.closest("div.math, p");
    const room = () => holder?.clientWidth / formula.scrollWidth;
    if (!(room() < 1)) return;
    formula.style.maxWidth = "100%";
    for (const gap of formula.querySelectorAll(':scope > * > mjx-mspace[style*="2em"]')) {
      gap.parentElement.outerHTML = '<span class="new-line"></span>';
    }
    let depth = 0;
    for (const part of [...formula.children]) {
      const has = (glyphs) => part.matches("mjx-mo, mjx-TeXAtom") && !!part.querySelector(glyphs);
      depth += has(".mjx-c28, .mjx-c5B") - has(".mjx-c29, .mjx-c5D");
      if (depth === 0 && part.hasAttribute("space") && has(".mjx-c3D, .mjx-c2264, .mjx-c2265, .mjx-c2B, .mjx-c2212")) {
        part.insertAdjacentHTML("beforebegin", '<span class="may-break"></span>');
      }
    }
    formula.style.fontSize = `${Math.max(0.75, Math.min(1, 0.99 * room()))}em`;
  }

  function keepPunctuation(span) {
    const next = span.nextSibling;
    const [marks] = next?.nodeValue?.match(/^[.,;:?)]+/) ?? [];
    if (!marks) return;
    next.splitText(marks.length);
    const together = Object.assign(document.createElement("span"), { className: "together" });
    span.before(together);
    together.append(span, next);
    if (span.querySelector(".may-break")) span.querySelector("mjx-math").append(next);
  }
});
