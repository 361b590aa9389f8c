import{join as e,relative as t}from"node:path";import{Gi as n,Wi as r}from"./gate-DskE1yFP.js";import{a as i}from"./start-4MQHDkHM.js";import{t as a}from"./result-Bk2jkFj1.js";import{a as o,i as s,t as c}from"./publish-DV3yIkYj.js";function l({card:o,dir:c},l){if(l)return`${i(a(o),2)}
`;let d=s(o,u());if(c===void 0)return`${d.trimEnd()}
`;let f=e(c,n.report),p=t(process.cwd(),f);return`${d.trimEnd()}
Report: ${r(p)?f:p}
`}function u(){let{isTTY:e,columns:t}=process.stdout;return{color:e&&process.stdout.hasColors(),width:t||120}}function d(e,t,n){return n?`${i(e,2)}
`:o(t,u())}export{l as printed,d as printedBlocks,c as publish};