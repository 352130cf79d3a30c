// One entry, so that all the browser tests share one Chromium.
import "./overview.js";
import "./tests.js";
import "./charts.js";
import "./viewers.js";
import "./markup.js";
import "./history.js";
