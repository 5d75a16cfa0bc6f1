// A port of ../fastapi/shop.py. It passes the same suite, and has four mistakes that ports often have.
const { randomBytes, randomUUID } = require("node:crypto");
const compression = require("compression");
const cookieParser = require("cookie-parser");
const express = require("express");

const USERS = new Map([["ada", "correct-horse"]]);
const SESSION_SECONDS = 900;
const PRODUCTS = [
  { sku: Number("9007199254740993"), name: "apple", cents: 40 },
  { sku: 2, name: "Banana", cents: 25 },
  { sku: 3, name: "cherry", cents: 310 },
];
const sessions = new Map();
const orders = new Map();

function fail(status, detail) {
  throw Object.assign(new Error(detail), { status });
}

const userOf = (token) => sessions.get(token) ?? fail(401, "log in first");
const productOf = (name) => PRODUCTS.find((product) => product.name === name) ?? fail(404, "no such product");
const orderOf = (id) => orders.get(id) ?? fail(404, "no such order");

function bearer(request, response, next) {
  userOf(request.get("Authorization")?.replace(/^Bearer /, ""));
  next();
}

const app = express();
app.use(compression(), express.json(), cookieParser());

app.post("/login", ({ body }, response) => {
  if (!USERS.has(body.user) || USERS.get(body.user) !== body.password) fail(401, "wrong user or password");
  const token = randomBytes(16).toString("hex");
  sessions.set(token, body.user);
  response.cookie("session", token).json({ token, expires: Math.floor(Date.now() / 1000) + SESSION_SECONDS });
});

app.get("/me", ({ cookies }, response) => response.json({ user: userOf(cookies.session) }));

app.get("/products", (request, response) => {
  response.json({ products: PRODUCTS.map((product) => product.name).sort((a, b) => a.localeCompare(b)) });
});

app.get("/products/:name", ({ params }, response) => response.json(productOf(params.name)));

app.post("/orders", bearer, ({ body }, response) => {
  const cents = productOf(body.product).cents * body.count;
  const order = { id: randomUUID(), product: body.product, cents, created: new Date().toISOString() };
  orders.set(order.id, order);
  response.status(201).location(`/orders/${order.id}`).json(order);
});

app.get("/orders", bearer, (request, response) => response.json({ orders: [...orders.values()] }));

app.get("/orders/:id", bearer, ({ params }, response) => response.json(orderOf(params.id)));

app.delete("/orders/:id", bearer, ({ params }, response) => {
  orders.delete(orderOf(params.id).id);
  response.status(204).end();
});

app.get("/price-list", bearer, (request, response) => {
  const counts = Array.from({ length: 60 }, (_, index) => index + 1);
  const rows = counts.map((count) => ({ count, cents: (310 * count * (count >= 10 ? 90 : 100)) / 100 }));
  response.json({ rows, total: counts.reduce((sum, count) => sum + 310 * count, 0) });
});

app.use((error, request, response, next) => {
  if (!error.status) return next(error);
  response.status(error.status).json({ detail: error.message });
});

app.listen(Number(process.env.PORT), "127.0.0.1");
