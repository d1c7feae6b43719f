// Two things that the theme leaves undone.
let theme;
addEventListener("beforeprint", () => {  // paper is white
  theme = document.documentElement.dataset.theme;
  document.documentElement.dataset.theme = "light";
});
addEventListener("afterprint", () => (document.documentElement.dataset.theme = theme));

addEventListener("click", ({ target }) => {  // on a phone, the list of sections covers the page
  if (target.closest(".bd-sidebar-secondary a")) {
    document.getElementById("pst-secondary-sidebar-checkbox").checked = false;
  }
});
