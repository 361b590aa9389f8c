import{D as e}from"./start-BZcMPxh4.js";import{Et as t,I as n,P as r,Rr as i,lr as a,or as o,sr as s}from"./gate-DezrsEe-.js";const c=`OWNER/benchgate@v1`;async function l(t,r,s,l){let p=async(n,r)=>{let i=t[n]??await l?.(r)??r.usual??``,a=r.problem(i);if(a)throw new e(`--${n}: ${a}`);return i},m=await p(`name`,{text:`Name of the suite`,usual:r,problem:f(/^[\p{L}\p{N}][\p{L}\p{N}._-]{0,99}$/u,`letters, digits, dots and dashes`)}),h=[...o,`command`],g=t.command===void 0?await p(`agent`,{text:`Agent (${h.join(`, `)})`,usual:o.find(e=>function(e,t){return n({use:e,model:a[e].model,args:[]}).some(e=>t[e])}(e,s))??`claude-code`,problem:e=>h.includes(e)?void 0:`No agent "${e}". ${i(e,h)}`}):`command`,_=o.find(e=>e===g);return{name:m,agent:await(_?u(_,t.baseUrl,p):d(p)),action:await p(`action`,{text:`Where the Action is published`,usual:c,problem:f(/^([\w.-]+\/[\w./-]+@[\w./-]+|\.\/[\w./-]*)$/,`owner/name@ref, or a folder that starts with ./`)})}}async function u(t,n,i){let o=await i(`model`,{text:`Model`,usual:a[t].model,problem:e=>{let{data:n}=s.safeParse({use:t,model:e});return n?r({agent:n,skills:[],mcp:{}})[0]:`Expected a model's name.`}}),{data:c}=s.safeParse({use:t,model:o,version:a[t].version,baseUrl:n});if(!c)throw new e(`--base-url: Expected an address that starts with http:// or https://.`);return c}async function d(e){return{command:await e(`command`,{text:`Shell command that reads the prompt and prints the answer`,problem:f(/\S/,`the shell command that runs your agent`)})}}function f(e,t){return n=>e.test(n)?void 0:`Expected ${t}.`}function p({name:e,suite:t,branch:n,action:r,secrets:i,minutes:a=60}){let o=i.map(e=>`          ${e}: \${{ secrets.${m(e)} }}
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
${o.join(``)}`:``}`}function m(e){return e.replace(/^GITHUB_/i,`AGENT_$&`)}function h(e){return t(e,{lineWidth:0}).trimEnd()}export{l as i,p as n,c as r,m as t};