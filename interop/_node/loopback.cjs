// Preloaded with --require. It keeps a server that would bind every interface on
// loopback, on a free port, and prints that port.
const net = require('node:net');

const listen = net.Server.prototype.listen;
net.Server.prototype.listen = function (...args) {
  this.once('listening', () => console.log(`port ${this.address().port}`));
  return listen.call(this, 0, '127.0.0.1', args.find((arg) => typeof arg === 'function'));
};
