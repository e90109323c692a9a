import { linkTo, page } from "./data.js";
import { detailView } from "./detail.js";
import { overview, pageTitle } from "./overview.js";

// The overview is only hidden behind a result, so that it keeps its filters, order and place.
const home = overview();
const linked = new Map(page.results.map((result) => [linkTo(result), result]));
/** @type {{scroll: number, focus: Element | null} | undefined} */
let leftAt;

function route() {
  const result = linked.get(location.hash);
  if (!home.hidden) leftAt = { scroll: scrollY, focus: document.activeElement };
  document.getElementById("detail")?.remove();
  home.hidden = result !== undefined;
  document.title = result ? `${result.function} ${result.type} · ${pageTitle}` : pageTitle;
  if (result) document.body.append(detailView(result));
  const focus = result ? document.querySelector("#detail h1") : leftAt?.focus;
  if (focus instanceof HTMLElement) focus.focus({ preventScroll: true });
  scrollTo(0, result ? 0 : (leftAt?.scroll ?? 0));
}

history.scrollRestoration = "manual";
document.body.append(home);
addEventListener("hashchange", route);
route();
