import{join as e,relative as t}from"node:path";import{Go as n,qo as r}from"./gate-DezrsEe-.js";import{a as i}from"./start-BZcMPxh4.js";import{t as a}from"./result-CayOZtZJ.js";import{i as o,r as s,t as c}from"./publish-Cen-nOPy.js";function l({card:o,dir:c},l){if(l)return`${i(a(o),2)}
`;let d=s(o,u());if(c===void 0)return`${d.trimEnd()}
`;let f=e(c,r.report),p=t(process.cwd(),f);return`${d.trimEnd()}
Report: ${n(p)?f:p}
`}function u(){let{isTTY:e,columns:t}=process.stdout;return{color:e&&process.stdout.hasColors(),width:t||120}}function d(e,t,n){return n?`${i(e,2)}
`:o(t,u())}export{l as printed,d as printedBlocks,c as publish};