import{a as e}from"./start-NyG6HjHS.js";import{oi as t,r as n}from"./gate-D3OZRDuh.js";function r(r,i,{json:a}){process.stdout.write(a?`${e(r,2)}
`:t(i,n()))}export{r as printBlocks};