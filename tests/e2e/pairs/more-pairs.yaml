# 100 more pairs, written without sight of the code: 50 that differ, then 50 twins. The verdicts are
# model-labelled. pairs.yaml describes the format.


# Ids
ulid-lower-case: {shows: ["event_id"],
  kinds: ["value"],
  a: '{"event_id": "".join("0123456789ABCDEFGHJKMNPQRSTVWXYZ"[n >> s & 31] for n in [int(time.time() * 1000) << 80 | random.getrandbits(80)] for s in range(125, -1, -5))}',
  b: '{"event_id": "".join("0123456789ABCDEFGHJKMNPQRSTVWXYZ"[n >> s & 31] for n in [int(time.time() * 1000) << 80 | random.getrandbits(80)] for s in range(125, -1, -5)).lower()}'}
ulid-became-uuid: {shows: ["order_id"],
  kinds: ["value"],
  a: '{"order_id": "".join("0123456789ABCDEFGHJKMNPQRSTVWXYZ"[n >> s & 31] for n in [int(time.time() * 1000) << 80 | random.getrandbits(80)] for s in range(125, -1, -5)), "state": "open"}',
  b: '{"order_id": str(uuid.uuid4()), "state": "open"}'}
snowflake-string-or-number: {shows: ["post_id"],
  a: '{"post_id": str(((int(time.time() * 1000) - 1288834974657) << 22 | 7 << 12 | random.getrandbits(12)))}',
  b: '{"post_id": int(((int(time.time() * 1000) - 1288834974657) << 22 | 7 << 12 | random.getrandbits(12)))}'}
objectid-extended-json: {shows: ["_id"],
  a: '{"_id": "%08x" % int(time.time()) + token(16), "name": "ann"}',
  b: '{"_id": {"$oid": "%08x" % int(time.time()) + token(16)}, "name": "ann"}'}
nanoid-shorter: {shows: ["slug"],
  kinds: ["value"],
  a: '{"slug": "".join(random.choices("ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_-", k=21))}',
  b: '{"slug": "".join(random.choices("ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_-", k=12))}'}
jwt-algorithm: {shows: ["access_token"],
  a: '{"access_token": ".".join(base64.urlsafe_b64encode(p).decode().rstrip("=") for p in [json.dumps({"alg": "HS256", "typ": "JWT"}).encode(), json.dumps({"sub": "ann", "iat": int(time.time()), "exp": int(time.time()) + 900, "jti": token(8)}).encode(), os.urandom(32)])}',
  b: '{"access_token": ".".join(base64.urlsafe_b64encode(p).decode().rstrip("=") for p in [json.dumps({"alg": "HS512", "typ": "JWT"}).encode(), json.dumps({"sub": "ann", "iat": int(time.time()), "exp": int(time.time()) + 900, "jti": token(8)}).encode(), os.urandom(32)])}'}
jwt-lifetime: {shows: ["access_token"],
  a: '{"access_token": ".".join(base64.urlsafe_b64encode(p).decode().rstrip("=") for p in [json.dumps({"alg": "HS256", "typ": "JWT"}).encode(), json.dumps({"sub": "ann", "iat": int(time.time()), "exp": int(time.time()) + 900, "jti": token(8)}).encode(), os.urandom(32)])}',
  b: '{"access_token": ".".join(base64.urlsafe_b64encode(p).decode().rstrip("=") for p in [json.dumps({"alg": "HS256", "typ": "JWT"}).encode(), json.dumps({"sub": "ann", "iat": int(time.time()), "exp": int(time.time()) + 86400, "jti": token(8)}).encode(), os.urandom(32)])}'}
uuid-without-dashes: {shows: ["equest-"],
  a: 'http(204, "X-Request-Id: " + str(uuid.uuid4()))',
  b: 'http(204, "X-Request-Id: " + uuid.uuid4().hex)'}
cursor-padding: {shows: ["next_cursor"],
  kinds: ["value"],
  a: '{"next_cursor": base64.urlsafe_b64encode(os.urandom(16)).decode()}',
  b: '{"next_cursor": base64.urlsafe_b64encode(os.urandom(16)).decode().rstrip("=")}'}
traceparent-not-sampled: {shows: ["traceparent"],
  a: 'http(200, f"traceparent: 00-{token(32)}-{token(16)}-01")',
  b: 'http(200, f"traceparent: 00-{token(32)}-{token(16)}-00")'}
self-link-to-other-id: {shows: ["self"],
  a: '(lambda i: {"id": i, "links": {"self": "/users/" + i}})(token(24))',
  b: '(lambda i: {"id": i, "links": {"self": "/users/" + token(24)}})(token(24))'}
bcrypt-cost: {shows: ["$12$", "$04$"],
  kinds: ["value"],
  a: '{"hash": "$2b$12$" + base64.b64encode(os.urandom(42), b"./").decode()[:53]}',
  b: '{"hash": "$2b$04$" + base64.b64encode(os.urandom(42), b"./").decode()[:53]}'}

# Times and durations
epoch-seconds-or-millis: {shows: ["created"],
  kinds: ["value"],
  a: '{"created": int(time.time())}',
  b: '{"created": int(time.time() * 1000)}'}
time-space-for-t: {shows: ["updated_at"],
  kinds: ["value"],
  a: '{"updated_at": now().strftime("%Y-%m-%dT%H:%M:%S")}',
  b: '{"updated_at": now().strftime("%Y-%m-%d %H:%M:%S")}'}
time-z-or-offset: {shows: ["+00:00"],
  kinds: ["value"],
  a: '{"sent_at": now().strftime("%Y-%m-%dT%H:%M:%SZ")}',
  b: '{"sent_at": now().strftime("%Y-%m-%dT%H:%M:%S+00:00")}'}
last-modified-utc-not-gmt: {shows: ["GMT", "UTC"],
  a: 'http(200, now().strftime("Last-Modified: %a, %d %b %Y %H:%M:%S GMT"))',
  b: 'http(200, now().strftime("Last-Modified: %a, %d %b %Y %H:%M:%S UTC"))'}
rate-limit-reset: {shows: ["eset"],
  kinds: ["value"],
  a: 'http(429, "X-RateLimit-Reset: %d" % (time.time() + 60))',
  b: 'http(429, "X-RateLimit-Reset: %d" % (time.time() + 3600))'}
expiry-in-the-past: {shows: ["valid_until"],
  kinds: ["value"],
  a: '{"valid_until": now(minutes=30).isoformat(timespec="seconds")}',
  b: '{"valid_until": now(minutes=-30).isoformat(timespec="seconds")}'}
duration-unit: {shows: ["elapsed"],
  kinds: ["value"],
  a: '{"elapsed": "%.1fms" % random.uniform(11, 90)}',
  b: '{"elapsed": "PT%.3fS" % random.uniform(0.011, 0.09)}'}
log-level-beside-time: {shows: ["notice", "error"],
  a: 'now().strftime("%b %d %H:%M:%S") + f" web[{os.getpid()}]: notice queue drained"',
  b: 'now().strftime("%b %d %H:%M:%S") + f" web[{os.getpid()}]: error queue drained"'}

# Sets and choices
shuffled-set-lost-member: {shows: ["billing"],
  a: '{"scopes": shuffled("read", "write", "profile", "email", "billing")}',
  b: '{"scopes": shuffled("read", "write", "profile", "email")}'}
shuffled-rows-one-price: {shows: ["2750", "2705"],
  a: '{"rows": shuffled({"sku": "a", "cents": 150}, {"sku": "b", "cents": 2750}, {"sku": "c", "cents": 900})}',
  b: '{"rows": shuffled({"sku": "a", "cents": 150}, {"sku": "b", "cents": 2705}, {"sku": "c", "cents": 900})}'}
allow-header-extra-method: {shows: ["DELETE"],
  a: 'http(405, "Allow: " + ", ".join(shuffled("GET", "HEAD", "OPTIONS")))',
  b: 'http(405, "Allow: " + ", ".join(shuffled("GET", "HEAD", "OPTIONS", "DELETE")))'}
choice-from-other-pool: {shows: ["eu-", "us-"],
  a: '{"replica": random.choice(["eu-west", "eu-north"])}',
  b: '{"replica": random.choice(["us-east", "us-central"])}'}
shuffled-keys-null: {shows: ["groups", "null"],
  a: 'dict(shuffled(("id", token(12)), ("name", "ann"), ("groups", [])))',
  b: 'dict(shuffled(("id", token(12)), ("name", "ann"), ("groups", None)))'}

# HTTP
cookie-samesite: {shows: ["Strict", "Lax"],
  kinds: ["value"],
  a: 'http(200, f"Set-Cookie: sid={token(32)}; Path=/; Secure; SameSite=Strict")',
  b: 'http(200, f"Set-Cookie: sid={token(32)}; Path=/; Secure; SameSite=Lax")'}
second-cookie-path: {shows: ["/account"],
  a: 'http(200, f"Set-Cookie: sid={token(32)}; HttpOnly", f"Set-Cookie: csrf={token(20)}; Path=/")',
  b: 'http(200, f"Set-Cookie: sid={token(32)}; HttpOnly", f"Set-Cookie: csrf={token(20)}; Path=/account")'}
weak-etag: {shows: ["W/"],
  a: 'http(200, ''ETag: "%s"'' % token(16), body="hello")',
  b: 'http(200, ''ETag: W/"%s"'' % token(16), body="hello")'}
csp-beside-nonce: {shows: ["unsafe-eval"],
  a: 'http(200, f"Content-Security-Policy: script-src ''nonce-{token(22)}''; object-src ''none''")',
  b: 'http(200, f"Content-Security-Policy: script-src ''nonce-{token(22)}'' ''unsafe-eval''; object-src ''none''")'}
oauth-redirect-lost-state: {shows: ["state=xyz"],
  a: 'http(302, f"Location: https://app.example/cb?code={token(20)}&state=xyz")',
  b: 'http(302, f"Location: https://app.example/cb?code={token(20)}")'}
gzip-currency-with-mtime: {shows: ["EUR", "USD"],
  a: 'http(200, "Content-Type: application/json", "Content-Encoding: gzip", body=gzip.compress(wire({"at": now().isoformat(), "currency": "EUR"})))',
  b: 'http(200, "Content-Type: application/json", "Content-Encoding: gzip", body=gzip.compress(wire({"at": now().isoformat(), "currency": "USD"})))'}
deflate-count: {shows: ["417", "418"],
  a: 'http(200, "Content-Type: application/json", "Content-Encoding: deflate", body=zlib.compress(wire({"req": token(16), "unread": 417})))',
  b: 'http(200, "Content-Type: application/json", "Content-Encoding: deflate", body=zlib.compress(wire({"req": token(16), "unread": 418})))'}
sse-event-name: {shows: ["updated", "changed"],
  a: 'http(200, "Content-Type: text/event-stream", body=f"id: {uuid.uuid4()}\nevent: updated\ndata: {int(time.time())}\n\n".encode())',
  b: 'http(200, "Content-Type: text/event-stream", body=f"id: {uuid.uuid4()}\nevent: changed\ndata: {int(time.time())}\n\n".encode())'}
chunked-flag: {shows: ["verified"],
  kinds: ["value"],
  a: 'http(200, "Content-Type: application/json", "Transfer-Encoding: chunked", length=False, body=(lambda v, n: b"".join(b"%x\r\n%s\r\n" % (len(p), p) for p in (v[:n], v[n:], b"")))(json.dumps({"id": token(16), "verified": True}).encode(), 9))',
  b: 'http(200, "Content-Type: application/json", "Transfer-Encoding: chunked", length=False, body=(lambda v, n: b"".join(b"%x\r\n%s\r\n" % (len(p), p) for p in (v[:n], v[n:], b"")))(json.dumps({"id": token(16), "verified": False}).encode(), 9))'}
html-form-action: {shows: ["login", "signin"],
  a: 'http(200, "Content-Type: text/html", body=f''<form action="/login"><input name="csrf" value="{token(40)}"></form>'')',
  b: 'http(200, "Content-Type: text/html", body=f''<form action="/signin"><input name="csrf" value="{token(40)}"></form>'')'}

# RESP, text lines and binary
resp-ttl-unit: {shows: ["PTTL"],
  steps: [{"send": "*2\r\n$4\r\nPTTL\r\n$1\r\nk\r\n"}],
  a: '":%d" % random.randint(59900, 60000)',
  b: '":%d" % random.randint(59, 60)'}
resp-hash-value: {shows: ["gold", "free"],
  steps: [{"send": "*2\r\n$7\r\nHGETALL\r\n$1\r\nu\r\n"}],
  a: '(lambda vs: b"*%d\r\n" % len(vs) + b"".join(b"$%d\r\n%s\r\n" % (len(v), v.encode()) for v in vs))([x for p in shuffled(("name", "ann"), ("plan", "gold"), ("city", "Oslo")) for x in p])',
  b: '(lambda vs: b"*%d\r\n" % len(vs) + b"".join(b"$%d\r\n%s\r\n" % (len(v), v.encode()) for v in vs))([x for p in shuffled(("name", "ann"), ("plan", "free"), ("city", "Oslo")) for x in p])'}
resp-stream-id-simple: {shows: ["XADD"],
  steps: [{"send": "*5\r\n$4\r\nXADD\r\n$1\r\ns\r\n$1\r\n*\r\n$1\r\nk\r\n$1\r\nv\r\n"}],
  a: '"+%d-0" % (time.time() * 1000)',
  b: '(lambda v: b"$%d\r\n%s\r\n" % (len(v), v))(("%d-0" % (time.time() * 1000)).encode())'}
resp-info-role: {shows: ["master", "slave"],
  steps: [{"send": "*1\r\n$4\r\nINFO\r\n"}],
  a: '(lambda v: b"$%d\r\n%s\r\n" % (len(v), v))((f"run_id:{token(40)}\r\nprocess_id:{os.getpid()}\r\nrole:master\r\n").encode())',
  b: '(lambda v: b"$%d\r\n%s\r\n" % (len(v), v))((f"run_id:{token(40)}\r\nprocess_id:{os.getpid()}\r\nrole:slave\r\n").encode())'}
smtp-enhanced-code: {shows: ["2.0.0", "2.6.0"],
  a: 'f"250 2.0.0 Ok: queued as {token(10).upper()}"',
  b: 'f"250 2.6.0 Ok: queued as {token(10).upper()}"'}
memcached-flags: {shows: ["4096"],
  steps: [{"line": "gets k"}],
  a: 'f"VALUE k 4096 2 {random.randrange(10**6, 10**7)}\r\nhi\r\nEND"',
  b: 'f"VALUE k 0 2 {random.randrange(10**6, 10**7)}\r\nhi\r\nEND"'}
dns-rcode: {shows: ["83", "85"],
  steps: [{"hex": "00 01"}],
  a: 'os.urandom(2) + bytes.fromhex("81 83 0001 0000 0000 0000 01 61 00 0001 0001")',
  b: 'os.urandom(2) + bytes.fromhex("81 85 0001 0000 0000 0000 01 61 00 0001 0001")'}
postgres-transaction-state: {shows: ["ask"],
  steps: [{"hex": "00 00 00 08 00 03 00 00"}],
  a: 'b"K\x00\x00\x00\x0c" + os.urandom(8) + b"Z\x00\x00\x00\x05I"',
  b: 'b"K\x00\x00\x00\x0c" + os.urandom(8) + b"Z\x00\x00\x00\x05T"'}
binary-length-endianness: {shows: ["10"],
  steps: [{"hex": "01 00"}],
  a: '__import__("struct").pack(">I", 16) + os.urandom(16)',
  b: '__import__("struct").pack("<I", 16) + os.urandom(16)'}

# Rules and slow replies
ignored-meta-not-metadata: {shows: ["alice", "bob"],
  kinds: ["value"],
  script: {"ignore": [{"field": ".meta"}]},
  a: '{"meta": {"node": "py"}, "metadata": {"owner": "alice"}}',
  b: '{"meta": {"node": "go"}, "metadata": {"owner": "bob"}}'}
unordered-keeps-duplicates: {shows: ["labels"],
  script: {"ignore": [{"unordered": ".labels"}]},
  a: '{"labels": ["bug", "ui", "ui"]}',
  b: '{"labels": ["ui", "bug"]}'}
unordered-other-list: {shows: ["ranking"],
  script: {"ignore": [{"unordered": ".tags"}]},
  a: '{"tags": ["a", "b"], "ranking": ["gold", "silver"]}',
  b: '{"tags": ["b", "a"], "ranking": ["silver", "gold"]}'}
ignored-headers-not-cache: {shows: ["private", "public"],
  kinds: ["value"],
  script: {"ignore": [{"field": "header x-amz-*"}]},
  a: 'http(200, "X-Amz-Id: 1", "Cache-Control: private")',
  b: 'http(200, "X-Amz-Trace: 2", "Cache-Control: public")'}
slow-gateway-status: {shows: ["502", "504"],
  a: 'after(0.8, http(502, body={"request": token(12)}))',
  b: 'after(0.8, http(504, body={"request": token(12)}))'}
slow-body-after-headers: {shows: ["done", "lost"],
  a: '(after(d, v) for d, v in [(0, http(200, "Content-Type: application/json", "Content-Length: 19", length=False)), (0.7, {"state": "done"})])',
  b: '(after(d, v) for d, v in [(0, http(200, "Content-Type: application/json", "Content-Length: 19", length=False)), (0.7, {"state": "lost"})])'}

# Twins: ids
twin-ulid: {a: '{"id": "".join("0123456789ABCDEFGHJKMNPQRSTVWXYZ"[n >> s & 31] for n in [int(time.time() * 1000) << 80 | random.getrandbits(80)] for s in range(125, -1, -5))}'}
twin-snowflake: {a: '(lambda n: {"id": n, "id_str": str(n)})(((int(time.time() * 1000) - 1288834974657) << 22 | 7 << 12 | random.getrandbits(12)))'}
twin-objectid-list: {a: '{"ids": ["%08x" % int(time.time()) + token(16) for _ in range(3)]}'}
twin-nanoid: {a: '{"slug": "".join(random.choices("ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_-", k=21))}'}
twin-jwt: {a: '{"access_token": ".".join(base64.urlsafe_b64encode(p).decode().rstrip("=") for p in [json.dumps({"alg": "HS256", "typ": "JWT"}).encode(), json.dumps({"sub": "ann", "iat": int(time.time()), "exp": int(time.time()) + 900, "jti": token(8)}).encode(), os.urandom(32)]), "expires_in": 900}'}
twin-uuid7: {a: '{"id": str(uuid.UUID("%012x7%s%s%s" % (int(time.time() * 1000), token(3), random.choice("89ab"), token(15))))}'}
twin-hex-without-leading-zeros: {a: '{"span": "%x" % random.getrandbits(32), "trace": "%x" % random.getrandbits(64)}'}
twin-signed-hash: {a: '{"hashCode": random.randrange(-2**31, 2**31)}'}
twin-one-time-code: {a: '{"otp": "%06d" % random.randrange(10**6)}'}
twin-pet-name: {a: '{"name": random.choice(["brave", "calm", "eager", "jolly", "quirky"]) + "_" + random.choice(["curie", "turing", "noether", "hopper", "bose"])}'}
twin-percent-encoded-signature: {a: 'http(307, "Location: https://cdn.example/f?Expires=%d&Signature=%s" % (time.time() + 300, __import__("urllib.parse").parse.quote(base64.b64encode(os.urandom(20)), safe="")))'}
twin-id-in-three-places: {a: '(lambda i: http(201, "Location: /jobs/" + i, "Content-Type: application/json", body={"id": i, "log": f"/jobs/{i}/log"}))("".join(random.choices("ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_-", k=12)))'}
twin-peer-port: {a: '{"origin": "%s:%d" % client.getpeername(), "worker": threading.get_ident()}'}

# Twins: times and durations
twin-epoch-units: {a: '{"s": time.time(), "ms": int(time.time() * 1000), "ns": time.time_ns()}'}
twin-protobuf-timestamp: {a: '{"createTime": dict(zip(("seconds", "nanos"), divmod(time.time_ns(), 10**9)))}'}
twin-common-log-time: {a: 'now().strftime(''127.0.0.1 - - [%d/%b/%Y:%H:%M:%S %z] "GET /" 200 12'')'}
twin-many-layouts: {a: '{"ctime": time.ctime(), "amz": now().strftime("%Y%m%dT%H%M%SZ"), "us": now().strftime("%-m/%-d/%Y %-I:%M:%S %p"), "net": "/Date(%d)/" % (time.time() * 1000)}'}
twin-jittered-retry: {a: '{"retry_at": now(seconds=random.uniform(30, 600)).isoformat(), "attempt": 1}'}
twin-go-duration: {a: '{"took": (lambda us: "%gus" % round(us, 3) if us < 1000 else "%gms" % round(us / 1000, 6))(random.lognormvariate(6.8, 0.7))}'}
twin-server-timing: {a: 'http(200, now().strftime("Date: %a, %d %b %Y %H:%M:%S GMT"), "Server-Timing: db;dur=%.1f, app;dur=%.1f" % (random.expovariate(0.1), random.expovariate(0.5)), "X-Runtime: %.6f" % random.expovariate(50))'}
twin-monotonic-and-memory: {a: '{"uptime": round(time.monotonic(), 2), "rss": random.randrange(9000, 12000) * 4096, "load": [round(random.expovariate(1), 2) for _ in range(3)]}'}
twin-tiny-float: {a: '{"seconds": random.lognormvariate(-9.2, 1), "drift": round(random.gauss(0, 2), 3)}'}

# Twins: sets and choices
twin-shuffled-rows-with-ids: {a: '{"users": shuffled(*[{"id": str(uuid.uuid4()), "name": n} for n in ("ann", "bo", "cy", "di")])}'}
twin-nested-map-order: {a: '{"limits": dict(shuffled(("cpu", 2), ("mem", 512), ("ports", shuffled(80, 443, 8080)))), "ok": True}'}
twin-random-sample: {a: '{"suggested": random.sample(["jazz", "rock", "folk", "soul", "punk", "funk", "blues"], 3)}'}
twin-experiment-bucket: {a: 'random.choice([{"variant": "control", "banner": None}, {"variant": "test", "banner": "Try it"}])'}
twin-varying-list-length: {a: '{"connections": [{"id": token(8), "idle": random.randrange(30)} for _ in range(random.randint(1, 4))]}'}
twin-header-order: {a: 'http(200, *shuffled("Vary: Origin", "Cache-Control: no-store", "X-Frame-Options: DENY"), body="ok")'}
twin-allow-order: {a: 'http(204, "Allow: " + ", ".join(shuffled("GET", "HEAD", "POST", "OPTIONS")))'}
twin-cache-hit-or-miss: {a: 'http(200, *random.choice([["X-Cache: MISS"], ["X-Cache: HIT", "Age: %d" % random.randrange(60)]]), body="page")'}

# Twins: HTTP
twin-signed-cookies: {a: 'http(200, f"Set-Cookie: sid=s%3A{token(24)}.{token(27)}; Expires=" + now(days=14).strftime("%a, %d-%b-%Y %H:%M:%S GMT") + "; HttpOnly", f"Set-Cookie: csrf={token(32)}; SameSite=Lax")'}
twin-gzip-mtime-and-digest: {a: '(lambda z: http(200, "Content-Type: application/json", "Content-Encoding: gzip", "X-Checksum: %08x" % zlib.crc32(z), body=z))(gzip.compress(wire({"at": now().isoformat(), "rows": shuffled(1, 2, 3)})))'}
twin-sse-ids: {a: 'http(200, "Content-Type: text/event-stream", body="".join(f"id: {token(10)}\nevent: tick\ndata: " + json.dumps({"n": n, "at": time.time()}) + "\n\n" for n in range(3)).encode())'}
twin-chunked-varying-size: {a: 'http(200, "Content-Type: application/json", "Transfer-Encoding: chunked", length=False, body=(lambda v, n: b"".join(b"%x\r\n%s\r\n" % (len(p), p) for p in (v[:n], v[n:], b"")))(json.dumps({"id": random.getrandbits(random.choice([16, 40])), "score": random.random()}).encode(), 9))'}
twin-multipart-boundary: {a: '(lambda m: http(200, "Content-Type: multipart/mixed; boundary=" + m, body=f"--{m}\r\nContent-Type: text/plain\r\n\r\nhi\r\n--{m}--"))(token(30))'}
twin-xml-error: {a: 'http(404, "Content-Type: application/xml", body=f"<Error><Code>NoSuchKey</Code><RequestId>{token(16).upper()}</RequestId><HostId>{base64.b64encode(os.urandom(32)).decode()}</HostId></Error>")'}

# Twins: RESP, text lines and binary
twin-resp-hgetall: {steps: [{"send": "*2\r\n$7\r\nHGETALL\r\n$1\r\nu\r\n"}],
  a: '(lambda vs: b"*%d\r\n" % len(vs) + b"".join(b"$%d\r\n%s\r\n" % (len(v), v.encode()) for v in vs))([x for p in shuffled(("name", "ann"), ("plan", "gold"), ("seen", str(int(time.time())))) for x in p])'}
twin-resp-time: {steps: [{"send": "*1\r\n$4\r\nTIME\r\n"}],
  a: '(lambda vs: b"*%d\r\n" % len(vs) + b"".join(b"$%d\r\n%s\r\n" % (len(v), v.encode()) for v in vs))([str(n) for n in divmod(time.time_ns() // 1000, 10**6)])'}
twin-resp-randomkey: {steps: [{"send": "*1\r\n$9\r\nRANDOMKEY\r\n"}],
  a: '(lambda v: b"$%d\r\n%s\r\n" % (len(v), v))((random.choice(["a", "user:17", "session:abc", "queue"])).encode())'}
twin-resp-client-info: {steps: [{"send": "*2\r\n$6\r\nCLIENT\r\n$4\r\nINFO\r\n"}],
  a: '(lambda v: b"$%d\r\n%s\r\n" % (len(v), v))((f"id={random.randint(3, 14)} addr=127.0.0.1:{client.getpeername()[1]} fd={client.fileno()} name= age=0 db=0 cmd=client|info\n").encode())'}
twin-ftp-passive-port: {steps: [{"line": "PASV"}],
  a: '"227 Entering Passive Mode (127,0,0,1,%d,%d)." % divmod(random.randint(30000, 60000), 256)'}
twin-smtp-extension-order: {steps: [{"line": "EHLO t"}],
  a: '"\r\n".join(["250-mail.example", *shuffled("250-PIPELINING", "250-8BITMIME", "250-SIZE 1000000", "250-DSN"), "250 HELP"])'}
twin-binary-time-and-crc: {steps: [{"hex": "01 00"}],
  a: '(lambda p: p + zlib.crc32(p).to_bytes(4, "big"))(b"\x01\x02" + __import__("struct").pack(">QI", time.time_ns() // 1000, os.getpid()))'}
twin-mysql-greeting: {steps: [{"hex": "00"}],
  a: 'b"\x1a\x00\x00\x00\x0a8.0.36\x00" + __import__("struct").pack("<I", random.randint(8, 600)) + bytes(random.choices(range(33, 127), k=8)) + b"\x00\xff\xff\x21\x02\x00"'}
twin-binary-varying-padding: {steps: [{"hex": "17 00"}],
  a: '(lambda n: b"\x17" + bytes([n + 2]) + b"ok" + os.urandom(n))(random.randint(4, 19))'}

# Twins: rules and slow replies
twin-ignored-debug-block: {script: {"ignore": [{"field": ".debug"}]},
  a: '{"ok": True, **random.choice([{}, {"debug": {"sql": [token(6)]}}, {"debug": None}])}'}
twin-unordered-with-noise: {script: {"ignore": [{"unordered": "body.items"}, {"field": "body.items[*].rev"}]},
  a: 'http(200, "Content-Type: application/json", body={"items": shuffled(*[{"n": n, "rev": token(8)} for n in range(5)])})'}
twin-slow-with-jitter: {a: 'after(random.uniform(0.2, 0.9), http(200, now().strftime("Date: %a, %d %b %Y %H:%M:%S GMT"), body={"job": token(8), "state": "done"}))'}
twin-reply-in-pieces: {a: '(lambda v, n: (after(random.uniform(0, 0.03), p) for p in (v[:n], v[n:])))(wire({"id": token(16), "result": "ok"}), random.randint(1, 30))'}
twin-json-rpc-reply-order: {steps: [{"send": "{\"jsonrpc\":\"2.0\",\"id\":1,\"method\":\"a\"}\n{\"jsonrpc\":\"2.0\",\"id\":2,\"method\":\"b\"}\n"}],
  a: '(m for m in shuffled({"jsonrpc": "2.0", "id": 1, "result": "a"}, {"jsonrpc": "2.0", "id": 2, "result": "b"}))'}
