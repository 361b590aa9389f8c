import{Jr as e,r as t}from"./gate-frkEaPO8.js";import{s as n}from"./start-gElTrDYz.js";function r(r,i,{json:a}){process.stdout.write(a?`${n(r,2)}
`:e(i,t()))}export{r as printBlocks};