import{oi as e,r as t}from"./gate-BBPEeupi.js";import{a as n}from"./start-DoScKz6U.js";function r(r,i,{json:a}){process.stdout.write(a?`${n(r,2)}
`:e(i,t()))}export{r as printBlocks};