import{T as e}from"./start-4MQHDkHM.js";import{$ as t,Ot as n,Tt as r,Wt as i,nt as a,tt as o,wt as s}from"./gate-DskE1yFP.js";const c=`OWNER/benchgate@v1`;async function l(t,n,r,l){let p=async(n,r)=>{let i=t[n]??await l?.(r)??r.usual??``,a=r.problem(i);if(a)throw new e(`--${n}: ${a}`);return i},m=await p(`name`,{text:`Name of the suite`,usual:n,problem:f(/^[\p{L}\p{N}][\p{L}\p{N}._-]{0,99}$/u,`letters, digits, dots and dashes`)}),h=[...s,`command`],g=t.command===void 0?await p(`agent`,{text:`Agent (${h.join(`, `)})`,usual:s.find(e=>function(e,t){return o({use:e,model:a[e].usualModel,args:[]}).some(e=>t[e])}(e,r))??`claude-code`,problem:e=>h.includes(e)?void 0:`No agent "${e}". ${i(e,h)}`}):`command`,_=s.find(e=>e===g);return{name:m,agent:await(_?u(_,t.baseUrl,p):d(p)),action:await p(`action`,{text:`Where the Action is published`,usual:c,problem:f(/^([\w.-]+\/[\w./-]+@[\w./-]+|\.\/[\w./-]*)$/,`owner/name@ref, or a folder that starts with ./`)})}}async function u(n,i,o){let s=await o(`model`,{text:`Model`,usual:a[n].usualModel,problem:e=>{let{data:i}=r.safeParse({use:n,model:e});return i?t({agent:i,skills:[],mcp:{}})[0]:`Expected a model's name.`}}),{data:c}=r.safeParse({use:n,model:s,baseUrl:i});if(!c)throw new e(`--base-url: Expected an address that starts with http:// or https://.`);return c}async function d(e){return{command:await e(`command`,{text:`Shell command that reads the prompt and prints the answer`,problem:f(/\S/,`the shell command that runs your agent`)})}}function f(e,t){return n=>e.test(n)?void 0:`Expected ${t}.`}function p({name:e,suite:t,branch:n,action:r,secrets:i}){let a=i.map(e=>`          ${e}: \${{ secrets.${m(e)} }}
`);return`name: ${h(`benchgate ${e}`)}

on:
  pull_request:
    # The label benchgate-accept accepts a regression.
    types: [opened, synchronize, reopened, labeled, unlabeled]
  merge_group:
  push:
    branches:
      - ${h(n)}

permissions:
  contents: write # baselines are kept on the branch benchgate-data
  pull-requests: write # the scorecard is a comment

concurrency:
  group: \${{ github.workflow }}-\${{ github.event.pull_request.number || github.ref }}
  cancel-in-progress: \${{ github.event_name == 'pull_request' }}

jobs:
  agents:
    name: ${h(`agents (${e})`)}
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: ${h(r)}
        with:
          suite: ${h(t)}
${a.length>0?`        env:
${a.join(``)}`:``}`}function m(e){return e.replace(/^GITHUB_/i,`AGENT_$&`)}function h(e){return n(e,{lineWidth:0}).trimEnd()}export{l as i,p as n,c as r,m as t};