"""The shop's ordinary test suite. It expects a server on $PORT, and both servers pass it."""

import os
import time

import pytest
import requests

URL = f"http://127.0.0.1:{os.environ.get('PORT', '8000')}"


@pytest.fixture
def ada():
    with requests.Session() as session:
        login = session.post(f"{URL}/login", json={"user": "ada", "password": "correct-horse"}).json()
        assert login["expires"] > time.time()
        session.headers["Authorization"] = f"Bearer {login['token']}"
        yield session


def test_a_wrong_password_is_refused():
    assert requests.post(f"{URL}/login", json={"user": "ada", "password": "guess-again"}).status_code == 401


def test_orders_need_a_login():
    assert requests.get(f"{URL}/orders").status_code == 401


def test_the_cookie_names_the_user(ada):
    assert ada.get(f"{URL}/me").json() == {"user": "ada"}


def test_products_are_listed():
    assert set(requests.get(f"{URL}/products").json()["products"]) == {"apple", "Banana", "cherry"}


def test_a_product_has_a_price():
    assert requests.get(f"{URL}/products/apple").json()["cents"] == 40


def test_an_unknown_product_cannot_be_ordered(ada):
    assert ada.post(f"{URL}/orders", json={"product": "durian", "count": 1}).status_code == 404


def test_an_order_can_be_read_and_cancelled(ada):
    order = ada.post(f"{URL}/orders", json={"product": "cherry", "count": 2}).json()
    assert ada.get(f"{URL}/orders/{order['id']}").json()["cents"] == 620
    assert ada.delete(f"{URL}/orders/{order['id']}").status_code == 204
    assert ada.get(f"{URL}/orders").json() == {"orders": []}


def test_the_price_list_has_a_discount(ada):
    assert ada.get(f"{URL}/price-list").json()["rows"][9] == {"count": 10, "cents": 2790}
