// Moving a concept by dragging its row onto its new parent. The wheel scrolls the tree meanwhile.
import { byId, element } from "../pages/dom.js";

const LEAST_DISTANCE = 8; // pixels, so that an unsteady click moves nothing

/** `onStart` is given the row that is picked up, and returns a function that takes the new parent's label. */
export function allowDragging(tree, onStart) {
  const label = element("span", { class: "chip dragged" });
  let drag = null;

  function end() {
    drag = null;
    label.remove();
  }

  byId("tree").addEventListener("pointerdown", (event) => {
    const row = event.pointerType === "mouse" && event.button === 0 && tree.rowAt(event.target);
    drag = row && !row.node.concept.isFixed ? { row, x: event.clientX, y: event.clientY, drop: onStart(row) } : null;
  });
  addEventListener("pointermove", ({ clientX: x, clientY: y, target }) => {
    if (!drag || (!label.isConnected && Math.hypot(x - drag.x, y - drag.y) < LEAST_DISTANCE)) return;
    const over = tree.rowAt(target)?.node;
    label.textContent = `${drag.row.node.label} → ${over && over !== drag.row.node ? over.label : "…"}`;
    Object.assign(label.style, { left: `${x + 14}px`, top: `${y + 10}px` });
    document.body.append(label);
  });
  addEventListener("pointerup", ({ target }) => {
    const over = drag && label.isConnected && tree.rowAt(target)?.node;
    if (over && over.label !== drag.row.node.label) drag.drop(over.label);
    end();
  });
  addEventListener("pointercancel", end);
  addEventListener("keydown", (event) => event.key === "Escape" && end());
}
