import{join as e,relative as t}from"node:path";import{Yi as n,na as r,rs as i,ts as a}from"./gate-nVOiGHRe.js";import{a as o}from"./start-D1-pLKDE.js";import{t as s}from"./result-BJVQgKGW.js";import{i as c,r as l,t as u}from"./publish-CHgAtztG.js";function d({card:n,dir:r},c){if(c)return`${o(s(n),2)}
`;let u=l(n,p());if(r===void 0)return`${u.trimEnd()}
`;let d=e(r,i.report),f=t(process.cwd(),d);return`${u.trimEnd()}
Report: ${a(f)?d:f}
`}function f({ending:e}){let t=r(e.decision?.reasons??[]),i=(t.length>10?[`all`]:t).map(e=>`--accept ${n(e)}`);return i.length>0?`Intended? Run it again with: --resume ${i.join(` `)}
`:``}function p(){let{isTTY:e,columns:t}=process.stdout;return{color:e&&process.stdout.hasColors(),width:t||120}}function m(e,t,n){return n?`${o(e,2)}
`:c(t,p())}export{f as howToAccept,d as printed,m as printedBlocks,u as publish};