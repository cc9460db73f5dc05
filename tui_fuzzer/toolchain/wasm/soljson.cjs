// Calls solc's C interface in soljson.js. solc gets no import callback, so it can read no file.
"use strict";

module.exports = function load(path) {
  const solc = require(path);
  const compile = solc.cwrap("solidity_compile", "string", ["string", "number", "number"]);
  const reset = solc._solidity_reset ?? solc._solidity_free ?? (() => {});
  return {
    version: solc.cwrap("solidity_version", "string", []),
    compile(input) {
      // cwrap would copy the input to the stack, which a large project overflows.
      const size = Buffer.byteLength(input) + 1;
      const pointer = solc._malloc(size);
      solc.stringToUTF8(input, pointer, size);
      const output = solc.ccall("solidity_compile", "string", ["number", "number", "number"], [pointer, 0, 0]);
      reset();
      return output;
    },
  };
};
