import{oi as e,r as t}from"./gate-Bn0RMzuN.js";import{a as n}from"./start-DvL3DBd2.js";function r(r,i,{json:a}){process.stdout.write(a?`${n(r,2)}
`:e(i,t()))}export{r as printBlocks};