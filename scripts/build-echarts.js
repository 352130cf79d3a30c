// Trims ECharts to what the report uses and puts it, with its licences, where go build embeds it.
import { readFileSync } from "node:fs";
import { buildSync } from "esbuild";

const licences = ["echarts/NOTICE", "echarts/LICENSE", "echarts/licenses/LICENSE-d3", "zrender/LICENSE", "tslib/LICENSE.txt"]
  .map((path) => `==== ${path}\n${readFileSync(`node_modules/${path}`, "utf8")}`)
  .join("\n");

buildSync({
  entryPoints: ["render/page/web/echarts-entry.js"],
  outfile: "render/page/web/echarts/echarts.js",
  bundle: true,
  minify: true,
  legalComments: "none",
  banner: { js: `/*!\n${licences.replaceAll("*/", "* /")}*/` },
  define: { "process.env.NODE_ENV": '"production"' },
});
