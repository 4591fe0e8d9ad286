// The selection as the address has it: #step=15, or #step=15&all with every step shown.

function readAddress(trace) {
  const parameters = new URLSearchParams(location.hash.slice(1));
  const label = parameters.get("step");
  return { index: trace.steps.findIndex((step) => step.label === label), all: parameters.has("all") };
}

function writeAddress(step, all) {
  const hash = `#step=${step.label}${all ? "&all" : ""}`;
  if (hash !== location.hash) history.pushState(null, "", hash);
}
