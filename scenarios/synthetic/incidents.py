"""What goes wrong in each scenario. Every one also has changes that did no harm."""

from datetime import datetime

from scenarios.synthetic.model import ApiCall, Chatter, Deploy, Failure, Gauge, Incident, MemoryCut
from scenarios.synthetic.shop import DATABASE_HOST, PUBLISHER


def _alert(title: str, series: str) -> dict[str, str]:
    component, metric = series.split("/")
    return {"title": title, "component": component, "metric": metric}


_PROVIDER_DOWN = """\
Charge failed: POST https://api.stripe.com/v1/payment_intents returned 503 Service Unavailable
com.shop.pay.ProviderException: status 503, request req_{id}
\tat com.shop.pay.ProviderClient.send(ProviderClient.java:141)
\tat com.shop.pay.Charges.create(Charges.java:58)
\tat io.github.resilience4j.circuitbreaker.CircuitBreaker.executeSupplier(CircuitBreaker.java:727)
\t... 52 common frames omitted"""
_BREAKER_OPEN = (
    "CallNotPermittedException: CircuitBreaker 'payments' is OPEN and does not permit further calls"
)

_STRIPE_OUTAGE = Incident(
    start=datetime.fromisoformat("2026-03-12T01:55Z"),
    alert=_alert("checkout 5xx above 5%", "checkout/error_percent"),
    alerted=1140,
    failures=(
        Failure(
            component="checkout",
            calling="api.stripe.com",
            start=1020,
            share=0.6,
            millis=1,
            text=_BREAKER_OPEN,
        ),
        Failure(
            component="checkout",
            calling="api.stripe.com",
            start=1000,
            share=0.9,
            millis=9200,
            text=_PROVIDER_DOWN,
        ),
    ),
    chatter=(
        Chatter("checkout", "error", _PROVIDER_DOWN, every=2, start=999, end=1020),
        Chatter(
            "checkout", "warn", "CircuitBreaker 'payments' changed state from CLOSED to OPEN", start=1020
        ),
        Chatter(
            "checkout", "warn", "CircuitBreaker 'payments' changed state from HALF_OPEN to OPEN", 60, 1050
        ),
    ),
    gauges=(Gauge("storefront/cpu_percent", 25, 58, start=1030, ramp=120, noise=0.09),),
    deploys=(
        Deploy(-5200, "checkout", "deploy v8.3.1 (was v8.3.0): reword the receipt footer"),
        Deploy(830, "catalog", "deploy v3.41.0 (was v3.40.2): add a colour facet"),
    ),
)

_NIL_POINTER = """panic recovered: runtime error: invalid memory address or nil pointer dereference
goroutine {n} [running]:
shop/stock.(*Allocator).nearestWarehouse(0x0)
\t/src/stock/allocator.go:117 +0x2c
shop/stock.(*Server).handle(0xc0001a4000)
\t/src/stock/server.go:64 +0x1b8"""

_BAD_DEPLOY = Incident(
    start=datetime.fromisoformat("2026-04-21T14:30Z"),
    alert=_alert("gateway 5xx above 2%", "gateway/error_percent"),
    alerted=1260,
    failures=(Failure(component="inventory", start=1075, share=0.3, millis=2, text=_NIL_POINTER),),
    gauges=(Gauge("storefront/cpu_percent", 25, 71, start=1090, ramp=90, noise=0.09),),
    deploys=(
        Deploy(380, "storefront", "flag new-size-guide on for 10%", who="growth-team"),
        Deploy(1030, "inventory", "deploy v2.14.0 (was v2.13.6): allocate from the nearest warehouse"),
        Deploy(1062, "recommendations", "deploy v0.77.3 (was v0.77.2): refresh the embeddings"),
    ),
    traced=True,
)

_POOL_EMPTY = """Could not open JDBC Connection for transaction
java.sql.SQLTransientConnectionException: HikariPool-1 - Connection is not available, \
request timed out after 5000ms (total=20, active=20, idle=0, waiting=37)
\tat com.zaxxer.hikari.pool.HikariPool.createTimeoutException(HikariPool.java:696)
\tat com.zaxxer.hikari.pool.HikariPool.getConnection(HikariPool.java:181)
\tat com.shop.records.RecordStore.begin(RecordStore.java:44)"""
_LEAK = """Connection leak detection triggered for PgConnection@{id} on thread export-1
java.lang.Exception: Apparent connection leak detected
\tat com.shop.records.InvoiceExport.page(InvoiceExport.java:92)"""

_POOL_EXHAUSTED = Incident(
    start=datetime.fromisoformat("2026-05-04T08:50Z"),
    alert=_alert("gateway p99 latency above 2 s", "gateway/latency_p99_ms"),
    alerted=1200,
    failures=(
        Failure(
            component="orders", calling="orders-db", start=1010, share=0.7, millis=5000, text=_POOL_EMPTY
        ),
    ),
    chatter=(
        Chatter("orders", "info", "monthly invoice export started, {n} accounts", start=700),
        Chatter("orders", "warn", _LEAK, every=22, start=760, end=1060),
    ),
    gauges=(
        Gauge("orders/pool_active_connections", 6, 20, start=700, ramp=310, noise=0),
        Gauge("orders/pool_pending_threads", 0, 37, start=1000, ramp=60, noise=0.15),
        Gauge("orders-db/cpu_percent", 23, 14, start=1010, noise=0.08),
        Gauge("checkout/busy_threads", 9, 188, start=1015, ramp=100, noise=0.08),
    ),
    deploys=(Deploy(905, "storefront", "deploy v19.2.0 (was v19.1.4): lazy-load review photos"),),
    baseline=True,
)

_THROTTLED = """Could not save basket {id} to table cart-items
Traceback (most recent call last):
  File "/app/baskets/store.py", line 51, in save
    self.table.put_item(Item=item)
  File "/usr/lib/python3.12/site-packages/botocore/client.py", line 1023, in _make_api_call
    raise error_class(parsed_response, operation_name)
botocore.errorfactory.ProvisionedThroughputExceededException: An error occurred \
(ProvisionedThroughputExceededException) when calling the PutItem operation (reached max retries: 9): \
The level of configured provisioned throughput for the table was exceeded."""


def _set_capacity(at: float, table: str, writes: int) -> ApiCall:
    throughput = {"readCapacityUnits": 400, "writeCapacityUnits": writes}
    parameters = {"tableName": table, "provisionedThroughput": throughput}
    return ApiCall(
        at, "dynamodb:UpdateTable", "assumed-role/terraform/apply", parameters, agent="Terraform/1.11.2"
    )


_DYNAMODB_THROTTLING = Incident(
    start=datetime.fromisoformat("2026-06-17T16:05Z"),
    alert=_alert("storefront 5xx above 5%", "storefront/error_percent"),
    alerted=1230,
    # Saved burst capacity hides the cut for its first few minutes.
    failures=(
        Failure(component="cart", calling="cart-items", start=1040, share=0.55, millis=2600, text=_THROTTLED),
    ),
    gauges=(
        Gauge("cart-items/provisioned_write_capacity", 400, 40, start=850, noise=0),
        Gauge("cart-items/consumed_write_capacity", 160, 40, start=1040, noise=0.05),
        Gauge("cart-items/write_throttle_events", 0, 2900, start=1040, noise=0.1),
    ),
    deploys=(Deploy(985, "checkout", "deploy v8.9.0 (was v8.8.5): update translations"),),
    api_calls=(_set_capacity(826, "cart-items", 40), _set_capacity(831, "newsletter-signups", 5)),
)

_NO_CONNECTION = f"""Could not connect to {DATABASE_HOST}:5432
org.postgresql.util.PSQLException: The connection attempt failed.
\tat org.postgresql.core.v3.ConnectionFactoryImpl.openConnectionImpl(ConnectionFactoryImpl.java:354)
\tat com.shop.records.RecordStore.begin(RecordStore.java:44)
Caused by: java.net.SocketTimeoutException: Connect timed out
\t... 31 common frames omitted"""
_DATABASE_RULE = {
    "ipProtocol": "tcp",
    "fromPort": 5432,
    "toPort": 5432,
    "ipRanges": {"items": [{"cidrIp": "10.20.0.0/16", "description": "app subnets to orders-db"}]},
}

_SECURITY_GROUP = Incident(
    start=datetime.fromisoformat("2026-07-08T10:40Z"),
    alert=_alert("checkout 5xx above 5%", "checkout/error_percent"),
    alerted=1110,
    failures=(
        Failure(
            component="orders", calling="orders-db", start=965, share=0.95, millis=10000, text=_NO_CONNECTION
        ),
    ),
    chatter=(
        Chatter("notifier", "error", f"poll outbox: dial tcp {DATABASE_HOST}:5432: i/o timeout", 10, 970),
    ),
    gauges=(
        Gauge("orders-db/connections", 46, 3, start=950, ramp=150),
        Gauge("orders-db/cpu_percent", 23, 4, start=960, noise=0.08),
    ),
    deploys=(Deploy(870, "cart", "deploy v5.6.2 (was v5.6.1): upgrade the base image"),),
    api_calls=(
        ApiCall(
            931,
            "ec2:RevokeSecurityGroupIngress",
            "assumed-role/network-admin/rule-cleanup",
            {"groupId": "sg-0b7e41c9d2a6f3058", "ipPermissions": {"items": [_DATABASE_RULE]}},
        ),
        ApiCall(
            948, "ec2:CreateTags", "assumed-role/network-admin/rule-cleanup", {"resourceId": "vpc-04d1e7aa"}
        ),
    ),
)

_INTRUSION: tuple[tuple[str, dict[str, str], bool], ...] = (
    ("sts:GetCallerIdentity", {}, False),
    ("s3:ListBuckets", {}, False),
    *(
        (action, {}, True)
        for action in (
            "secretsmanager:ListSecrets",
            "ssm:DescribeParameters",
            "rds:DescribeDBSnapshots",
            "lambda:ListFunctions",
            "ses:GetSendQuota",
            "kms:ListKeys",
            "dynamodb:ListTables",
            "organizations:DescribeOrganization",
            "ec2:DescribeSnapshots",
            "ec2:RunInstances",
            "bedrock:ListFoundationModels",
        )
    ),
    (
        "iam:AttachUserPolicy",
        {"userName": "ci-publisher", "policyArn": "arn:aws:iam::aws:policy/AdministratorAccess"},
        False,
    ),
    ("iam:CreateUser", {"userName": "backup-svc"}, False),
    ("iam:CreateAccessKey", {"userName": "backup-svc"}, False),
    ("ec2:RunInstances", {"instanceType": "p4d.24xlarge"}, False),
    ("cloudtrail:StopLogging", {"name": "audit-trail"}, False),
)

_LEAKED_KEY = Incident(
    start=datetime.fromisoformat("2026-08-23T03:10Z"),
    alert={"title": "Unusual API activity in the production account"},
    alerted=1320,
    deploys=(Deploy(940, "notifier", "deploy v1.22.0 (was v1.21.9): batch the receipts"),),
    api_calls=tuple(
        ApiCall(
            1010 + 11 * turn, action, PUBLISHER, parameters, "203.0.113.77", "Boto3/1.26.0 Linux/kali", denied
        )
        for turn, (action, parameters, denied) in enumerate(_INTRUSION)
    ),
)

_CACHE_FULL = """Could not store session {id} in session-cache:6379
ReplyError: OOM command not allowed when used memory > 'maxmemory'.
    at parseError (/app/node_modules/redis-parser/lib/parser.js:179:12)"""

_METRICS_DENIED = Incident(
    start=datetime.fromisoformat("2026-09-29T19:20Z"),
    alert=_alert("gateway 5xx above 2%", "gateway/error_percent"),
    alerted=1170,
    failures=(
        Failure(
            component="storefront", calling="session-cache", start=1025, share=0.4, millis=1, text=_CACHE_FULL
        ),
    ),
    chatter=(
        Chatter(
            "session-cache",
            "warn",
            "WARNING: used memory is over maxmemory and the policy is noeviction",
            45,
            1000,
        ),
    ),
    gauges=(Gauge("session-cache/memory_percent", 61, 100, start=300, ramp=720, noise=0),),
    deploys=(Deploy(915, "orders", "deploy v6.0.4 (was v6.0.3): add a tax region"),),
)

_EXPIRED = 'Get "https://catalog:8443": certificate has expired (CERT_HAS_EXPIRED), now {time}'

_EXPIRED_CERTIFICATE = Incident(
    start=datetime.fromisoformat("2026-10-31T23:43Z"),
    alert=_alert("gateway 5xx above 2%", "gateway/error_percent"),
    alerted=1150,
    failures=(
        Failure(component="storefront", calling="catalog", start=1020, share=0.9, millis=4, text=_EXPIRED),
    ),
    chatter=(
        Chatter(
            "catalog",
            "info",
            "http: TLS handshake error from {ip}:{n}: remote error: bad certificate",
            5,
            1020,
        ),
    ),
    deploys=(Deploy(720, "recommendations", "flag seasonal-ranking on for 100%", who="growth-team"),),
)

_REFUSED = "request to http://catalog:8080 failed, reason: connect ECONNREFUSED"

_OUT_OF_MEMORY = Incident(
    start=datetime.fromisoformat("2026-02-16T12:15Z"),
    alert=_alert("storefront 5xx above 5%", "storefront/error_percent"),
    alerted=1140,
    failures=(
        Failure(component="storefront", calling="catalog", start=1015, share=0.85, millis=3, text=_REFUSED),
    ),
    chatter=(Chatter("catalog", "info", "started, loading the search index", every=120, start=940),),
    deploys=(Deploy(975, "cart", "deploy v5.1.0 (was v5.0.7): remember gift wrapping"),),
    memory_cut=MemoryCut(930, "catalog", "192Mi"),
)

_FALSE_ALARM = Incident(
    start=datetime.fromisoformat("2026-11-10T05:00Z"),
    alert=_alert("gateway p99 latency above 560 ms for 1 minute", "gateway/latency_p99_ms"),
    alerted=1080,
    daily=(Gauge("gateway/latency_p99_ms", 480, 640, start=1020, end=1080, noise=0.06),),
    chatter=(Chatter("catalog", "info", "daily index refresh took {n}ms", start=1050),),
    deploys=(Deploy(890, "catalog", "deploy v3.58.1 (was v3.58.0): fix a typo in a tooltip"),),
    baseline=True,
)

INCIDENTS = {
    "stripe-outage": _STRIPE_OUTAGE,
    "bad-deploy": _BAD_DEPLOY,
    "pool-exhausted": _POOL_EXHAUSTED,
    "dynamodb-throttling": _DYNAMODB_THROTTLING,
    "security-group": _SECURITY_GROUP,
    "leaked-key": _LEAKED_KEY,
    "metrics-denied": _METRICS_DENIED,
    "expired-certificate": _EXPIRED_CERTIFICATE,
    "out-of-memory": _OUT_OF_MEMORY,
    "false-alarm": _FALSE_ALARM,
}
