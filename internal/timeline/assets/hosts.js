// The drawing of simulated hosts: their outages, the partitions between them, and their messages.

class Hosts {
  #scope;
  #messages;

  constructor(scope) {
    this.#scope = scope;
    this.#messages = scope.trace.messages.filter(({ sent, received }) => scope.has(sent) && scope.has(received));
  }

  draw(view) {
    return [...this.#scope.trace.faults.flatMap((fault) => this.#fault(view, fault)), ...this.#arrows(view)];
  }

  /** Creates the labels above each host's lanes. One stays in sight as long as any of its lanes does. */
  renderNames(view) {
    return this.#scope.hosts.map((host) => {
      const { left, right } = view.sides(host);
      const element = withAttributes(html("span", "host", host.name), { title: host.name });
      element.hidden = right <= 0;
      return setPixels(element, { left: Math.max(left, 0), width: Math.max(right - Math.max(left, 0), 0) });
    });
  }

  #fault(view, fault) {
    const top = view.faultY(fault);
    const bottom = view.faultY(this.#scope.trace.faults[fault.until]);
    if (top === bottom) return []; // both lie beyond the same edge
    const title = () => svg("title", {}, fault.text);
    const struck = this.#scope.hosts.filter((host) => fault.hosts.includes(host.name));
    switch (fault.kind) {
      case "down":
      case "pause":
        return struck.map(view.sides).map(({ left, right }) =>
          svg("rect", { class: `outage ${fault.kind}`, x: left + 1, y: top, width: Math.max(right - left - 2, 0), height: bottom - top, rx: 3 }, title()));
      case "cut":
        return [svg("path", { class: "cut", d: this.#borders(view, fault, struck).map((x) => `M${x} ${top}V${bottom}`).join("") }, title())];
      default:
        return [];
    }
  }

  /** Returns the sides of the struck hosts that face a host which they cannot reach. */
  #borders(view, fault, struck) {
    const { hosts } = this.#scope;
    const unreachable = hosts.filter((host) => (fault.others.length > 0 ? fault.others.includes(host.name) : !struck.includes(host)));
    return struck.flatMap((host) => {
      const at = hosts.indexOf(host);
      const faces = (direction) => !struck.includes(hosts[at + direction]) && unreachable.some((other) => Math.sign(hosts.indexOf(other) - at) === direction);
      const { left, right } = view.sides(host);
      return [...(faces(-1) ? [left] : []), ...(faces(1) ? [right] : [])];
    });
  }

  #arrows(view) {
    const { steps } = this.#scope.trace;
    const lines = new Set();
    let heads = "";
    for (const { sent, received } of this.#messages) {
      if (received < view.firstStep || sent > view.lastStep) continue;
      const fromX = view.x(steps[sent].goroutine);
      const toX = view.x(steps[received].goroutine);
      if (fromX === toX) continue;
      // It comes in from the side, so that it never runs along a lifeline.
      const side = Math.sign(fromX - toX);
      const y = view.y(received);
      lines.add(`M${fromX} ${view.y(sent)}L${toX + 18 * side} ${y}H${toX + 12 * side}`);
      if (received <= view.lastStep) heads += `M${toX + 6 * side} ${y}l${8 * side} -4v8z`;
    }
    return [svg("path", { class: "message", d: [...lines].join("") }), svg("path", { class: "message-head", d: heads })];
  }
}
