// What the parts of the prelude share. They are joined into one function, so a script sees none of it.
"use strict";

let scriptLines; // the prelude's own lines come after these
let dialect;
let spent = 0;
let output = []; // for the next report, each item as JSON
let end; // how the script ended, as JSON

function emit(message) {
  output.push(encode(message));
}
