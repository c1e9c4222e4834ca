const form = document.getElementById("filter");
const items = [...document.querySelectorAll("#items > details")].map((node) => ({
  node,
  text: [...node.querySelectorAll(".id, pre")].map((part) => part.textContent).join("\n").toLowerCase(),
  outcomes: JSON.parse(node.dataset.outcomes),
}));

function apply() {
  const { search, outcome, category, run, differ } = form.elements;
  const wanted = search.value.trim().toLowerCase();
  let shown = 0;
  for (const { node, text, outcomes } of items) {
    const chosen = (run?.value ? [outcomes[run.value]] : outcomes).filter(Boolean);
    node.hidden = !(
      text.includes(wanted) &&
      chosen.some((found) => !outcome.value || found === outcome.value) &&
      (!category?.value || node.dataset.category === category.value) &&
      (!differ?.checked || new Set(outcomes.filter(Boolean)).size > 1)
    );
    shown += !node.hidden;
  }
  document.getElementById("shown").textContent = `${shown} of ${items.length} items`;
}

form.addEventListener("input", apply);
form.addEventListener("submit", (event) => event.preventDefault());
apply();
