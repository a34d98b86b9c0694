# MySQL, MariaDB and ProxySQL, in their own logs and as drivers quote them.

- id: mysql-connection-limit
  software: mysql
  role: server_fault
  decisive: true
  patterns:
  - 1040.{0,12}Too many connections
  - (?:SQL\w{0,40}Exception|mysqli_sql_exception|Mysql2::Error\S{0,20}|ER_CON_COUNT_ERROR|(?<!\w)Error|failed|from server)(?::| -) "?Too many connections(?! for| from)
  - \(Too many connections\)
  explanation: It has run out of connections (too many connections, max_connections) and turns new ones away
  check: &see-my-list
    text: See what its sessions are doing
    command: mysql -h {host} -P {port} -e 'show full processlist'
  mitigation: &fix-limit
    text: Restart the client that holds the most connections, or raise the limit
    risk: a leak reaches the higher limit too
  source: &mysql The server and client error references of MySQL and MariaDB
  examples:
  - SQLSTATE[HY000] [1040] Too many connections
  - 'SQLException: Too many connections'
  - 'Aborted connection 9 to db: ''unconnected'' (Too many connections)'
  counterexamples: [Too many connections from /10.0.0.5 - max is 60]

- id: mysql-user-limit
  software: mysql
  role: server_fault
  decisive: true
  patterns:
  - more than 'max_user_connections' active
  - has exceeded the 'max_.{0,80}' resource
  explanation: It turns a user away with too many connections or queries for its limit, such as max_user_connections
  check: *see-my-list
  mitigation: *fix-limit
  source: *mysql
  examples:
  - User app already has more than 'max_user_connections' active connections
  - 'User ''app'' has exceeded the ''max_user_connections'' resource (current value: 2)'
  counterexamples: [set global max_user_connections = 5]

- id: mysql-lock-wait
  software: mysql
  role: server_fault
  patterns:
  - Lock wait timeout exceeded
  - Waiting for (?:table metadata|global read|table level|backup) lock
  explanation: Queries time out waiting for a lock that another transaction holds
  check:
    text: See the open transactions
    command: mysql -h {host} -P {port} -e 'select * from information_schema.innodb_trx; show full processlist'
  mitigation: &fix-my-kill
    text: End the blocking session with KILL
    risk: its transaction rolls back, which can take long
  source: *mysql
  examples:
  - 'ERROR 1205 (HY000): Lock wait timeout exceeded; try restarting transaction'
  - 'State: Waiting for table metadata lock'
  counterexamples: [innodb_lock_wait_timeout = 50]

- id: mysql-deadlock
  software: mysql
  role: server_fault
  caller_may_be_wrong: true
  patterns: [Deadlock found when trying to get lock]
  explanation: Transactions deadlock, and it aborts one of each pair
  check:
    text: Read the latest deadlock
    command: mysql -h {host} -P {port} -e 'show engine innodb status\G'
  mitigation: *fix-my-kill
  source: *mysql
  examples: [Deadlock found when trying to get lock; try restarting transaction]
  counterexamples: [innodb_deadlock_detect = ON]

- id: mysql-statement-timeout
  software: mysql
  role: server_fault
  patterns:
  - Query execution was interrupted.{0,80} exceeded
  - MySQLTimeoutException
  - Query inactivity timeout
  explanation: 'Queries run past their time limit: they are slow or wait for a lock'
  check: *see-my-list
  mitigation: *fix-my-kill
  source: *mysql
  examples:
  - Query execution was interrupted (max_statement_time exceeded)
  - 'MySQLTimeoutException: Statement cancelled due to timeout'
  - 'Error: Query inactivity timeout'
  counterexamples: [Query execution was interrupted]

- id: mysql-password
  software: mysql
  role: server_fault
  caller_may_be_wrong: true
  patterns:
  - Access denied for user '(?P<user>[\w.@-]{1,64})'@'[^']{0,80}'(?! to database)
  - ER_ACCESS_DENIED_ERROR
  explanation: 'It rejects the login[ of user {user}] (access denied): the password is wrong or the account has changed'
  check: &see-my-users
    text: List the accounts
    command: mysql -h {host} -P {port} -e 'select user, host, plugin from mysql.user'
  mitigation:
    text: Give the client the current password, or restore the old one on the server
    risk: restoring a password undoes its rotation
  source: *mysql
  examples:
  - 'Access denied for user ''app''@''localhost'' (using password: YES)'
  - ER_ACCESS_DENIED_ERROR
  counterexamples: [Access denied for user 'app'@'%' to database 'shop']

- id: mysql-privilege
  software: mysql
  role: server_fault
  caller_may_be_wrong: true
  patterns:
  - command denied to user
  - Access denied for user .{0,80} to database
  - is not allowed to connect to this M
  - this account is locked
  explanation: It denies the client a privilege that it needs
  check: *see-my-users
  mitigation:
    text: Restore the grant that the client lost
    risk: it may have been revoked on purpose
  source: *mysql
  examples:
  - INSERT command denied to user 'app'@'localhost' for table 'orders'
  - Access denied for user 'app'@'%' to database 'shop'
  - Host '10.0.0.5' is not allowed to connect to this MariaDB server
  - Access denied, this account is locked
  counterexamples: ['Access denied for user ''app''@''localhost'' (using password: YES)']

- id: mysql-host-blocked
  software: mysql
  role: server_fault
  decisive: true
  patterns: [is blocked because of many connection errors]
  explanation: It has blocked a client's host after many connection errors
  check: *see-my-list
  mitigation:
    text: Clear the host cache
    command: mysqladmin -h {host} -P {port} flush-hosts
    risk: the block returns if the errors go on
  source: *mysql
  examples: [Host '10.0.0.5' is blocked because of many connection errors]
  counterexamples: [max_connect_errors = 100]

- id: mysql-schema
  software: mysql
  role: server_fault
  caller_may_be_wrong: true
  patterns:
  - Unknown column '(?P<name>[\w.$@/-]{1,80})' in
  - Table '(?P<name>(?!mysql\.)[\w.$-]{1,80})' doesn\\?'t exist
  - Unknown database '(?P<name>[\w.$@/-]{1,80})
  explanation: 'Queries use {name}, which does not exist: the schema and the code disagree'
  check:
    text: See which tables changed last
    command: mysql -h {host} -P {port} -e 'select table_schema, table_name, create_time from information_schema.tables order by 3 desc limit 10'
  mitigation:
    text: Apply the missing migration, or roll back whichever of the code and the schema changed
    risk: migrations can lock tables or drop data
  source: *mysql
  examples:
  - Unknown column 'total' in 'field list'
  - Table 'shop.orders' doesn't exist
  - Unknown database 'shop'
  counterexamples: [Table 'orders' already exists]

- id: mysql-read-only
  software: mysql
  role: server_fault
  decisive: true
  patterns:
  - running with the --(?:super-|)read-only.{0,80} option
  - Cannot execute statement in a READ ONLY transaction
  explanation: It is read-only (read_only is on), so writes fail
  check:
    text: See whether it is a replica
    command: mysql -h {host} -P {port} -e 'select @@read_only; show replica status\G'
  mitigation:
    text: Point writers at the primary, or turn read_only off if this is the primary
    risk: writes to a replica split the data
  source: *mysql
  examples:
  - The MariaDB server is running with the --super-read-only=ON option so it cannot execute this statement
  - Cannot execute statement in a READ ONLY transaction
  counterexamples: [read_only = OFF]

- id: mysql-disk-full
  software: mysql
  role: server_fault
  decisive: true
  patterns:
  - The table '.{0,80}' is full
  - Disk (?:is full writing|full \()
  - Got error 28 .{0,80}from storage engine
  - 'InnoDB: .{0,200}error(?: number|) 28\b'
  - '\(Errcode: 28'
  explanation: Its disk or tablespace is full, so it cannot write
  check:
    text: See which file system has no blocks or inodes left
    command: df -h; df -i
  mitigation:
    text: Free space (old logs, dumps, temporary files) or grow the volume
    risk: deleted files are gone; never delete a database's own files
  source: *mysql
  examples:
  - 'ERROR 1114 (HY000): The table ''orders'' is full'
  - Disk is full writing './binlog.000002'
  - Got error 28 "No space left on device" from storage engine
  - 'InnoDB: preallocating 65536 bytes for file ./a.ibd failed with error number 28'
  - 'Error writing file ''/tmp/a'' (Errcode: 28 "No space left on device")'
  counterexamples: ['InnoDB: File ''./ibtmp1'' size is now 12.000MiB.']

- id: mysql-corrupt
  software: mysql
  role: server_fault
  decisive: true
  patterns:
  - is marked as crashed
  - Database page corruption on disk
  explanation: A table or page is corrupt
  check:
    text: Read the kernel's warnings
    command: journalctl -k -p warning -n 50 --no-pager
  mitigation:
    text: Copy its files aside, then fail over or restore from a backup
    risk: writes since the backup are lost
  source: *mysql
  examples:
  - Table './shop/a' is marked as crashed and should be repaired
  - 'InnoDB: Database page corruption on disk or a failed read'
  counterexamples: ['InnoDB: Starting crash recovery from checkpoint']

- id: mysql-packet
  software: mysql
  role: server_fault
  caller_may_be_wrong: true
  patterns: [bigger than 'max_allowed_packet']
  explanation: A query or row is larger than max_allowed_packet
  check:
    text: Read the limit
    command: mysql -h {host} -P {port} -e 'select @@max_allowed_packet'
  mitigation:
    text: Raise max_allowed_packet, or send less at once
    risk: each connection may use that much memory
  source: *mysql
  examples: [Got a packet bigger than 'max_allowed_packet' bytes]
  counterexamples: [max_allowed_packet = 16M]

- id: mysql-replication
  software: mysql
  role: server_fault
  decisive: true
  patterns:
  - Error running query, (?:slave|replica) SQL thread aborted
  - Got fatal error 1236 from
  - WSREP has not yet prepared node
  explanation: Its replication has stopped on an error
  check:
    text: Read the replica's error
    command: mysql -h {host} -P {port} -e 'show replica status\G'
  mitigation:
    text: Fix the conflict or rebuild the replica, then start replication
    risk: skipping an event leaves the data different
  source: *mysql
  examples:
  - Error running query, slave SQL thread aborted.
  - Got fatal error 1236 from master when reading data
  - WSREP has not yet prepared node for application use
  counterexamples: ['Slave SQL thread exiting, replication stopped in log ''a''']

- id: mysql-cannot-start
  software: mysql
  role: own_fault
  decisive: true
  patterns:
  - \[ERROR\] .{0,80}(?P<reason>unknown (?:variable|option) '.{1,80})
  - 'InnoDB: (?P<reason>Unable to lock .{1,80}|Cannot allocate memory for the buffer pool)'
  explanation: 'It cannot start: {reason}'
  check: &see-journal
    text: Read what it wrote last
    command: journalctl -u {unit} -n 80 --no-pager
  mitigation:
    text: Correct or restore the configuration, then start or reload it
    risk: restoring undoes every other edit since
  source: *mysql
  examples:
  - '[ERROR] mariadbd: unknown variable ''a=1'''
  - 'InnoDB: Unable to lock ./ibdata1 error: 11'
  counterexamples: ['[Note] InnoDB: Completed initialization of buffer pool']

- id: mysql-refused
  software: mysql
  role: dependency_fault
  failure: refused
  server: mysql
  patterns:
  - Can't connect to local (?:MySQL |)server through socket '(?P<socket>/[\w./@-]+)
  - Can't connect to (?:MySQL |)server on '(?P<host>\[[\da-f:]*\]|[\w.*-]{1,80})(?::(?P<port>\d+))?' \((?:111|115|\[Errno 111\])
  - SQLSTATE\[HY000\] \[2002\] (?:Connection refused|No such file)
  - 'mysqli_sql_exception: (?:Connection refused|No such file)'
  - Unable to connect to any of the specified MySQL hosts
  - 'Socket fail to connect to '
  explanation: It refuses connections
  check: &see-my-ping
    text: See whether it answers
    command: mysqladmin -h {host} -P {port} --connect-timeout=3 status
  mitigation: &fix-start
    text: Start it, once you know why it stopped
    command: systemctl start {unit}
    risk: whoever stopped it may be in the middle of maintenance
  source: *mysql
  examples:
  - Can't connect to local MySQL server through socket '/run/mysqld/mysqld.sock' (2)
  - Can't connect to MySQL server on 'db' (111)
  - SQLSTATE[HY000] [2002] Connection refused
  - 'mysqli_sql_exception: Connection refused'
  - 'MySqlException: Unable to connect to any of the specified MySQL hosts.'
  - Socket fail to connect to host:address=(host=db)(port=3306). Connection refused
  counterexamples: ['SQLSTATE[HY000] [1045] Access denied']

- id: mysql-no-answer
  software: mysql
  role: dependency_fault
  failure: timeout
  server: mysql
  patterns:
  - Can't connect to (?:MySQL |)server on '(?P<host>\[[\da-f:]*\]|[\w.*-]{1,80})(?::(?P<port>\d+))?' \((?:110|timed out)
  - SQLSTATE\[HY000\] \[2002\] (?:Connection|Operation) timed out
  - Lost connection to (?:MySQL |)server during query \(timed out
  - 'reading initial communication packet'', system error: 110'
  explanation: It does not answer in time
  check: *see-my-ping
  mitigation:
    text: Resume it if it is stopped (kill -CONT), end what blocks it, or else restart it
    risk: a restart drops work in flight
  source: *mysql
  examples:
  - Can't connect to MySQL server on 'db' (110)
  - SQLSTATE[HY000] [2002] Connection timed out
  - Lost connection to MySQL server during query (timed out)
  - 'reading initial communication packet'', system error: 110'
  counterexamples: [Can't connect to server on 'db' (111)]

- id: mysql-connection-lost
  software: mysql
  role: dependency_fault
  failure: reset
  server: mysql
  patterns:
  - server has gone away
  - 'Lost connection to (?:MySQL |)server (?:during|at)(?!.{0,80}(?:error: 110|timed out))'
  - Communications link failure
  - 'Connection lost: The server closed the connection'
  - Error while reading greeting packet
  - Server shutdown in progress
  - \[mysql\] .{0,80}unexpected EOF
  - PROTOCOL_CONNECTION_LOST
  - Can't add new command when connection is in closed state
  - MySQL client is not connected
  - No operations allowed after connection closed
  explanation: It drops its clients' connections, or stops answering on them
  check: *see-my-ping
  mitigation: &fix-crash
    text: Fix what its last lines name, or roll back its last change, then start it
    command: systemctl restart {unit}
    risk: it fails again while the cause remains
  source: *mysql
  examples:
  - 'General error: 2006 MySQL server has gone away'
  - Lost connection to MySQL server during query
  - Communications link failure
  - 'Error: Connection lost: The server closed the connection.'
  - Error while reading greeting packet
  - 'ERROR 1053 (08S01): Server shutdown in progress'
  - '[mysql] 2027/01/02 08:00:00 packets.go:37: unexpected EOF'
  - PROTOCOL_CONNECTION_LOST
  - Can't add new command when connection is in closed state
  - MySQL client is not connected
  - No operations allowed after connection closed.
  counterexamples: ['Aborted connection 9 to db: ''shop''']

- id: mysql-starting
  software: mysql
  role: lifecycle
  event: start
  patterns:
  - \[Note\] Starting MariaDB (?P<version>\d[\w.]*)
  - \(mysqld (?P<version>\d[\w.]*)[^)]{0,40}\) starting as process
  explanation: Started[ (version {version})]
  source: *mysql
  examples:
  - '[Note] Starting MariaDB 10.11.6-MariaDB source revision'
  - /usr/sbin/mysqld (mysqld 8.0.36) starting as process 1
  counterexamples: ['[Note] InnoDB: Starting shutdown...']

- id: mysql-ready
  software: mysql
  role: lifecycle
  event: ready
  patterns:
  - 'Version: ''(?P<version>\d[\w.]*).{0,80}''  socket: ''(?P<socket>[^'']*)''  port: (?P<port>\d+)'
  - '(?:mariadbd|mysqld): ready for connections'
  explanation: Ready for connections
  source: *mysql
  examples:
  - 'Version: ''10.11.6-MariaDB''  socket: ''/run/mysqld/mysqld.sock''  port: 3306'
  - 'mariadbd: ready for connections.'
  counterexamples: ['X Plugin ready for connections. Bind-address: ''::'' port: 33060']

- id: mysql-shutdown
  software: mysql
  role: lifecycle
  event: stop
  patterns:
  - '(?:mariadbd|mysqld).{0,80}: Normal shutdown'
  - '(?:mariadbd|mysqld): Shutdown complete'
  - Received SHUTDOWN from user
  explanation: Shut down on request
  check:
    text: See its state and last lines
    command: systemctl status {unit} --no-pager -n 40
  mitigation: *fix-start
  source: *mysql
  examples:
  - 'mariadbd (initiated by: unknown): Normal shutdown'
  - 'mariadbd: Shutdown complete'
  - '[Server] Received SHUTDOWN from user root.'
  counterexamples: ['InnoDB: Buffer pool(s) dump completed']

- id: mysql-crash
  software: mysql
  role: lifecycle
  event: crash
  decisive: true
  patterns:
  - (?:mysqld|mariadbd) got signal (?P<signal>\w+)
  - 'InnoDB: Assertion failure'
  - \[ERROR\] (?:\[MY-\d+\] \[Server\] )?Aborting$
  explanation: Crashed[ with signal {signal}]
  check: *see-journal
  mitigation: *fix-crash
  source: *mysql
  examples:
  - '[ERROR] mysqld got signal 11 ;'
  - 'InnoDB: Assertion failure in file btr0cur.cc'
  - '[ERROR] Aborting'
  counterexamples: ['[Warning] Aborted connection 9']

- id: mysql-crash-recovery
  software: mysql
  role: lifecycle
  event: restart
  patterns:
  - 'InnoDB: Starting crash recovery'
  - Database was not shutdown normally
  explanation: Started again after an unclean stop
  source: *mysql
  examples:
  - 'InnoDB: Starting crash recovery from checkpoint LSN=4'
  - 'InnoDB: Database was not shutdown normally!'
  counterexamples: ['InnoDB: Starting shutdown...']

- id: mysql-ddl
  software: mysql
  role: logged_change
  patterns: [' Query\t(?P<action>(?:ALTER|DROP|RENAME|TRUNCATE|REVOKE|LOCK TABLES?|FLUSH TABLES|SET GLOBAL)(?: (?!IDENTIFIED)[\w.`=]+){1,8})']
  explanation: Somebody ran {action}
  source: *mysql
  examples: [9 Query	SET GLOBAL read_only=1]
  counterexamples: [9 Query	select 1]

- id: mysql-noise
  software: mysql
  role: routine
  patterns:
  - Duplicate entry '.{0,80}' for key
  - a foreign key constraint fails
  - Data too long for column
  - 'Aborted connection \d+ to db: '
  - 'could not be resolved: '
  - Could not increase number of max_open_files
  - 'Changed limits: '
  - failed to retrieve the MAC address
  - CA certificate .{0,80} is self signed
  - io_uring_queue_init\(\) failed
  - 'InnoDB: (?:liburing disabled|Linux Native AIO disabled)'
  - You need to use --log-bin to make
  source: *mysql
  examples:
  - Duplicate entry 'a' for key 'PRIMARY'
  - 'Cannot add or update a child row: a foreign key constraint fails'
  - Data too long for column 'note' at row 1
  - 'Aborted connection 9 to db: ''shop'' user: ''app'' (Got an error reading communication packets)'
  - 'IP address ''10.0.0.5'' could not be resolved: Name or service not known'
  - '[Warning] Could not increase number of max_open_files to more than 1024'
  - '[Warning] Changed limits: max_open_files: 1024'
  - '[Warning] failed to retrieve the MAC address'
  - '[Warning] CA certificate ca.pem is self signed.'
  - '[Warning] mariadbd: io_uring_queue_init() failed with errno 1'
  - '[Warning] InnoDB: liburing disabled: falling back'
  - '[Warning] You need to use --log-bin to make --expire-logs-days work.'
  counterexamples: ['[ERROR] InnoDB: Unable to lock ./ibdata1']

- id: proxysql-no-backend
  software: proxysql
  role: dependency_fault
  failure: unavailable
  server: mysql
  patterns:
  - Max connect timeout reached while reaching hostgroup
  - \bShunning server (?P<host>\[[\da-f:]*\]|[\w.*-]{1,80}):(?P<port>\d+)
  - Server (?P<host>\[[\da-f:]*\]|[\w.*-]{1,80}):(?P<port>\d+) missed \d+ heartbeats
  explanation: It is out of the proxy's host group, because connections to it fail
  check: *see-my-ping
  mitigation: *fix-start
  source: ProxySQL, lib/MySQL_Session.cpp and MySQL_HostGroups_Manager.cpp
  examples:
  - Max connect timeout reached while reaching hostgroup 10 after 10000ms
  - Shunning server db:3306 with 5 errors/sec
  - Server db:3306 missed 3 heartbeats, shunning it
  counterexamples: ['Unshunning server db:3306.']

- id: mysql-slow-queries
  software: mysql
  role: server_fault
  patterns: ['# Query_time: (?!0\.[01])[\d.]+ +Lock_time: 0\.0\d* +Rows_sent: \d{1,4} +Rows_examined: (?P<rows>\d{5,})']
  explanation: Queries are slow, and scan[ {rows}] rows to return a few, as they do when an index is missing
  check: *see-my-list
  mitigation:
    text: Restore the index that they lost, or roll back the query
    risk: building an index adds load
  source: *mysql
  examples: ['# Query_time: 0.765897  Lock_time: 0.000083  Rows_sent: 5  Rows_examined: 2800005']
  counterexamples: ['# Query_time: 0.765897  Lock_time: 0.000083  Rows_sent: 5  Rows_examined: 5']
