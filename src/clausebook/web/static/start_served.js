import { start } from "./main.js";
import { serverSource } from "./server_source.js";

start(serverSource);
