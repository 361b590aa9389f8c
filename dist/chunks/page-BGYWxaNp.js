import{i as e,t}from"./rolldown-runtime-CrAhms6H.js";import{readFileSync as n}from"node:fs";import{a as r,d as i,i as a,r as o,u as s}from"./start-CufmatRj.js";var c=t(((e,t)=>{var n=/["'&<>]/;t.exports=function(e){var t=``+e,r=n.exec(t);if(!r)return t;var i,a=``,o=0,s=0;for(o=r.index;o<t.length;o++){switch(t.charCodeAt(o)){case 34:i=`&quot;`;break;case 38:i=`&amp;`;break;case 39:i=`&#39;`;break;case 60:i=`&lt;`;break;case 62:i=`&gt;`;break;default:continue}s!==o&&(a+=t.substring(s,o)),s=o+1,a+=i}return s===o?a:a+t.substring(s,o)}})),l=e(c(),1);function u(e){return Buffer.concat(Array.from(d(e),e=>typeof e==`string`?Buffer.from(e):e))}function*d({title:e,bundle:t,data:c,fallback:u}){let d=e=>n(a(`dist`,`browser`,`${t}.${e}`));yield*[function(e){return`<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark">
<meta name="generator" content="benchgate ${o}">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src 'self' data:">
<link rel="icon" href="data:,">
<title>${(0,l.default)(s(e))}</title>
`}(e),`<style>`,d(`css`),`</style>
</head>
<body>
`],yield`<noscript><pre>${(0,l.default)(i(u))}</pre></noscript>
<div id="app"></div>
`;for(let[e,t]of Object.entries(c))yield`<script type="application/json" id="data-${e}">`,yield*Array.isArray(t)?f(t):[r(t)],yield`<\/script>
`;yield*[`<script>`,d(`js`),`<\/script>
</body>
</html>
`]}function*f(e){yield`[`;for(let[t,n]of e.entries())yield`${t>0?`,`:``}${r(n)}`;yield`]`}export{c as n,u as t};