# PostgreSQL and PgBouncer, in their own logs and as drivers quote them.

- id: postgresql-connection-limit
  software: postgresql
  role: server_fault
  decisive: true
  patterns:
  - sorry, too many clients already
  - remaining connection slots are reserved
  explanation: It has run out of connections (max_connections) and turns new ones away
  check:
    text: See who holds the connections
    command: psql -h {host} -p {port} -c 'select usename, application_name, state, count(*) from pg_stat_activity group by 1, 2, 3 order by 4 desc'
  mitigation:
    text: End the idle sessions of the client that holds the most with pg_terminate_backend, or restart that client
    risk: their open transactions roll back
  source: &postgresql PostgreSQL, the messages in src/backend and src/interfaces/libpq
  examples:
  - 'FATAL:  sorry, too many clients already'
  - 'FATAL:  remaining connection slots are reserved for non-replication superuser connections'
  counterexamples: ['LOG:  parameter "max_connections" cannot be changed without restarting the server']

- id: postgresql-role-connection-limit
  software: postgresql
  role: server_fault
  decisive: true
  patterns: ['too many connections for (?:role|database) "(?P<name>[\w.$@/-]{1,80})']
  explanation: It turns {name} away with too many connections for its connection limit
  check: &see-pg-roles
    text: List the roles
    command: psql -h {host} -p {port} -c '\du'
  mitigation: &fix-limit
    text: Restart the client that holds the most connections, or raise the limit
    risk: a leak reaches the higher limit too
  source: *postgresql
  examples: ['FATAL:  too many connections for role "app"']
  counterexamples: ['LOG:  connection authorized: user=app']

- id: postgresql-lock-wait
  software: postgresql
  role: server_fault
  patterns:
  - 'still waiting for \w+Lock on (?:[\s\S]{0,300}?holding the lock: (?P<pid>\d+))?'
  - canceling statement due to lock timeout
  - could not obtain lock on (?:relation|row)
  explanation: Queries are blocked, waiting for a lock that another session holds[, in process {pid}]
  check: &see-pg-activity
    text: See what its sessions are doing
    command: psql -h {host} -p {port} -c 'select pid, pg_blocking_pids(pid), state, now() - xact_start as age, left(query, 80) from pg_stat_activity order by xact_start'
  mitigation:
    text: End the blocking session with pg_terminate_backend
    risk: its transaction rolls back
  source: *postgresql
  examples:
  - 'LOG:  process 9 still waiting for AccessShareLock on relation 16390'
  - 'ERROR:  canceling statement due to lock timeout'
  - 'ERROR:  could not obtain lock on relation "orders"'
  counterexamples: ['LOG:  process 9 acquired AccessShareLock on relation 16390 after 1200 ms']

- id: postgresql-deadlock
  software: postgresql
  role: server_fault
  caller_may_be_wrong: true
  patterns: ['(?:ERROR|pq|Detected): +deadlock detected']
  explanation: Transactions deadlock, and it aborts one of each pair
  check: *see-pg-activity
  mitigation:
    text: Stop the job that takes locks in another order, and retry the aborted work
    risk: that job is left unfinished
  source: *postgresql
  examples: ['ERROR:  deadlock detected']
  counterexamples: ['LOG:  parameter "deadlock_timeout" changed to "2s"']

- id: postgresql-statement-timeout
  software: postgresql
  role: server_fault
  patterns: [canceling statement due to statement timeout]
  explanation: 'Queries run past statement_timeout and are cancelled: they are slow or wait for a lock'
  check: *see-pg-activity
  mitigation:
    text: End the session that blocks them, or restore the index or plan that they lost
    risk: an ended session rolls back, and building an index adds load
  source: *postgresql
  examples: ['ERROR:  canceling statement due to statement timeout']
  counterexamples: ['ERROR:  canceling statement due to user request']

- id: postgresql-slow-queries
  software: postgresql
  role: server_fault
  patterns: ['LOG:  duration: \d{3,}\.\d+ ms  (?:statement|execute)']
  explanation: Queries are slow
  check: *see-pg-activity
  mitigation:
    text: Restore the index that they lost, or end the session that blocks them
    risk: building an index adds load
  source: *postgresql
  examples: ['LOG:  duration: 2301.120 ms  statement: select 1']
  counterexamples: ['LOG:  duration: 0.301 ms  statement: select 1']

- id: postgresql-password
  software: postgresql
  role: server_fault
  caller_may_be_wrong: true
  patterns:
  - password authentication failed for user \\?"(?P<user>[\w.@-]{1,64})
  - 'fe_sendauth: no password supplied'
  - (?:Peer|Ident) authentication failed for user \\?"(?P<user>[\w.@-]{1,64})
  explanation: 'It rejects the password[ of user {user}]: authentication failed'
  check: *see-pg-roles
  mitigation: &fix-password
    text: Give the client the current password, or restore the old one on the server
    risk: restoring a password undoes its rotation
  source: *postgresql
  examples:
  - 'FATAL:  password authentication failed for user "app"'
  - 'fe_sendauth: no password supplied'
  - 'FATAL:  Peer authentication failed for user "app"'
  counterexamples: ['LOG:  connection authorized: user=app']

- id: postgresql-login-denied
  software: postgresql
  role: server_fault
  caller_may_be_wrong: true
  patterns:
  - pg_hba\.conf (?:entry for|rejects connection)
  - is not permitted to log in
  - 'FATAL: +(?:role|database) ".{0,80}" does not exist'
  - '" is not currently accepting connections'
  explanation: 'It does not let the client log in: pg_hba.conf, the role or the database does not allow it'
  check:
    text: Read its access rules
    command: psql -h {host} -p {port} -c 'table pg_hba_file_rules' -c '\du'
  mitigation:
    text: Restore the role or its line in pg_hba.conf, and reload
    risk: a wide rule lets other clients in too
  source: *postgresql
  examples:
  - 'FATAL:  no pg_hba.conf entry for host "10.0.0.5"'
  - 'FATAL:  role "app" is not permitted to log in'
  - 'FATAL:  role "app" does not exist'
  - 'FATAL:  database "shop" is not currently accepting connections'
  counterexamples: ['LOG:  loaded pg_hba.conf']

- id: postgresql-privilege
  software: postgresql
  role: server_fault
  caller_may_be_wrong: true
  patterns: ['permission denied for (?P<kind>table|relation|schema|sequence|database|function|view) \\?"?(?P<name>[\w.$@/-]{1,80})']
  explanation: It denies the client permission for {kind} {name}
  check:
    text: List the privileges
    command: psql -h {host} -p {port} -c '\dp'
  mitigation:
    text: Restore the grant that the client lost
    risk: it may have been revoked on purpose
  source: *postgresql
  examples: ['ERROR:  permission denied for table orders']
  counterexamples: ['open /etc/app: permission denied']

- id: postgresql-schema
  software: postgresql
  role: server_fault
  caller_may_be_wrong: true
  patterns:
  - 'column \\?"?(?P<name>[\w.$@/-]{1,80})\\?"?(?: of relation \S+)? does not exist'
  - (?<!of )relation \\?"(?P<name>[\w.$@/-]{1,80})\\?" does not exist(?!, skipping)
  explanation: 'Queries use {name}, which does not exist: the schema and the code disagree'
  check:
    text: List the tables and their columns
    command: psql -h {host} -p {port} -c '\d public.*'
  mitigation:
    text: Apply the missing migration, or roll back whichever of the code and the schema changed
    risk: migrations can lock tables or drop data
  source: *postgresql
  examples:
  - 'ERROR:  column "total" does not exist'
  - 'ERROR:  relation "orders" does not exist'
  counterexamples: ['NOTICE:  relation "orders" does not exist, skipping']

- id: postgresql-read-only
  software: postgresql
  role: server_fault
  decisive: true
  patterns: ['cannot execute .{0,80} in a read-only transaction']
  explanation: 'It is read-only, so writes fail: it is a standby, or default_transaction_read_only is on'
  check:
    text: See why it is read-only
    command: psql -h {host} -p {port} -c 'select pg_is_in_recovery()' -c 'show default_transaction_read_only'
  mitigation:
    text: Point writers at the primary, or turn default_transaction_read_only off
    risk: promoting a standby beside a live primary splits the data
  source: *postgresql
  examples: ['ERROR:  cannot execute INSERT in a read-only transaction']
  counterexamples: ['LOG:  database system is ready to accept read-only connections']

- id: postgresql-disk-full
  software: postgresql
  role: server_fault
  decisive: true
  patterns:
  - 'could not (?:extend|write to|write|create) (?!(?:to )?output).{0,80}: No space left on device'
  - errors\.DiskFull
  - Check free disk space\.
  - could not write init file
  explanation: Its disk is full (no space left on device), so it cannot write
  check:
    text: See which file system has no blocks or inodes left
    command: df -h; df -i
  mitigation:
    text: Free space (old logs, dumps, temporary files) or grow the volume
    risk: deleted files are gone; never delete a database's own files
  source: *postgresql
  examples:
  - 'ERROR:  could not extend file "base/5/16390": No space left on device'
  - 'psycopg2.errors.DiskFull: could not write'
  - 'HINT:  Check free disk space.'
  - 'FATAL:  could not write init file'
  counterexamples: ['LOG:  temporary file: path "base/pgsql_tmp/1", size 8192',
    'pg_dump: error: could not write to output file: No space left on device']

- id: postgresql-out-of-memory
  software: postgresql
  role: server_fault
  decisive: true
  patterns:
  - '(?:ERROR|FATAL):  out of (?:shared |)memory'
  - errors\.OutOfMemory
  - could not resize shared memory segment
  explanation: It is out of memory for queries or locks
  check:
    text: See what holds the memory
    command: free -m; ps -eo pid,rss,args --sort=-rss | head
  mitigation:
    text: End the largest queries, and review work_mem and max_locks_per_transaction
    risk: their transactions roll back
  source: *postgresql
  examples:
  - 'ERROR:  out of shared memory'
  - 'psycopg2.errors.OutOfMemory: out of memory'
  - 'ERROR:  could not resize shared memory segment "/PostgreSQL.1"'
  counterexamples: ['LOG:  parameter "work_mem" changed to "8MB"']

- id: postgresql-files
  software: postgresql
  role: server_fault
  decisive: true
  patterns:
  - invalid page in block
  - could not (?:read block 4 in|open) file "(?:base|global)/
  - could not locate a valid checkpoint record
  explanation: 'It cannot read its data files: they are damaged, missing or not permitted'
  check:
    text: Read the kernel's warnings
    command: journalctl -k -p warning -n 50 --no-pager
  mitigation:
    text: Copy its files aside, then fail over or restore from a backup
    risk: writes since the backup are lost
  source: *postgresql
  examples:
  - 'ERROR:  invalid page in block 4 of relation base/5/16390'
  - 'ERROR:  could not read block 4 in file "base/5/16390"'
  - 'PANIC:  could not locate a valid checkpoint record'
  counterexamples: ['LOG:  invalid record length at 0/1A2B: wanted 24, got 0']

- id: postgresql-wraparound
  software: postgresql
  role: server_fault
  decisive: true
  patterns: [to avoid wraparound data loss]
  explanation: It refuses writes to avoid transaction ID wraparound
  check:
    text: See each database's age
    command: psql -h {host} -p {port} -c 'select datname, age(datfrozenxid) from pg_database'
  mitigation:
    text: End old transactions, drop stale replication slots, then VACUUM
    risk: a dropped slot's replica must be rebuilt
  source: *postgresql
  examples: ['ERROR:  database is not accepting commands to avoid wraparound data loss']
  counterexamples: ['LOG:  automatic aggressive vacuum to prevent wraparound of table "a"']

- id: postgresql-sequence
  software: postgresql
  role: server_fault
  decisive: true
  patterns: ['reached maximum value of sequence \\?"(?P<name>[\w.$@/-]{1,80})']
  explanation: The sequence {name} has reached its maximum value, so inserts fail
  check:
    text: See how far each sequence has gone
    command: psql -h {host} -p {port} -c 'select sequencename, last_value, max_value from pg_sequences'
  mitigation:
    text: Change the column and its sequence to bigint
    risk: the table is rewritten under an exclusive lock
  source: *postgresql
  examples: ['ERROR:  nextval: reached maximum value of sequence "orders_id_seq" (2147483647)']
  counterexamples: [CREATE SEQUENCE orders_id_seq MAXVALUE 100]

- id: postgresql-replication
  software: postgresql
  role: server_fault
  patterns:
  - requested WAL segment \d+ has already been removed
  - archive command failed with exit code
  - canceling statement due to conflict with recovery
  explanation: Its replication or WAL archiving is failing
  check:
    text: See its slots and archiver
    command: psql -h {host} -p {port} -c 'table pg_replication_slots' -c 'table pg_stat_archiver'
  mitigation:
    text: Repair the archive command, or rebuild the standby
    risk: until then WAL piles up and there is no fresh copy
  source: *postgresql
  examples:
  - 'ERROR:  requested WAL segment 0001 has already been removed'
  - 'LOG:  archive command failed with exit code 1'
  - 'ERROR:  canceling statement due to conflict with recovery'
  counterexamples: ['LOG:  started streaming WAL from primary']

- id: postgresql-bad-config
  software: postgresql
  role: own_fault
  decisive: true
  patterns:
  - 'FATAL:  configuration file ".{0,80}" contains errors'
  - 'FATAL:  could not load .{0,80}pg_hba\.conf'
  - 'FATAL:  data directory ".{0,80}" has (?:invalid permissions|wrong ownership)'
  explanation: Its configuration has an error
  check:
    text: See which setting is wrong
    command: psql -h {host} -p {port} -c 'select * from pg_file_settings where error is not null'
  mitigation:
    text: Correct or restore the configuration, then start or reload it
    risk: restoring undoes every other edit since
  source: *postgresql
  examples:
  - 'FATAL:  configuration file "postgresql.conf" contains errors'
  - 'FATAL:  could not load /etc/pg_hba.conf'
  - 'FATAL:  data directory "/srv/pg" has invalid permissions'
  counterexamples: ['LOG:  received SIGHUP, reloading configuration files']

- id: postgresql-not-accepting
  software: postgresql
  role: server_fault
  patterns: ['the database system is (?P<reason>shutting down|starting up|in recovery mode|not yet accepting connections)']
  explanation: It does not accept connections, because it is {reason}
  check: &see-pg-ready
    text: See whether it accepts connections
    command: pg_isready -h {host} -p {port}
  mitigation: &fix-start
    text: Start it, once you know why it stopped
    command: systemctl start {unit}
    risk: whoever stopped it may be in the middle of maintenance
  source: *postgresql
  examples: ['FATAL:  the database system is shutting down']
  counterexamples: ['LOG:  database system is ready to accept connections']

- id: postgresql-sessions-ended
  software: postgresql
  role: server_fault
  patterns:
  - terminating connection due to (?:administrator command|unexpected postmaster exit)
  - terminating connection because of crash of another server process
  explanation: It ended its clients' sessions, on a shutdown, a crash or an administrator's command
  check: *see-pg-ready
  mitigation:
    text: If it is down, start it. If it runs, find out who ended the sessions
    risk: whoever ended them may be in the middle of maintenance
  source: *postgresql
  examples:
  - 'FATAL:  terminating connection due to administrator command'
  - 'WARNING:  terminating connection because of crash of another server process'
  counterexamples: ['FATAL:  terminating connection due to idle-session timeout']

- id: postgresql-connection-lost
  software: postgresql
  role: dependency_fault
  failure: reset
  server: postgresql
  patterns:
  - server closed the connection unexpectedly
  - 'SSL SYSCALL error: EOF detected'
  - SSL connection has been closed unexpectedly
  - Connection terminated unexpectedly
  - An I/O error occurred while sending to the backend
  - no connection to the server
  - 'Npgsql.{0,80}: Exception while reading from stream'
  - 'PG::(?:ConnectionBad: PQ|UnableToSend)'
  - asyncpg\.exceptions\.ConnectionDoesNotExistError
  - 'InterfaceError: connection already closed'
  - This connection has been closed
  - Client has encountered a connection error and is not queryable
  explanation: It closed its clients' connections unexpectedly
  check: *see-pg-ready
  mitigation: *fix-start
  source: *postgresql
  examples:
  - 'OperationalError: server closed the connection unexpectedly'
  - 'SSL SYSCALL error: EOF detected'
  - SSL connection has been closed unexpectedly
  - 'Error: Connection terminated unexpectedly'
  - An I/O error occurred while sending to the backend.
  - 'General error: 7 no connection to the server'
  - 'Npgsql.NpgsqlException (0x80004005): Exception while reading from stream'
  - 'PG::ConnectionBad: PQsocket() can''t get socket descriptor'
  - 'asyncpg.exceptions.ConnectionDoesNotExistError: connection was closed in the middle of operation'
  - 'psycopg2.InterfaceError: connection already closed'
  - 'PSQLException: This connection has been closed.'
  - Client has encountered a connection error and is not queryable
  counterexamples: ['LOG:  disconnection: session time: 0:00:01']

- id: postgresql-refused
  software: postgresql
  role: dependency_fault
  failure: refused
  server: postgresql
  patterns:
  - 'connection to server on socket "(?P<socket>/[\w./@-]+)" failed: (?:No such file|Connection refused)'
  - 'connection to server at "(?P<host>[^"]{1,80})".{0,80}, port (?P<port>\d+) failed: Connection refused'
  - Connection to (?P<host>\[[\da-f:]*\]|[\w.*-]{1,80}):(?P<port>\d+) refused\. Check that the hostname
  - 'could not connect to server: (?:Connection refused|No such file)'
  explanation: It refuses connections
  check: *see-pg-ready
  mitigation: *fix-start
  source: *postgresql
  examples:
  - 'connection to server on socket "/run/postgresql/.s.PGSQL.5432" failed: No such file'
  - 'connection to server at "db" (10.0.0.5), port 5432 failed: Connection refused'
  - Connection to db:5432 refused. Check that the hostname and port are correct
  - 'could not connect to server: Connection refused'
  counterexamples: ['connection to server at "db", port 5432 failed: FATAL:  sorry']

- id: postgresql-no-answer
  software: postgresql
  role: dependency_fault
  failure: timeout
  server: postgresql
  patterns:
  - 'connection to server .{0,80} failed: timeout expired'
  - connection timeout expired
  - Connection terminated due to connection timeout
  - Query read timeout
  - 'Npgsql.{0,80}TimeoutException: Timeout during (?:reading|connection)'
  - Connection attempt timed out
  explanation: It does not answer in time
  check:
    text: Look for a stopped (T) or blocked (D) process
    command: ps -eo stat,pid,wchan:20,args | grep '^[TD]'
  mitigation:
    text: Resume it if it is stopped (kill -CONT), end what blocks it, or else restart it
    risk: a restart drops work in flight
  source: *postgresql
  examples:
  - 'connection to server at "db" (10.0.0.5), port 5432 failed: timeout expired'
  - 'psycopg.errors.ConnectionTimeout: connection timeout expired'
  - 'Error: Connection terminated due to connection timeout'
  - 'Error: Query read timeout'
  - 'Npgsql.NpgsqlException ---> System.TimeoutException: Timeout during reading attempt'
  - 'PSQLException: Connection attempt timed out.'
  counterexamples: [session timeout expired]

- id: postgresql-starting
  software: postgresql
  role: lifecycle
  event: start
  patterns: ['LOG:  starting PostgreSQL (?P<version>\d[\w.]*)']
  explanation: Started[ (version {version})]
  source: *postgresql
  examples: ['LOG:  starting PostgreSQL 15.4 on x86_64']
  counterexamples: ['LOG:  starting point-in-time recovery']

- id: postgresql-ready
  software: postgresql
  role: lifecycle
  event: ready
  patterns:
  - 'LOG:  listening on IPv\d+ address "(?P<host>[^"]+)", port (?P<port>\d+)'
  - 'LOG:  listening on Unix socket "(?P<socket>/[\w./@-]+)'
  - database system is ready to accept
  explanation: Ready for connections
  source: *postgresql
  examples:
  - 'LOG:  listening on IPv4 address "127.0.0.1", port 5432'
  - 'LOG:  listening on Unix socket "/run/postgresql/.s.PGSQL.5432"'
  - 'LOG:  database system is ready to accept connections'
  counterexamples: ['LOG:  database system was shut down at 2027-01-02']

- id: postgresql-shutdown
  software: postgresql
  role: lifecycle
  event: stop
  patterns:
  - received (?:fast|smart|immediate) shutdown request
  - 'LOG:  database system is shut down'
  explanation: Shut down on request
  check: *see-pg-ready
  mitigation: *fix-start
  source: *postgresql
  examples:
  - 'LOG:  received fast shutdown request'
  - 'LOG:  database system is shut down'
  counterexamples: ['LOG:  database system was shut down at 2027-01-02']

- id: postgresql-recovery-failed
  software: postgresql
  role: lifecycle
  event: crash
  decisive: true
  patterns: ['LOG:  (?:shutting down|aborting startup) due to startup process failure']
  explanation: Its recovery failed, so it shut down
  check: *see-pg-ready
  mitigation: *fix-start
  source: *postgresql
  examples: ['LOG:  shutting down due to startup process failure']
  counterexamples: ['LOG:  shutting down']

- id: postgresql-backend-killed
  software: postgresql
  role: lifecycle
  event: crash
  decisive: true
  patterns: ['LOG:  .{0,80} \(PID \d+\) was terminated by signal (?P<signal>\w+)']
  explanation: One of its processes was killed by signal {signal}, so it dropped every session to recover
  check:
    text: See whether the kernel killed it for memory
    command: journalctl -k -g 'oom|killed process' -n 20 --no-pager
  mitigation:
    text: Restart it, then raise its memory limit or roll back what made it grow
    risk: a leak fills the larger limit too
  source: *postgresql
  examples: ['LOG:  server process (PID 812) was terminated by signal 9: Killed']
  counterexamples: ['LOG:  background worker "a" (PID 812) exited with exit code 1']

- id: postgresql-crash-recovery
  software: postgresql
  role: lifecycle
  event: restart
  patterns: ['database system was (?:not properly shut down|interrupted)']
  explanation: Started again after an unclean stop
  source: *postgresql
  examples: ['LOG:  database system was not properly shut down; automatic recovery in progress']
  counterexamples: ['LOG:  database system was shut down at 2027-01-02']

- id: postgresql-reload
  software: postgresql
  role: lifecycle
  event: reload
  patterns: ['received SIGHUP, reloading configuration files']
  explanation: Reloaded its configuration
  source: *postgresql
  examples: ['LOG:  received SIGHUP, reloading configuration files']
  counterexamples: ['LOG:  checkpoint starting: time']

- id: postgresql-promoted
  software: postgresql
  role: lifecycle
  event: failover
  patterns:
  - received promote request
  - selected new timeline ID
  explanation: Promoted to primary
  source: *postgresql
  examples:
  - 'LOG:  received promote request'
  - 'LOG:  selected new timeline ID: 2'
  counterexamples: ['LOG:  entering standby mode']

- id: postgresql-parameter
  software: postgresql
  role: logged_change
  patterns: ['LOG:  parameter "(?P<name>[\w.$@/-]{1,80})" changed to "(?P<value>[^"]{0,80})']
  explanation: '{name} was set to {value}'
  source: *postgresql
  examples: ['LOG:  parameter "work_mem" changed to "8MB"']
  counterexamples: ['LOG:  parameter "port" cannot be changed without restarting the server']

- id: postgresql-ddl
  software: postgresql
  role: logged_change
  patterns: ['LOG:  (?:duration: \S+ ms  )?statement: (?P<action>(?:(?:ALTER|DROP|CREATE(?! TEMP)|TRUNCATE|REVOKE|GRANT|LOCK|REINDEX)\b(?: (?!PASSWORD)[\w."]+){1,8}))']
  explanation: Somebody ran {action}
  source: *postgresql
  examples: ['LOG:  statement: DROP INDEX a_idx']
  counterexamples: ['LOG:  statement: select ''drop index''']

- id: postgresql-bad-data
  software: postgresql
  role: routine
  patterns:
  - duplicate key value violates unique constraint
  - violates (?:foreign key|check) constraint
  - invalid input syntax for (?:type |)
  - value too long for type
  - could not serialize access due to
  - current transaction is aborted, commands ignored
  source: *postgresql
  examples:
  - 'ERROR:  duplicate key value violates unique constraint "a_key"'
  - 'ERROR:  insert on table "a" violates foreign key constraint "b"'
  - 'ERROR:  invalid input syntax for type integer: "x"'
  - 'ERROR:  value too long for type character varying(8)'
  - 'ERROR:  could not serialize access due to concurrent update'
  - 'ERROR:  current transaction is aborted, commands ignored'
  counterexamples: ['ERROR:  relation "a" does not exist']

- id: postgresql-housekeeping
  software: postgresql
  role: routine
  patterns:
  - 'LOG:  (?:checkpoint|restartpoint) (?:starting|complete)'
  - 'LOG:  automatic (?:vacuum|analyze) of table'
  - canceling (?:autovacuum task|statement due to user request)
  - 'LOG:  could not (?:receive data from|send data to) client'
  - unexpected EOF on client connection
  - connection to client lost
  - (?:incomplete|invalid length of) startup packet
  - unsupported frontend protocol
  - invalid record length at
  - '"logical replication launcher" \(PID \d+\) exited with exit code 1'
  - there is (?:no|already a) transaction in progress
  source: *postgresql
  examples:
  - 'LOG:  checkpoint starting: time'
  - 'LOG:  automatic vacuum of table "a"'
  - 'ERROR:  canceling autovacuum task'
  - 'LOG:  could not receive data from client: Connection reset by peer'
  - 'LOG:  unexpected EOF on client connection'
  - 'FATAL:  connection to client lost'
  - 'LOG:  incomplete startup packet'
  - 'FATAL:  unsupported frontend protocol 65363.19778'
  - 'LOG:  invalid record length at 0/1A2B: wanted 24, got 0'
  - '"logical replication launcher" (PID 9) exited with exit code 1'
  - 'WARNING:  there is no transaction in progress'
  counterexamples: ['PANIC:  could not write to file "pg_wal/xlogtemp.9"']

- id: pgbouncer-client-limit
  software: pgbouncer
  role: server_fault
  decisive: true
  patterns: [no more connections allowed]
  explanation: It has run out of client connections at its max_client_conn limit
  check: &see-pg-pools
    text: See its pools
    command: psql -h {host} -p {port} pgbouncer -c 'show pools'
  mitigation: *fix-limit
  source: &pgbouncer PgBouncer, src/client.c, janitor.c, objects.c and main.c
  examples: ['ERROR:  no more connections allowed (max_client_conn)']
  counterexamples: ['max_client_conn: 100, max expected fd use: 152']

- id: pgbouncer-pool-exhausted
  software: pgbouncer
  role: server_fault
  often_a_victim: true
  patterns: ['(?:error|FATAL|because|Violation|pq): +query_wait_timeout']
  explanation: Its pool has no free server connection, and clients wait until query_wait_timeout
  check: *see-pg-pools
  mitigation:
    text: End what holds the connections (slow queries, a leak), or enlarge the pool
    risk: a larger pool puts more load on the server
  source: *pgbouncer
  examples: ['error: query_wait_timeout']
  counterexamples: [query_wait_timeout = 120]

- id: pgbouncer-server-down
  software: pgbouncer
  role: dependency_fault
  failure: refused
  server: postgresql
  patterns:
  - 'S-0x.{0,80}@(?P<host>\[[\da-f:]*\]|[\w.*-]{1,80}):(?P<port>\d+) closing because: (?:connect failed|server conn crashed)'
  - server login has been failing
  - pgbouncer cannot connect to server
  explanation: It does not accept the pooler's connections
  check: *see-pg-ready
  mitigation: *fix-start
  source: *pgbouncer
  examples:
  - 'S-0x55d0: shop/app@127.0.0.1:5432 closing because: connect failed (age=0s)'
  - 'ERROR:  server login has been failing, try again later (server_login_retry)'
  - 'ERROR:  pgbouncer cannot connect to server'
  counterexamples: ['closing because: server lifetime over (age=3600s)']

- id: pgbouncer-login
  software: pgbouncer
  role: server_fault
  caller_may_be_wrong: true
  patterns:
  - 'pooler error: (?:password authentication failed|SASL authentication failed|no such user)'
  - '(?:FATAL|ERROR):  SASL authentication failed'
  explanation: 'It rejects the client''s password: authentication failed'
  check:
    text: See which files changed in the last two hours
    command: find /etc /opt /srv /var/www -type f -mmin -120 -ls
  mitigation: *fix-password
  source: *pgbouncer
  examples:
  - 'pooler error: password authentication failed'
  - 'FATAL:  SASL authentication failed'
  counterexamples: ['login attempt: db=shop user=app tls=no']

- id: pgbouncer-ready
  software: pgbouncer
  role: lifecycle
  event: ready
  patterns:
  - \] LOG listening on (?:unix:(?P<socket>\S+)|(?P<host>\S+):(?P<port>\d+))
  - 'process up: PgBouncer (?P<version>\d[\w.]*)'
  explanation: Ready for connections
  source: *pgbouncer
  examples:
  - '] LOG listening on 127.0.0.1:6432'
  - 'LOG process up: PgBouncer 1.18.0'
  counterexamples: ['LOG kernel file descriptor limit: 1024']

- id: pgbouncer-shutdown
  software: pgbouncer
  role: lifecycle
  event: stop
  patterns: ['\] LOG got (?P<signal>SIGTERM|SIGINT|SIGQUIT)']
  explanation: Shut down on request ({signal})
  check:
    text: See its state and last lines
    command: systemctl status {unit} --no-pager -n 40
  mitigation: *fix-start
  source: *pgbouncer
  examples: ['] LOG got SIGTERM, fast exit']
  counterexamples: ['[9] LOG got SIGHUP, re-reading config']

- id: pgbouncer-paused
  software: pgbouncer
  role: own_fault
  decisive: true
  patterns: ['\] LOG (?:PAUSE|SUSPEND|DISABLE|KILL) .{0,80}command issued']
  explanation: It was paused or disabled from its console, so clients wait
  check:
    text: See which databases are paused
    command: psql -h {host} -p {port} pgbouncer -c 'show databases'
  mitigation:
    text: Run RESUME or ENABLE in its console
    risk: whoever paused it may be in the middle of maintenance
  source: *pgbouncer
  examples: ['] LOG PAUSE ''shop'' command issued']
  counterexamples: ['[9] LOG RELOAD command issued']

- id: pgbouncer-resumed
  software: pgbouncer
  role: lifecycle
  event: recover
  patterns: ['\] LOG (?:RESUME|ENABLE) .{0,80}command issued']
  explanation: Resumed from its console
  source: *pgbouncer
  examples: ['] LOG RESUME ''shop'' command issued']
  counterexamples: ['[9] LOG RELOAD command issued']

- id: pgbouncer-housekeeping
  software: pgbouncer
  role: routine
  patterns:
  - 'closing because: (?:client close request|client unexpected eof|server lifetime over|server idle timeout|unclean server)'
  - 'LOG stats: \d+ xacts/s'
  source: *pgbouncer
  examples:
  - 'closing because: client close request (age=0s)'
  - 'LOG stats: 4 xacts/s, 4 queries/s'
  counterexamples: ['closing because: connect failed (age=0s)']
