import{join as e,relative as t}from"node:path";import{Mo as n,Po as r}from"./gate-t5frYM1m.js";import{a as i}from"./start-Br3VKL-C.js";import{t as a}from"./result-D_tRaHmg.js";import{i as o,r as s,t as c}from"./publish-DNMky5BD.js";function l({card:o,dir:c},l){if(l)return`${i(a(o),2)}
`;let d=s(o,u());if(c===void 0)return`${d.trimEnd()}
`;let f=e(c,r.report),p=t(process.cwd(),f);return`${d.trimEnd()}
Report: ${n(p)?f:p}
`}function u(){let{isTTY:e,columns:t}=process.stdout;return{color:e&&process.stdout.hasColors(),width:t||120}}function d(e,t,n){return n?`${i(e,2)}
`:o(t,u())}export{l as printed,d as printedBlocks,c as publish};