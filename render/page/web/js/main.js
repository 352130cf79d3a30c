import { upgradeColumns } from "./charts.js";
import { setUpTableFilter } from "./dashboard.js";
import { byId } from "./dom.js";
import { errorNotice } from "./parts.js";
import { currentRoute, navigate } from "./route.js";
import { loadRun } from "./run.js";
import { TestsView } from "./tests.js";
import { setUpTheme } from "./theme.js";
import { Timeline } from "./timeline.js";

/** Enhances the static page: a report, or the flake dashboard. */
export function start() {
  document.documentElement.classList.remove("starting");
  setUpTheme();
  if (document.getElementById("tests")) {
    startReport();
  } else {
    setUpTableFilter();
    upgradeCharts(document.body);
  }
}

/** @type {Promise<TestsView> | undefined} */
let testsView;
/** @type {Map<string, number>} */
const scrollOfView = new Map();
let shownView = "";

function startReport() {
  history.scrollRestoration = "manual";
  addEventListener("hashchange", showRoute);
  addEventListener("keydown", pressShortcut);
  byId("timeline").addEventListener("click", ({ target }) => {
    const link = /** @type {Element} */ (target).closest("[data-link]")?.getAttribute("data-link");
    if (link) location.assign(link);
  });
  for (const picture of document.querySelectorAll(".thumbnail img")) picture.addEventListener("error", () => picture.parentElement?.remove());
  showRoute();
  // While the reader takes in the overview. A failure is shown when the list is opened.
  setTimeout(() => loadTestsView().catch(() => {}), 300);
}

function loadTestsView() {
  return (testsView ??= loadRun().then((run) => new TestsView(run)));
}

async function showRoute() {
  const views = [...document.querySelectorAll("section.view")].map((view) => view.id);
  const name = views.find((view) => view === currentRoute().view) ?? views[0];
  if (name !== shownView) switchView(name);
  if (name !== "tests") return upgradeCharts(byId(name));
  try {
    const view = await loadTestsView();
    if (shownView === "tests") await view.show();
  } catch (error) {
    byId("matches").replaceChildren(errorNotice(error));
  }
}

/** @param {string} name */
function switchView(name) {
  scrollOfView.set(shownView, scrollY);
  shownView = name;
  for (const tab of document.querySelectorAll("a[data-view]")) {
    const view = tab.getAttribute("data-view") ?? "";
    tab.removeAttribute("hidden");
    tab.ariaCurrent = view === name ? "page" : null;
    byId(view).hidden = view !== name;
  }
  scrollTo(0, scrollOfView.get(name) ?? 0);
}

/**
 * Without ECharts, or without the run's data, the static SVG stays.
 * @param {Element} view
 */
function upgradeCharts(view) {
  const { echarts } = window;
  if (!echarts) return;
  for (const figure of view.querySelectorAll("[data-chart]")) {
    const kind = figure.getAttribute("data-chart");
    figure.removeAttribute("data-chart");
    if (kind === "columns") upgradeColumns(echarts, figure);
    else loadRun().then((run) => new Timeline(echarts, figure, run), (error) => figure.prepend(errorNotice(error)));
  }
}

/** @param {KeyboardEvent} event */
function pressShortcut(event) {
  const typing = event.target instanceof HTMLInputElement;
  if (event.key === "/" && !typing && !event.ctrlKey && !event.metaKey) {
    event.preventDefault();
    if (shownView !== "tests") location.assign("#tests");
    switchView("tests");
    byId("search").focus();
  } else if (event.key === "Escape" && !typing && currentRoute().params.has("test")) {
    navigate({ test: null });
  }
}
