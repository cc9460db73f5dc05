// `soljson.cjs SOLJSON SOCKET` keeps one solc loaded, and answers each connection's standard JSON.
// solc gets no import callback, so it can read no file.
"use strict";
const net = require("node:net");

const [path, socketPath] = process.argv.slice(2);
let solc;

function compile(input) {
  // Passing a string would copy it to the stack, which a large project overflows.
  const size = Buffer.byteLength(input) + 1;
  const pointer = solc._malloc(size);
  solc.stringToUTF8(input, pointer, size);
  const output = solc.cwrap("solidity_compile", "string", ["number", "number", "number"])(pointer, 0, 0);
  solc._free?.(pointer);
  (solc._solidity_reset ?? solc._solidity_free)?.();
  return output;
}

function load() {
  delete require.cache[require.resolve(path)];
  solc = require(path);
}

function answer(input) {
  try {
    if (!input) return `solc, the solidity compiler\nVersion: ${solc.cwrap("solidity_version", "string", [])()}\n`;
    return compile(input);
  } catch (error) {
    load(); // After a crash, solc's memory is not to be trusted.
    return `The WebAssembly solc crashed: ${error}`;
  }
}

net
  .createServer({ allowHalfOpen: true }, (connection) => {
    const chunks = [];
    connection.on("data", (chunk) => chunks.push(chunk));
    connection.on("end", () => connection.end(answer(Buffer.concat(chunks).toString())));
    connection.on("error", () => {});
  })
  .listen(socketPath, load);
