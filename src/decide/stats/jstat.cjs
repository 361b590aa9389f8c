// Setting jstat up is a large part of a start that needs no statistics. Only require() can put that off and stay sync.
exports.jStat = () => require("jstat");
