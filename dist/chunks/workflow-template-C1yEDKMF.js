import{D as e}from"./start-CufmatRj.js";import{Gr as t,I as n,R as r,gr as i,kt as a,mr as o,pr as s}from"./gate-DsClLVBu.js";const c=`OWNER/benchgate@v1`;async function l(n,a,o,l){let p=async(t,r)=>{let i=n[t]??await l?.(r)??r.usual??``,a=r.problem(i);if(a)throw new e(`--${t}: ${a}`);return i},m=await p(`name`,{text:`Name of the suite`,usual:a,problem:f(/^[\p{L}\p{N}][\p{L}\p{N}._-]{0,99}$/u,`letters, digits, dots and dashes`)}),h=[...s,`command`],g=n.command===void 0?await p(`agent`,{text:`Agent (${h.join(`, `)})`,usual:s.find(e=>function(e,t){return r({use:e,model:i[e].model,args:[]}).some(e=>t[e])}(e,o))??`claude-code`,problem:e=>h.includes(e)?void 0:`No agent "${e}". ${t(e,h)}`}):`command`,_=s.find(e=>e===g);return{name:m,agent:await(_?u(_,n.baseUrl,p):d(p)),action:await p(`action`,{text:`Where the Action is published`,usual:c,problem:f(/^([\w.-]+\/[\w./-]+@[\w./-]+|\.\/[\w./-]*)$/,`owner/name@ref, or a folder that starts with ./`)})}}async function u(t,r,a){let s=await a(`model`,{text:`Model`,usual:i[t].model,problem:e=>{let{data:r}=o.safeParse({use:t,model:e});return r?n({agent:r,skills:[],mcp:{}})[0]:`Expected a model's name.`}}),{data:c}=o.safeParse({use:t,model:s,version:i[t].version,baseUrl:r});if(!c)throw new e(`--base-url: Expected an address that starts with http:// or https://.`);return c}async function d(e){return{command:await e(`command`,{text:`Shell command that reads the prompt and prints the answer`,problem:f(/\S/,`the shell command that runs your agent`)})}}function f(e,t){return n=>e.test(n)?void 0:`Expected ${t}.`}function p({name:e,suite:t,branch:n,action:r,secrets:i,minutes:a=60}){let o=i.map(e=>`          ${e}: \${{ secrets.${m(e)} }}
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
${o.join(``)}`:``}`}function m(e){return e.replace(/^GITHUB_/i,`AGENT_$&`)}function h(e){return a(e,{lineWidth:0}).trimEnd()}export{l as i,p as n,c as r,m as t};