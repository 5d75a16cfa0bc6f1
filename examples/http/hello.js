// A greeting from Node's http module, with every default left as it is.
const http = require("node:http");

const server = http.createServer((_request, response) => {
  response.setHeader("Content-Type", "text/plain").end("hello\n");
});
server.listen(process.env.PORT, "127.0.0.1");
