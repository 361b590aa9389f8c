import{D as e}from"./start-D1-pLKDE.js";import{I as t,Kr as n,R as r,_r as i,hr as a,kt as o,mr as s}from"./gate-nVOiGHRe.js";const c=`OWNER/benchgate@v1`;async function l(t,a,o,l){let p=async(n,r)=>{let i=t[n]??await l?.(r)??r.usual??``,a=r.problem(i);if(a)throw new e(`--${n}: ${a}`);return i},m=await p(`name`,{text:`Name of the suite`,usual:a,problem:f(/^[\p{L}\p{N}][\p{L}\p{N}._-]{0,99}$/u,`letters, digits, dots and dashes`)}),h=[...s,`command`],g=t.command===void 0?await p(`agent`,{text:`Agent (${h.join(`, `)})`,usual:s.find(e=>function(e,t){return r({use:e,model:i[e].model,args:[]}).some(e=>t[e])}(e,o))??`claude-code`,problem:e=>h.includes(e)?void 0:`No agent "${e}". ${n(e,h)}`}):`command`,_=s.find(e=>e===g);return{name:m,agent:await(_?u(_,t.baseUrl,p):d(p)),action:await p(`action`,{text:`Where the Action is published`,usual:c,problem:f(/^([\w.-]+\/[\w./-]+@[\w./-]+|\.\/[\w./-]*)$/,`owner/name@ref, or a folder that starts with ./`)})}}async function u(n,r,o){let s=await o(`model`,{text:`Model`,usual:i[n].model,problem:e=>{let{data:r}=a.safeParse({use:n,model:e});return r?t({agent:r,skills:[],mcp:{}})[0]:`Expected a model's name.`}}),{data:c}=a.safeParse({use:n,model:s,version:i[n].version,baseUrl:r});if(!c)throw new e(`--base-url: Expected an address that starts with http:// or https://.`);return c}async function d(e){return{command:await e(`command`,{text:`Shell command that reads the prompt and prints the answer`,problem:f(/\S/,`the shell command that runs your agent`)})}}function f(e,t){return n=>e.test(n)?void 0:`Expected ${t}.`}function p({name:e,suite:t,branch:n,action:r,secrets:i,minutes:a=60}){let o=i.map(e=>`          ${e}: \${{ secrets.${m(e)} }}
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
  actions: read # the merge queue and the baseline reuse a pull request's recordings
  contents: write # baselines are kept on the branch benchgate-data
  pull-requests: write # the scorecard is a comment

concurrency:
  group: \${{ github.workflow }}-\${{ github.event.pull_request.number || github.ref }}
  # Only a new push cancels a run. After a label, the next run waits and goes on from its trials.
  cancel-in-progress: \${{ github.event.action == 'synchronize' }}

jobs:
  agents:
    name: ${h(`agents (${e})`)}
    runs-on: ubuntu-latest
    timeout-minutes: ${a}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: ${h(r)}
        with:
          suite: ${h(t)}
${o.length>0?`        env:
${o.join(``)}`:``}`}function m(e){return e.replace(/^GITHUB_/i,`AGENT_$&`)}function h(e){return o(e,{lineWidth:0}).trimEnd()}export{l as i,p as n,c as r,m as t};