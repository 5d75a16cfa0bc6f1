"""A small shop: the original, which ../express/shop.js ports."""

import secrets
import time
import uuid
from datetime import UTC, datetime
from typing import Annotated, Any

from fastapi import Cookie, Depends, FastAPI, Header, HTTPException, Response
from fastapi.middleware.gzip import GZipMiddleware
from pydantic import BaseModel

Json = dict[str, Any]

USERS = {"ada": "correct-horse"}
SESSION_SECONDS = 900
PRODUCTS: list[Json] = [
    {"sku": 9007199254740993, "name": "apple", "cents": 40},
    {"sku": 2, "name": "Banana", "cents": 25},
    {"sku": 3, "name": "cherry", "cents": 310},
]
sessions: dict[str, str] = {}
orders: dict[str, Json] = {}

app = FastAPI()
app.add_middleware(GZipMiddleware, minimum_size=1024)


class Login(BaseModel):
    user: str
    password: str


class NewOrder(BaseModel):
    product: str
    count: int


def user_of(token: str) -> str:
    if token not in sessions:
        raise HTTPException(401, "log in first")
    return sessions[token]


def bearer(authorization: Annotated[str, Header()] = "") -> str:
    return user_of(authorization.removeprefix("Bearer "))


@app.post("/login")
async def log_in(login: Login, response: Response) -> Json:
    if USERS.get(login.user) != login.password:
        raise HTTPException(401, "wrong user or password")
    token = secrets.token_hex(16)
    sessions[token] = login.user
    response.set_cookie("session", token, httponly=True, samesite=None)
    return {"token": token, "expires": int(time.time()) + SESSION_SECONDS}


@app.get("/me")
async def show_user(session: Annotated[str, Cookie()] = "") -> Json:
    return {"user": user_of(session)}


@app.get("/products")
async def list_products() -> Json:
    return {"products": sorted(product["name"] for product in PRODUCTS)}


@app.get("/products/{name}")
async def show_product(name: str) -> Json:
    for product in PRODUCTS:
        if product["name"] == name:
            return product
    raise HTTPException(404, "no such product")


@app.post("/orders", status_code=201, dependencies=[Depends(bearer)])
async def add_order(wanted: NewOrder, response: Response) -> Json:
    product = await show_product(wanted.product)
    order_id = str(uuid.uuid4())
    orders[order_id] = {
        "id": order_id,
        "product": wanted.product,
        "cents": product["cents"] * wanted.count,
        "created": datetime.now(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z"),
    }
    response.headers["Location"] = f"/orders/{order_id}"
    return orders[order_id]


@app.get("/orders", dependencies=[Depends(bearer)])
async def list_orders() -> Json:
    return {"orders": list(orders.values())}


@app.get("/orders/{order_id}", dependencies=[Depends(bearer)])
async def show_order(order_id: str) -> Json:
    if order_id not in orders:
        raise HTTPException(404, "no such order")
    return orders[order_id]


@app.delete("/orders/{order_id}", status_code=204, dependencies=[Depends(bearer)])
async def cancel_order(order_id: str) -> Response:
    del orders[(await show_order(order_id))["id"]]
    return Response(status_code=204)


@app.get("/price-list", dependencies=[Depends(bearer)])
async def price_list() -> Json:
    rows = [
        {"count": count, "cents": 310 * count * (90 if count >= 10 else 100) // 100} for count in range(1, 61)
    ]
    return {"rows": rows, "total": sum(row["cents"] for row in rows)}
