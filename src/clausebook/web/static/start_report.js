import { byId } from "./dom.js";
import { inlineSource } from "./inline_source.js";
import { start } from "./main.js";
import { printWhole } from "./print.js";

start(inlineSource(JSON.parse(byId("data").textContent))).then(printWhole);
