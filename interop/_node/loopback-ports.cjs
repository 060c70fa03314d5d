// Preloaded with --require. It keeps a server that would bind every interface on loopback,
// on the port that it asks for. Giving listen a host would delay address(), which some read at once.
const { Server } = require('node:net');

const bind = Server.prototype._listen2;
Server.prototype._listen2 = function (address, port, family, ...rest) {
  return address ? bind.call(this, address, port, family, ...rest) : bind.call(this, '127.0.0.1', port, 4, ...rest);
};
