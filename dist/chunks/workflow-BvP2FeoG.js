import{v as e}from"./start-gElTrDYz.js";import{_ as t,d as n,h as r,l as i,pt as a,q as o}from"./gate-frkEaPO8.js";const s=`OWNER/benchgate@v1`;async function c(r,i,o,c){let p=async(t,n)=>{let i=r[t]??await c?.(n)??n.usual??``,a=n.problem(i);if(a)throw new e(`--${t}: ${a}`);return i},m=await p(`name`,{text:`Name of the suite`,usual:i,problem:d(/^[\p{L}\p{N}][\p{L}\p{N}._-]{0,99}$/u,`letters, digits, dots and dashes`)}),h=[...t,`command`],g=r.command===void 0?await p(`agent`,{text:`Agent (${h.join(`, `)})`,usual:t.find(e=>function(e,t){return n({use:e,model:f[e],args:[]}).some(e=>t[e])}(e,o))??`claude-code`,problem:e=>h.includes(e)?void 0:`No agent "${e}". ${a(e,h)}`}):`command`,_=t.find(e=>e===g);return{name:m,agent:await(_?l(_,r.baseUrl,p):u(p)),action:await p(`action`,{text:`Where the Action is published`,usual:s,problem:d(/^([\w.-]+\/[\w./-]+@[\w./-]+|\.\/[\w./-]*)$/,`owner/name@ref, or a folder that starts with ./`)})}}async function l(t,n,a){let o=await a(`model`,{text:`Model`,usual:f[t],problem:e=>{let{data:n}=r.safeParse({use:t,model:e});return n?i({agent:n,skills:[],mcp:{}})[0]:`Expected a model's name.`}}),{data:s}=r.safeParse({use:t,model:o,baseUrl:n});if(!s)throw new e(`--base-url: Expected an address that starts with http:// or https://.`);return s}async function u(e){return{command:await e(`command`,{text:`Shell command that reads the prompt and prints the answer`,problem:d(/\S/,`the shell command that runs your agent`)})}}function d(e,t){return n=>e.test(n)?void 0:`Expected ${t}.`}const f={"claude-code":`claude-sonnet-4-5`,codex:`gpt-5.5`,gemini:`gemini-2.5-pro`,opencode:`anthropic/claude-sonnet-4-5`};var p=o();function m({name:e,suite:t,branch:n,action:r,secrets:i}){let a=i.map(e=>`          ${e}: \${{ secrets.${h(e)} }}
`);return`name: ${g(`benchgate ${e}`)}

on:
  pull_request:
    # The label benchgate-accept accepts a regression.
    types: [opened, synchronize, reopened, labeled, unlabeled]
  merge_group:
  push:
    branches:
      - ${g(n)}

permissions:
  contents: write # baselines are kept on the branch benchgate-data
  pull-requests: write # the scorecard is a comment

concurrency:
  group: \${{ github.workflow }}-\${{ github.event.pull_request.number || github.ref }}
  cancel-in-progress: \${{ github.event_name == 'pull_request' }}

jobs:
  agents:
    name: ${g(`agents (${e})`)}
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: ${g(r)}
        with:
          suite: ${g(t)}
${a.length>0?`        env:
${a.join(``)}`:``}`}function h(e){return e.replace(/^GITHUB_/i,`AGENT_$&`)}function g(e){return(0,p.stringify)(e,{lineWidth:0}).trimEnd()}export{c as i,m as n,s as r,h as t};