// Answers each HTTP request with its path. Node closes an idle connection after about 6 s.
const http = require("node:http");

http
  .createServer((request, response) => response.end(`${request.url}\n`))
  .listen(process.env.PORT, "127.0.0.1");
