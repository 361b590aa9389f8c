import{Wa as e,zr as t}from"./gate-nVOiGHRe.js";import{_ as n}from"./start-D1-pLKDE.js";function r(t){return`the agent timed out after ${e(t)}`}function i(e){let n=a(e.stderr);return`the agent ${t(e)}${n&&`: ${n}`}`}function a(e){let t=e.split(`
`).filter(e=>e.trim()!==``&&!/^(\s+at |Node\.js v\d)/.test(e));return n(t.slice(-6).join(`
`).trim(),800)}export{a as n,r,i as t};