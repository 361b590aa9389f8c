import{join as e,relative as t}from"node:path";import{Ji as n,es as r,ns as i,ta as a}from"./gate-DsClLVBu.js";import{a as o}from"./start-CufmatRj.js";import{t as s}from"./result-73myTMkM.js";import{i as c,r as l,t as u}from"./publish-UxZxJaYL.js";function d({card:n,dir:a},c){if(c)return`${o(s(n),2)}
`;let u=l(n,p());if(a===void 0)return`${u.trimEnd()}
`;let d=e(a,i.report),f=t(process.cwd(),d);return`${u.trimEnd()}
Report: ${r(f)?d:f}
`}function f({ending:e}){let t=a(e.decision?.reasons??[]),r=(t.length>10?[`all`]:t).map(e=>`--accept ${n(e)}`);return r.length>0?`Intended? Run it again with: --resume ${r.join(` `)}
`:``}function p(){let{isTTY:e,columns:t}=process.stdout;return{color:e&&process.stdout.hasColors(),width:t||120}}function m(e,t,n){return n?`${o(e,2)}
`:c(t,p())}export{f as howToAccept,d as printed,m as printedBlocks,u as publish};