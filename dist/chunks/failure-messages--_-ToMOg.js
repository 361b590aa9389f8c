import{Rr as e,Ua as t}from"./gate-DsClLVBu.js";import{_ as n}from"./start-CufmatRj.js";function r(e){return`the agent timed out after ${t(e)}`}function i(t){let n=a(t.stderr);return`the agent ${e(t)}${n&&`: ${n}`}`}function a(e){let t=e.split(`
`).filter(e=>e.trim()!==``&&!/^(\s+at |Node\.js v\d)/.test(e));return n(t.slice(-6).join(`
`).trim(),800)}export{a as n,r,i as t};