// The parts of ECharts that the page uses. scripts/build-echarts.js bundles them.
import { BarChart, CustomChart } from "echarts/charts";
import { DataZoomComponent, GridComponent, TooltipComponent } from "echarts/components";
import { init, use } from "echarts/core";
import { LabelLayout } from "echarts/features";
import { CanvasRenderer } from "echarts/renderers";

use([BarChart, CustomChart, DataZoomComponent, GridComponent, TooltipComponent, LabelLayout, CanvasRenderer]);
window.echarts = { init };
