# Programs, and how each is recognised. software.py describes the fields.
# Of two programs that a name fits, the earlier wins, so runtimes and the system come last.

# Poolers, databases and stores
pgbouncer:
  title: PgBouncer
  kind: proxy
  names: [pgbouncer]
  ports: [6432]
  sockets: ['\.s\.PGSQL\.6432']
  lines: ['\] (?:LOG|WARNING) [CS]-0x[\da-f]+: ', '\] LOG stats: \d+ xacts/s']
  watches: postgresql
  unit: pgbouncer
  ping: pg_isready -h {host} -p {port}
proxysql: {title: ProxySQL, kind: proxy, names: [proxysql], ports: [6032, 6033], lines: ['MySQL_(?:Session|Monitor|HostGroups_Manager)\.cpp:\d+'], watches: mysql, unit: proxysql}
postgresql:
  title: PostgreSQL
  kind: database
  names: ['postgres(?:ql)?', postmaster, pgsql, pg, patroni, timescaledb]
  ports: [5432]
  sockets: ['\.s\.PGSQL\.\d+']
  clients: [psycopg, asyncpg, pg8000, 'org\.postgresql', PSQLException, '\bpq: ', '\bpg(?:x|conn)\b', npgsql, '\bPG::', 'node_modules/pg\b', pg-pool,
    '\bpg_(?:p?connect|query)\(', 'DBD::Pg', '\bpsql: ', 'connection to server (?:at|on socket) "', 'failed to connect to `(?:host|user)=', Postgrex]
  lines: ['\] (?:\S+@\S+ )?(?:LOG|FATAL|STATEMENT|DETAIL):  ']
  unit: postgresql
  ping: pg_isready -h {host} -p {port}
  flag: --postgres postgresql://{host}:{port}/postgres
mysql:
  title: MySQL
  kind: database
  names: ['mysqld?', 'mariadbd?', percona, galera]
  ports: [3306]
  sockets: ['(?:mysqld?|mariadbd?)\.sock']
  clients: [pymysql, MySQLdb, 'mysql\.connector', aiomysql, mysqli, mysql2, 'com\.mysql', 'org\.mariadb', 'MySql(?:Connector|Exception)', 'DBD::(?:mysql|MariaDB)',
    'node_modules/(?:mysql|mariadb)\b', 'go-sql-driver', '\[mysql\] ', 'SQLSTATE\[HY000\]:? (?:\[|General error: )20\d\d', '(?:MySQL|MariaDB) server', Trilogy]
  lines: ['\] \[MY-\d{6}\] \[', ' \d+ \[(?:Note|Warning|ERROR)\] (?:InnoDB: |Aborted connection |\S*(?:mariadbd|mysqld)\b)']
  unit: mysql
  ping: mysqladmin -h {host} -P {port} --connect-timeout=3 status
  flag: --mysql mysql://{host}:{port}
mssql: {title: SQL Server, kind: database, names: [mssql, 'sqlserve?r'], ports: [1433], clients: ['Data\.SqlClient', SQLServerException, pymssql, 'node_modules/tedious'], lines: ['\.\d\d spid\d+s? '], unit: mssql-server}
sqlite: {title: SQLite, kind: database, names: [sqlite], clients: [sqlite]}
mongodb:
  title: MongoDB
  kind: database
  names: ['mongo(?:db|d|s)?']
  ports: [27017]
  sockets: ['mongodb-\d+\.sock']
  clients: [pymongo, mongoose, 'com\.mongodb', 'Mongo[A-Z]\w{0,30}(?:Error|Exception)', 'Mongo::Error', 'mongo-driver', 'MongoDB.Driver']
  lines: ['\{"t":\{"\$date":']
  unit: mongod
  ping: mongosh --host {host} --port {port} --eval 'db.hello()'
elasticsearch:
  title: Elasticsearch
  kind: database
  names: [elasticsearch, opensearch]
  ports: [9200, 9300]
  clients: ['elasticsearch\.(?:exceptions|client)', elastic_transport, opensearchpy, '@elastic/', 'co\.elastic\.clients', 'Elasticsearch::Transport']
  lines: ['\]\[o\.[eo]\.\w+\.']
  unit: elasticsearch
  ping: curl -sS -m 5 http://{host}:{port}/_cluster/health
etcd: {title: etcd, kind: database, names: [etcd], ports: [2379, 2380], clients: ['etcdserver: ', 'etcd-client', 'etcd3', 'io\.etcd'], lines: ['"caller":"(?:etcdserver|etcdmain|embed)/'], unit: etcd, ping: 'etcdctl --endpoints {host}:{port} endpoint health'}
zookeeper: {title: ZooKeeper, kind: database, names: [zookeeper, zk], ports: [2181], clients: [KeeperException, 'zookeeper\.ClientCnxn', '\bkazoo\b'], lines: ['\[myid:\d*\]'], unit: zookeeper, ping: 'echo srvr | nc -w 3 {host} {port}'}
clickhouse: {title: ClickHouse, kind: database, names: [clickhouse], ports: [8123], clients: ['clickhouse[_.-](?:driver|connect|jdbc|go)', 'DB::Exception'], lines: ['\[ \d+ \] \{[\w-]*\} <\w+> '], unit: clickhouse-server, ping: 'curl -sS -m 5 http://{host}:{port}/ping'}
cassandra: {title: Cassandra, kind: database, names: [cassandra, 'scylla(?:db)?'], ports: [9042], clients: ['com\.datastax', 'cassandra\.cluster', gocql], lines: [' (?:StorageService|Gossiper|CassandraDaemon)\.java:\d+ - '], unit: cassandra, ping: 'nodetool -h {host} status'}
minio: {title: MinIO, kind: database, names: [minio], clients: ['minio\.error', 'io\.minio', XMinio], unit: minio, ping: 'curl -sSI -m 5 http://{host}:{port}/minio/health/live'}

# Caches
redis:
  title: Redis
  kind: cache
  names: [redis, valkey, keydb]
  ports: [6379, 26379]
  sockets: ['(?:redis|valkey)[\w-]*\.sock']
  clients: ['redis\.exceptions', '/redis/(?:asyncio/)?(?:client|connection)', ioredis, '@redis/client', '\bjedis', 'io\.lettuce', redisson, 'go-redis', redigo, '\bredis: ',
    'Redis(?:Client)?::', 'Redis\w{0,24}Exception', Predis, 'StackExchange\.Redis', 'connect(?:ing)? to Redis']
  lines: ['\d+:[MCSX] \d\d \w{3} \d{4} [\d:.]+ [-.*#] ']
  unit: redis-server
  ping: timeout 5 redis-cli -h {host} -p {port} ping
  flag: --redis redis://{host}:{port}
memcached:
  title: memcached
  kind: cache
  names: ['memcached?']
  ports: [11211]
  sockets: ['memcached?\.sock']
  clients: [pymemcache, pylibmc, '\bDalli', 'spy\.memcached', xmemcached, '\bmemcache: ', 'Memcached?(?:::|Exception)', '\bmemjs\b']
  unit: memcached
  ping: echo stats | nc -w 3 {host} {port}

# Brokers
kafka:
  title: Kafka
  kind: broker
  names: [kafka, redpanda]
  ports: [9092]
  clients: ['org\.apache\.kafka\.(?:clients|common\.errors)', 'kafka\.errors', kafkajs, rdkafka, confluent.kafka, '\bsarama\b', 'kafka-go', '\[(?:Producer|Consumer) clientId=']
  lines: ['\(kafka\.(?:server|log|controller|cluster|coordinator)\.[\w.$]+\)']
  unit: kafka
  ping: kafka-broker-api-versions.sh --bootstrap-server {host}:{port}
rabbitmq:
  title: RabbitMQ
  kind: broker
  names: ['rabbit(?:mq)?']
  ports: [5672, 5671, 15672]
  clients: ['\bpika\b', 'aio_?(?:pika|rmq)', amqplib, 'amqp\.exceptions', 'amqps?://', 'com\.rabbitmq', '\bBunny::', amqp091, 'AMQP\w{0,24}(?:Error|Exception)', 'RabbitMQ\.Client']
  lines: ['\[(?:info|notice|warning|error)\] <\d+\.\d+\.\d+> ']
  unit: rabbitmq-server
  ping: rabbitmq-diagnostics -q check_local_alarms
nats: {title: NATS, kind: broker, names: [nats, gnatsd], ports: [4222], clients: ['\bnats: ', 'nats\.(?:errors|aio)', NatsError, 'io\.nats', 'nats://', 'NATS::'], lines: ['\[\d+\] \d{4}/\d\d/\d\d [\d:.]+ \[(?:INF|WRN|ERR|FTL)\] '], unit: nats-server, ping: 'nc -w 3 {host} {port} </dev/null'}
mosquitto: {title: Mosquitto, kind: broker, names: [mosquitto, mqtt], ports: [1883, 8883], clients: ['\bpaho\b', 'node_modules/mqtt', 'mqtts?://', MqttException], lines: ['^\d{10}: (?:New c|Client |mosquitto )'], unit: mosquitto}
beanstalkd: {title: beanstalkd, kind: broker, names: ['beanstalkd?'], ports: [11300], clients: [greenstalk, beanstalkc, Pheanstalk, Beaneater], unit: beanstalkd, ping: 'printf ''stats\r\n'' | nc -w 3 {host} {port}'}
activemq: {title: ActiveMQ, kind: broker, names: [activemq, artemis], ports: [61616, 61613], clients: ['ActiveMQConnection', 'AMQ219\d{3}'], lines: ['\| org\.apache\.activemq\.(?:broker|store)'], unit: activemq}

# Proxies and web servers
nginx:
  title: nginx
  kind: proxy
  names: [nginx, openresty]
  lines: ['\[(?:emerg|alert|crit|error|warn|notice|info)\] \d+#\d+: ']
  serves_files: true
  unit: nginx
haproxy:
  title: HAProxy
  kind: proxy
  names: [haproxy]
  lines: ['\] \S+ \S+/\S+ -?\d+/-?\d+/(?:-?\d+/-?\d+/)?\+?\d+ ', '\[(?:NOTICE|WARNING|ALERT)\] +(?:\d+/\d+ )?\(\d+\) : ']
  unit: haproxy
apache: {title: Apache httpd, kind: proxy, names: ['apache2?(?![ ._/-](?:kafka|tomcat|cassandra|zookeeper|activemq))', 'apache2?ctl', httpd], lines: ['\[\w*:(?:emerg|alert|crit|error|warn|notice|info)\] \[pid \d+'], serves_files: true, unit: apache2}
istio: {title: Istio, kind: proxy, names: ['istiod?', pilot-agent], ports: [15001, 15006, 15012, 15021]}
envoy: {title: Envoy, kind: proxy, names: [envoy], ports: [9901], lines: ['\]\[\d+\]\[(?:info|warning|error|critical)\]\[\w+\] '], unit: envoy}
traefik: {title: Traefik, kind: proxy, names: [traefik], lines: ['\b(?:entryPointName|providerName|routerName)[="]'], unit: traefik}
caddy: {title: Caddy, kind: proxy, names: [caddy], ports: [2019], lines: ['"logger":"http\.(?:log|handlers)\.'], serves_files: true, unit: caddy}
varnish: {title: Varnish, kind: proxy, names: ['varnish(?:d|ncsa|log)?'], ports: [6081, 6082], lines: ['Child \(\d+\) (?:said|Started)'], unit: varnish}
lighttpd: {title: lighttpd, kind: proxy, names: [lighttpd], lines: ['\d: \((?:server|gw_backend|mod_\w+|connections)\.c\.\d+\) '], serves_files: true, unit: lighttpd}

# Name servers
coredns: {title: CoreDNS, kind: dns, names: [coredns, kube-dns], lines: ['\] plugin/\w+: '], ping: 'dig @{host} -p {port} +time=2 . NS'}
dnsmasq: {title: dnsmasq, kind: dns, names: [dnsmasq], unit: dnsmasq, ping: 'dig @{host} -p {port} +time=2 . NS'}
dns: {title: DNS, kind: dns, names: [named, bind9, unbound, systemd-resolved], ports: [53], ping: 'dig @{host} -p {port} +time=2 . NS'}

# Monitoring
postgres-exporter: {title: postgres_exporter, kind: exporter, names: ['(?:postgres(?:ql)?|pg)[_-]exporter'], ports: [9187], lines: ['=postgres_exporter\.go:'], watches: postgresql}
mysqld-exporter: {title: mysqld_exporter, kind: exporter, names: ['(?:mysqld?|mariadb)[_-]exporter'], ports: [9104], lines: ['=mysqld_exporter\.go:'], watches: mysql}
redis-exporter: {title: redis_exporter, kind: exporter, names: ['redis[_-]exporter'], ports: [9121], lines: [Redis Metrics Exporter], watches: redis}
memcached-exporter: {title: memcached_exporter, kind: exporter, names: ['memcached[_-]exporter'], ports: [9150], watches: memcached}
mongodb-exporter: {title: mongodb_exporter, kind: exporter, names: ['mongo(?:db)?[_-]exporter'], ports: [9216], watches: mongodb}
elasticsearch-exporter: {title: elasticsearch_exporter, kind: exporter, names: ['elasticsearch[_-]exporter'], ports: [9114], watches: elasticsearch}
pgbouncer-exporter: {title: pgbouncer_exporter, kind: exporter, names: ['pgbouncer[_-]exporter'], ports: [9127], watches: pgbouncer}
kafka-exporter: {title: kafka_exporter, kind: exporter, names: ['kafka[_-]exporter'], ports: [9308], watches: kafka}
rabbitmq-exporter: {title: rabbitmq_exporter, kind: exporter, names: ['rabbitmq[_-]exporter'], ports: [9419], watches: rabbitmq}
nats-exporter: {title: prometheus-nats-exporter, kind: exporter, names: ['nats[_-]exporter'], watches: nats}
nginx-exporter: {title: nginx-prometheus-exporter, kind: exporter, names: ['nginx[_-](?:prometheus[_-])?exporter'], ports: [9113], watches: nginx}
haproxy-exporter: {title: haproxy_exporter, kind: exporter, names: ['haproxy[_-]exporter'], ports: [9101], watches: haproxy}
apache-exporter: {title: apache_exporter, kind: exporter, names: ['apache[_-]exporter'], ports: [9117], watches: apache}
varnish-exporter: {title: varnish_exporter, kind: exporter, names: ['varnish[_-]exporter'], ports: [9131], watches: varnish}
php-fpm-exporter: {title: php-fpm_exporter, kind: exporter, names: ['php-?fpm[_-]exporter'], ports: [9253], watches: php-fpm}
node-exporter: {title: node_exporter, kind: exporter, names: ['node[_-]exporter'], ports: [9100], lines: ['=node_exporter\.go:'], watches: linux}
blackbox-exporter: {title: blackbox_exporter, kind: exporter, names: ['blackbox(?:[_-]exporter)?'], ports: [9115]}
prometheus: {title: Prometheus, kind: system, names: [prometheus], lines: ['component="?(?:tsdb|scrape manager|rule manager)'], unit: prometheus, ping: 'curl -sS -m 5 http://{host}:{port}/-/ready'}

# Application servers, frameworks and runtimes
gunicorn: {title: Gunicorn, kind: runtime, names: [gunicorn], sockets: ['gunicorn[\w.-]*\.sock'], lines: ['\] \[INFO\] (?:Starting gunicorn|Booting worker with pid)']}
uwsgi: {title: uWSGI, kind: runtime, names: [uwsgi], sockets: ['uwsgi[\w./-]*sock'], lines: ['\[pid: \d+\|app: ', 'spawned uWSGI ']}
uvicorn: {title: Uvicorn, kind: runtime, names: [uvicorn], lines: [Uvicorn running on]}
celery: {title: Celery, kind: runtime, names: [celery], lines: [': [A-Z]+/(?:MainProcess|ForkPoolWorker-\d+)\] ']}
php-fpm: {title: PHP-FPM, kind: runtime, names: ['php[\d.]*-?fpm', fpm], sockets: ['php[\w./-]*\.sock'], clients: ['fastcgi://', 'proxy_fcgi:'], lines: ['(?:NOTICE|WARNING|ERROR): (?:\[pool \S+\] |fpm is running)']}
puma: {title: Puma, kind: runtime, names: [puma], sockets: ['puma[\w.-]*\.sock'], lines: ['Puma starting in \w+ mode']}
sidekiq: {title: Sidekiq, kind: runtime, names: [sidekiq], lines: ['Z pid=\d+ tid=\w+ ']}
tomcat: {title: Tomcat, kind: runtime, names: [tomcat, catalina], ports: [8009], lines: ['\] org\.apache\.(?:catalina|coyote)\.']}
jetty: {title: Jetty, kind: runtime, names: [jetty], lines: [':(?:INFO|WARN) ?:oej\w+\.']}
spring: {title: Spring Boot, kind: runtime, lines: [' \d+ --- \[']}
hikaricp: {title: HikariCP, kind: runtime}
jvm: {title: Java, kind: runtime, names: [java, jvm, openjdk]}
python: {title: Python, kind: runtime, names: [python]}
nodejs: {title: Node.js, kind: runtime, names: [nodejs]}
go: {title: Go, kind: runtime, names: [golang]}
php: {title: PHP, kind: runtime, names: [php]}
ruby: {title: Ruby, kind: runtime, names: [ruby, rails]}
dotnet: {title: .NET, kind: runtime, names: [dotnet, aspnet]}
perl: {title: Perl, kind: runtime, names: [perl, starman, plackup]}

# Supervisors
systemd: {title: systemd, kind: supervisor, names: ['systemd(?!-)'], lines: ['systemd\[1\]: ']}
supervisord: {title: supervisord, kind: supervisor, names: ['supervisord?'], lines: [',\d{3} (?:INFO|WARN|CRIT) (?:spawned: |exited: |success: |supervisord )'], unit: supervisor, ping: supervisorctl status, control: supervisorctl}
pm2: {title: PM2, kind: supervisor, names: [pm2], lines: ['PM2 (?:log|error): '], ping: pm2 list, control: pm2}
monit: {title: Monit, kind: supervisor, names: [monit], lines: ['Starting Monit \d'], unit: monit, ping: monit summary, control: monit}
runit: {title: runit, kind: supervisor, names: [runit, 'runsv(?:dir)?'], control: sv}
docker: {title: Docker, kind: supervisor, names: [dockerd, 'docker(?=\.service|$)'], ports: [2375, 2376], sockets: ['docker\.sock'], unit: docker, ping: docker info, control: docker}
containerd: {title: containerd, kind: supervisor, names: [containerd], sockets: ['containerd\.sock'], unit: containerd, ping: ctr version}
kubelet: {title: kubelet, kind: supervisor, names: [kubelet], ports: [10250], unit: kubelet}

# The system and the cloud
cni: {title: CNI plug-in, kind: system, names: [cni, calico, cilium, 'flanneld?', aws-node]}
sshd: {title: OpenSSH, kind: system, names: ['sshd?'], ports: [22], unit: ssh}
cron: {title: cron, kind: system, names: ['crond?', anacron], unit: cron}
logrotate: {title: logrotate, kind: system, names: [logrotate]}
dpkg: {title: dpkg, kind: system, names: [dpkg, apt, unattended-upgrades, dnf, yum]}
linux: {title: Linux, kind: system, names: [kernel, kern, dmesg], lines: ['kernel: \[ *\d+\.\d+\] ']}
tls: {title: TLS, kind: system}
http: {title: HTTP, kind: system}
lambda: {title: AWS Lambda, kind: cloud, lines: ['(?:START|END|REPORT) RequestId: ']}
ecs: {title: Amazon ECS, kind: cloud, names: [ecs-agent]}
rds: {title: Amazon RDS, kind: cloud}
aws: {title: AWS, kind: cloud, clients: [botocore, 'com\.amazonaws', 'software\.amazon\.awssdk', '@aws-sdk/', aws-sdk-go]}
