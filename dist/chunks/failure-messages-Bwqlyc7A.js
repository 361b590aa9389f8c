import{Rr as e,bn as t}from"./gate-DskE1yFP.js";import{g as n}from"./start-4MQHDkHM.js";function r(t){return`the agent timed out after ${e(t)}`}function i(e){let n=a(e.stderr);return`the agent ${t(e)}${n&&`: ${n}`}`}function a(e){let t=e.split(`
`).filter(e=>e.trim()!==``&&!/^(\s+at |Node\.js v\d)/.test(e));return n(t.slice(-6).join(`
`).trim(),800)}export{a as n,r,i as t};