// `client.cjs SOCKET` stands in for `solc --standard-json`.
"use strict";
const connection = require("node:net").connect(process.argv[2]);
const chunks = [];
process.stdin.pipe(connection);
connection.on("data", (chunk) => chunks.push(chunk));
connection.on("end", () => {
  const answer = Buffer.concat(chunks).toString();
  const compiled = answer.startsWith("{");
  (compiled ? process.stdout : process.stderr).write(answer || "The WebAssembly solc ended.");
  process.exitCode = compiled ? 0 : 1;
});
