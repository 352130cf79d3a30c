/** @import { Run } from "./run.js" */
import { testPage } from "./detail.js";
import { byId, debounced, el } from "./dom.js";
import { setUpFilters } from "./filters.js";
import { formatCount, formatNumber } from "./format.js";
import { VirtualList } from "./list.js";
import { errorNotice } from "./parts.js";
import { Finder, groupTests } from "./query.js";
import { currentRoute, navigate } from "./route.js";
import { groupRow, testRow } from "./rows.js";

/** The test list and the open test, as the URL describes them. */
export class TestsView {
  /** @type {string | null} The parameters behind the rows. */
  query = null;
  /** @type {Group[]} */
  groups = [];
  /** @type {string | null} */
  openId = null;
  openTest = -1;

  /** @param {Run} run */
  constructor(run) {
    this.run = run;
    this.finder = new Finder(run);
    this.showFilters = setUpFilters(run);
    /** @type {VirtualList<Row>} */
    this.list = new VirtualList(byId("list"), {
      draw: (row) => (typeof row === "number" ? testRow(run, row, row === this.openTest) : groupRow(row)),
      choose: (row) => this.choose(row),
      moved: debounced(80, () => this.followCursor()),
    });
    byId("search").addEventListener("keydown", (event) => {
      if (event.key !== "ArrowDown" && event.key !== "Enter") return;
      event.preventDefault();
      this.list.box.focus();
    });
  }

  async show() {
    const { params } = currentRoute();
    const id = params.get("test");
    params.delete("test");
    if (params.toString() !== this.query) this.search(params);
    if (id !== this.openId) await this.open(id);
  }

  /** @param {URLSearchParams} params */
  search(params) {
    const { tests, counts } = this.finder.find(params);
    const by = params.get("group");
    this.query = params.toString();
    this.groups = by ? groupTests(this.run, tests, by) : [];
    this.list.setRows(by ? this.groupedRows() : tests);
    this.list.moveTo(0);
    this.showFilters(params, counts);
    const all = formatCount(this.run.size, "test");
    byId("matches").textContent = tests.length === this.run.size ? all : `${formatNumber(tests.length)} of ${all}`;
  }

  /** @returns {Row[]} */
  groupedRows() {
    return this.groups.flatMap((group) => (group.open ? [group, ...group.tests] : [group]));
  }

  /** @param {Row} row */
  choose(row) {
    if (typeof row !== "number") {
      row.open = !row.open;
      this.list.setRows(this.groupedRows());
    } else if (row === this.openTest) {
      byId("detail").focus();
    } else {
      navigate({ test: this.run.id(row) });
    }
  }

  followCursor() {
    const row = this.list.rows[this.list.cursor];
    if (currentRoute().params.has("test") && typeof row === "number") navigate({ test: this.run.id(row) }, { replace: true });
  }

  /** @param {string | null} id */
  async open(id) {
    const panel = byId("detail");
    const hadFocus = panel.contains(document.activeElement);
    const test = id === null ? -1 : this.run.find(id);
    [this.openId, this.openTest, panel.hidden] = [id, test, id === null];
    const row = this.list.rows.indexOf(test);
    this.list.moveTo(row < 0 ? this.list.cursor : row);
    if (id === null) {
      if (hadFocus) this.list.box.focus();
      return;
    }
    const content = test < 0 ? [el("a", { href: "#tests" }, "This run has no such test. Show all tests.")] : await this.page(test);
    if (this.openId !== id) return; // another was opened meanwhile
    panel.replaceChildren(...content);
    panel.scrollTop = 0;
    if (!document.activeElement?.checkVisibility() || document.activeElement === document.body) panel.focus({ preventScroll: true });
  }

  /** @param {number} test */
  async page(test) {
    try {
      return testPage(this.run, await this.run.detail(test));
    } catch (error) {
      return [errorNotice(error), ...testPage(this.run, { test })];
    }
  }
}
