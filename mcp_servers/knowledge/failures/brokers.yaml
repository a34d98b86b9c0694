# Message brokers and queues, in their own logs and as clients quote them.

- id: kafka-unreachable
  software: kafka
  role: dependency_fault
  failure: unavailable
  server: kafka
  patterns:
  - (?:Broker|Node) may not be available
  - NoBrokersAvailable
  - run out of available brokers
  - brokers are down
  - KafkaJSConnectionError
  explanation: Its clients cannot reach a broker
  check: &see-listen
    text: See whether anything listens there
    command: ss -ltnp sport = :{port}
  mitigation: &fix-start
    text: Start it, once you know why it stopped
    command: systemctl start {unit}
    risk: whoever stopped it may be in the middle of maintenance
  source: &kafka Apache Kafka, common/errors and the broker's log lines; librdkafka, kafka-python and Sarama
  examples:
  - Connection to node 1 (mq/10.0.0.5:9092) could not be established. Broker may not be available.
  - kafka.errors.NoBrokersAvailable
  - 'kafka: client has run out of available brokers to talk to'
  - 1/1 brokers are down
  - 'KafkaJSConnectionError: Connection error'
  counterexamples: ['Discovered group coordinator mq:9092']

- id: kafka-send-timeout
  software: kafka
  role: dependency_fault
  failure: timeout
  server: kafka
  patterns:
  - Expiring \d+ record\(s\) for
  - not present in metadata after
  - 'Local: Message timed out'
  - KafkaTimeoutError
  explanation: It does not acknowledge messages in time
  check: &see-topics
    text: List the partitions that lack replicas
    command: kafka-topics.sh --bootstrap-server {host}:{port} --describe --under-replicated-partitions
  mitigation:
    text: Fix what its own log names, or send traffic to a healthy instance
    risk: the other instances take its load
  source: *kafka
  examples:
  - Expiring 4 record(s) for orders-0:120000 ms has passed
  - Topic orders not present in metadata after 60000 ms.
  - 'Local: Message timed out'
  - 'KafkaTimeoutError: Failed to update metadata after 60.0 secs.'
  counterexamples: [Sent 4 record(s)]

- id: kafka-replicas
  software: kafka
  role: server_fault
  decisive: true
  patterns:
  - \bNotEnoughReplicas
  - NOT_ENOUGH_REPLICAS
  explanation: Fewer replicas than min.insync.replicas are in sync, so it rejects writes
  check: *see-topics
  mitigation: &fix-quorum
    text: Bring back the members that are down, or repair the network between them
    risk: forcing a new cluster instead can lose writes
  source: *kafka
  examples:
  - 'NotEnoughReplicasException: Messages are rejected'
  - 'error: NOT_ENOUGH_REPLICAS'
  counterexamples: ['Expanding ISR from 1 to 1,2']

- id: kafka-no-leader
  software: kafka
  role: server_fault
  patterns:
  - LEADER_NOT_AVAILABLE
  - NOT_LEADER_(?:OR_FOLLOWER|FOR_PARTITION)
  - NotLeader(?:OrFollower|ForPartition)(?:Exception|Error)
  explanation: Some of its partitions have no leader
  check: *see-topics
  mitigation: *fix-quorum
  source: *kafka
  examples:
  - '{orders=LEADER_NOT_AVAILABLE}'
  - NOT_LEADER_OR_FOLLOWER
  - NotLeaderOrFollowerException
  counterexamples: [Leader for partition orders-0 is 1]

- id: kafka-log-directory
  software: kafka
  role: server_fault
  decisive: true
  patterns:
  - Shutdown broker because all log dirs
  - KafkaStorageException
  explanation: Its log directory has failed
  check: &see-disk
    text: See which file system has no blocks or inodes left
    command: df -h; df -i
  mitigation:
    text: Copy its files aside, then fail over or restore from a backup
    risk: writes since the backup are lost
  source: *kafka
  examples:
  - Shutdown broker because all log dirs in /data have failed
  - 'KafkaStorageException: Error while writing to checkpoint file'
  counterexamples: [Loading logs from log dirs /data]

- id: kafka-cluster-id
  software: kafka
  role: own_fault
  decisive: true
  patterns:
  - InconsistentClusterIdException
  - Invalid cluster\.id in
  explanation: It cannot start, because the cluster ID stored in its data directory (meta.properties) is not the cluster's
  check:
    text: Read the stored ID
    command: find / -xdev -name meta.properties -exec grep -H cluster.id {} +
  mitigation:
    text: Point it at its original cluster, or restore ZooKeeper's data; failing that, remove meta.properties
    risk: joining another cluster can discard its partitions
  source: *kafka
  examples:
  - 'InconsistentClusterIdException: The Cluster ID a doesn''t match stored clusterId'
  - 'Invalid cluster.id in: /data/meta.properties'
  counterexamples: [Cluster ID = a]

- id: kafka-rejected
  software: kafka
  role: server_fault
  caller_may_be_wrong: true
  patterns: ['common\.errors\.(?P<kind>RecordTooLarge|TopicAuthorization|GroupAuthorization|SaslAuthentication|UnknownTopicOrPartition)Exception']
  explanation: 'It rejects the client''s records, topic or credentials: {kind}'
  check:
    text: List the topics and their settings
    command: kafka-topics.sh --bootstrap-server {host}:{port} --describe
  mitigation:
    text: Restore the topic, its size limit or the client's ACL
    risk: a recreated topic starts empty
  source: *kafka
  examples: [common.errors.RecordTooLargeException]
  counterexamples: [common.errors.WakeupException]

- id: kafka-slow-consumer
  software: kafka
  role: own_fault
  often_a_victim: true
  patterns:
  - consumer poll timeout has expired
  - CommitFailedException
  - Application maximum poll interval
  explanation: It takes too long between polls, so its consumer group keeps rebalancing
  check:
    text: See each group's lag
    command: kafka-consumer-groups.sh --bootstrap-server {host}:{port} --describe --all-groups
  mitigation:
    text: Lower max.poll.records, or raise max.poll.interval.ms
    risk: a dead consumer is noticed later
  source: *kafka
  examples:
  - consumer poll timeout has expired.
  - 'CommitFailedException: Commit cannot be completed since the group has already rebalanced'
  - Application maximum poll interval (300000ms) exceeded
  counterexamples: [max.poll.interval.ms = 300000]

- id: kafka-bad-record
  software: kafka
  role: own_fault
  patterns: ['Error deserializing (?:key/value|VALUE|KEY) for partition']
  explanation: It cannot deserialize a record, and is stuck on it
  check:
    text: See each group's offsets
    command: kafka-consumer-groups.sh --bootstrap-server {host}:{port} --describe --all-groups
  mitigation:
    text: Move the group's offset past the record, or fix its producer
    risk: the skipped record is never processed
  source: *kafka
  examples: [Error deserializing key/value for partition orders-0 at offset 4]
  counterexamples: [value.deserializer = StringDeserializer]

- id: kafka-ready
  software: kafka
  role: lifecycle
  event: ready
  patterns:
  - Awaiting socket connections on (?P<host>\[[\da-f:]*\]|[\w.*-]{1,80}):(?P<port>\d+)
  - Kafka Server started
  explanation: Ready for connections
  source: *kafka
  examples:
  - Awaiting socket connections on 0.0.0.0:9092.
  - Kafka Server started
  counterexamples: ['Kafka version: 3.6.1']

- id: kafka-shutdown
  software: kafka
  role: lifecycle
  event: stop
  patterns: ['shutting down \(kafka\.server\.(?:Kafka|Broker)Server\)']
  explanation: Shut down
  check: &see-status
    text: See its state and last lines
    command: systemctl status {unit} --no-pager -n 40
  mitigation: *fix-start
  source: *kafka
  examples: ['INFO [KafkaServer id=1] shutting down (kafka.server.KafkaServer)']
  counterexamples: ['[ReplicaFetcherManager] shutting down (kafka.server.ReplicaFetcherManager)']

- id: kafka-exited
  software: kafka
  role: lifecycle
  event: crash
  decisive: true
  patterns:
  - Exiting Kafka
  - Fatal error during (?:Kafka|Broker)Server startup
  explanation: Exited on a fatal error
  check:
    text: Read what it wrote last
    command: journalctl -u {unit} -n 80 --no-pager
  mitigation:
    text: Fix what its last lines name, or roll back its last change, then start it
    command: systemctl restart {unit}
    risk: it fails again while the cause remains
  source: *kafka
  examples:
  - ERROR Exiting Kafka. (kafka.Kafka$)
  - Fatal error during KafkaServer startup.
  counterexamples: [Registered signal handlers]

- id: kafka-noise
  software: kafka
  role: routine
  patterns:
  - supplied but (?:isn't a known config|are not used yet)
  - 'InvalidReceiveException: Invalid receive'
  source: *kafka
  examples:
  - supplied but isn't a known config.
  - 'InvalidReceiveException: Invalid receive (size = 1195725856 larger than 104857600)'
  counterexamples: [Invalid value for configuration]

- id: rabbitmq-memory-alarm
  software: rabbitmq
  role: server_fault
  decisive: true
  patterns:
  - memory resource limit alarm set
  - vm_memory_high_watermark set\. Memory used
  - blocked.{0,80}low on memory
  explanation: Its memory alarm is set, so it blocks publishers
  check: &see-alarms
    text: See its alarms and limits
    command: rabbitmq-diagnostics status
  mitigation:
    text: Drain or purge the longest queues, or raise vm_memory_high_watermark
    risk: purged messages are lost
  source: &rabbitmq RabbitMQ, rabbit_alarm.erl, rabbit_reader.erl and the AMQP 0-9-1 reply codes
  examples:
  - memory resource limit alarm set on node rabbit@mq.
  - vm_memory_high_watermark set. Memory used:912 allowed:800
  - 'connection blocked: low on memory'
  counterexamples: [Memory high watermark set to 800 MiB]

- id: rabbitmq-disk-alarm
  software: rabbitmq
  role: server_fault
  decisive: true
  patterns:
  - disk resource limit alarm set
  - Free disk space is insufficient
  - blocked.{0,80}low on disk
  explanation: Its free disk space alarm is set, so it blocks publishers
  check: *see-alarms
  mitigation:
    text: Free space (old logs, dumps, temporary files) or grow the volume
    risk: deleted files are gone; never delete a database's own files
  source: *rabbitmq
  examples:
  - disk resource limit alarm set on node rabbit@mq.
  - 'Free disk space is insufficient. Free bytes: 4. Limit: 50000000'
  - 'connection blocked: low on disk'
  counterexamples: [Disk free limit set to 50MB]

- id: rabbitmq-blocked
  software: rabbitmq
  role: server_fault
  patterns:
  - ConnectionBlockedTimeout
  - Received <.{0,80}Connection\.Blocked
  explanation: It blocks publishers, because a memory or disk alarm is set
  check: *see-alarms
  mitigation:
    text: Free the memory or disk space that the alarm names
    risk: purged messages are lost
  source: *rabbitmq
  examples:
  - 'pika.exceptions.ConnectionBlockedTimeout: Blocked connection timeout expired.'
  - Received <METHOD(['method=<Connection.Blocked
  counterexamples: [Connection.Unblocked]

- id: rabbitmq-alarm-cleared
  software: rabbitmq
  role: lifecycle
  event: recover
  patterns: [resource limit alarm cleared]
  explanation: Its resource alarm cleared
  source: *rabbitmq
  examples: [memory resource limit alarm cleared on node rabbit@mq]
  counterexamples: [memory resource limit alarm set on node rabbit@mq]

- id: rabbitmq-login
  software: rabbitmq
  role: server_fault
  caller_may_be_wrong: true
  patterns:
  - 'ACCESS_REFUSED - '
  - PLAIN login refused
  - NOT_ALLOWED - (?:access to |)vhost
  - access to (?:vhost|queue|exchange) '.{0,80}' refused for user
  - Bunny::AuthenticationFailureError
  - username or password not allowed
  explanation: It refuses the client's login or permissions with ACCESS_REFUSED
  check:
    text: List the permissions
    command: rabbitmqctl list_permissions
  mitigation: &fix-password
    text: Give the client the current password, or restore the old one on the server
    risk: restoring a password undoes its rotation
  source: *rabbitmq
  examples:
  - (403) 'ACCESS_REFUSED - Login was refused using authentication mechanism PLAIN
  - 'PLAIN login refused: user ''app'' - invalid credentials'
  - NOT_ALLOWED - access to vhost '/' refused for user 'app'
  - access to vhost '/' refused for user 'app'
  - Bunny::AuthenticationFailureError
  - 'Exception (403) Reason: "username or password not allowed"'
  counterexamples: [user 'app' authenticated and granted access to vhost '/']

- id: rabbitmq-topology
  software: rabbitmq
  role: server_fault
  caller_may_be_wrong: true
  patterns:
  - NOT_FOUND - no (?:queue|exchange)
  - PRECONDITION_FAILED - inequivalent arg
  - 'not_found: no (?:queue|exchange)'
  explanation: A queue or exchange is missing, or is declared differently from what the client expects
  check: &see-queues
    text: See the queues and their consumers
    command: rabbitmqctl list_queues name messages consumers
  mitigation:
    text: Declare it again as the clients expect
    risk: deleting a queue to redeclare it loses its messages
  source: *rabbitmq
  examples:
  - NOT_FOUND - no queue 'jobs' in vhost '/'
  - PRECONDITION_FAILED - inequivalent arg 'durable'
  - 'not_found: no queue ''jobs'''
  counterexamples: [404 NOT_FOUND]

- id: rabbitmq-connection-limit
  software: rabbitmq
  role: server_fault
  decisive: true
  patterns:
  - file descriptor limit alarm set
  - connection limit \(\d+\) is reached
  explanation: It has reached its connection or file descriptor limit
  check: *see-alarms
  mitigation: &fix-limit
    text: Restart the client that holds the most connections, or raise the limit
    risk: a leak reaches the higher limit too
  source: *rabbitmq
  examples:
  - file descriptor limit alarm set.
  - connection limit (10) is reached
  counterexamples: [file descriptor limit alarm cleared]

- id: rabbitmq-ack-timeout
  software: rabbitmq
  role: server_fault
  caller_may_be_wrong: true
  patterns: [delivery acknowledgement on channel \d+ timed out]
  explanation: A consumer did not acknowledge its message in time, so its channel was closed
  check: *see-queues
  mitigation:
    text: Clear what the consumer waits on, or raise consumer_timeout
    risk: its messages are delivered again
  source: *rabbitmq
  examples: [delivery acknowledgement on channel 1 timed out.]
  counterexamples: [consumer_timeout = 1800000]

- id: rabbitmq-partition
  software: rabbitmq
  role: server_fault
  decisive: true
  patterns:
  - running_partitioned_network
  - Cluster minority/secondary status detected
  explanation: Its cluster is partitioned or has lost its majority
  check:
    text: See the cluster
    command: rabbitmqctl cluster_status
  mitigation: *fix-quorum
  source: *rabbitmq
  examples:
  - '{inconsistent_database, running_partitioned_network, rabbit@mq2}'
  - Cluster minority/secondary status detected
  counterexamples: [node rabbit@mq2 up]

- id: rabbitmq-rejects-messages
  software: rabbitmq
  role: server_fault
  often_a_victim: true
  patterns:
  - NackError
  - message nacked
  - nacked the message
  explanation: It rejects published messages, most often because a queue is full and nothing consumes it
  check: *see-queues
  mitigation: &fix-consumers
    text: Restore or add consumers, so that the backlog drains
    risk: the backlog reaches their dependencies at once
  source: *rabbitmq
  examples:
  - 'pika.exceptions.NackError: 1 message(s) NACKed'
  - 'Error: message nacked'
  - broker nacked the message
  counterexamples: [consumer sent basic.nack]

- id: rabbitmq-connection-lost
  software: rabbitmq
  role: dependency_fault
  failure: reset
  server: rabbitmq
  patterns:
  - 'CONNECTION_FORCED - '
  - pika\.exceptions\.(?:StreamLostError|AMQPConnectionError|AMQPHeartbeatTimeout|IncompatibleProtocolError)
  - Bunny::(?:TCPConnectionFailed|NetworkFailure)
  - Bunny::Session.{0,200}(?:TCP connection failed|Will recover from a network failure)
  - BrokerUnreachableException
  - Heartbeat timeout\s+at .{0,120}amqplib
  - Socket closed abruptly during opening handshake
  - 'Exception \((?:501|504)\) Reason: '
  - AMQP(?:IO|ConnectionClosed|HeartbeatMissed|Connect)Exception
  - com\.rabbitmq\.client\.(?:AlreadyClosed|MissedHeartbeat)Exception
  explanation: It has closed or refuses its clients' connections
  check: *see-status
  mitigation: *fix-start
  source: *rabbitmq
  examples:
  - CONNECTION_FORCED - broker forced connection closure with reason 'shutdown'
  - pika.exceptions.StreamLostError
  - Bunny::TCPConnectionFailed
  - 'Bunny::Session:0x488 guest@127.0.0.1:5672, vhost=/, addresses=[127.0.0.1:5672]>: TCP connection failed'
  - 'BrokerUnreachableException: None of the specified endpoints were reachable'
  - "Error: Heartbeat timeout\n    at Heart.emit (/app/node_modules/amqplib/lib/connection.js:427:19)"
  - 'Error: Socket closed abruptly during opening handshake'
  - 'Exception (501) Reason: "channel/connection is not open"'
  - 'AMQPIOException: Broken pipe or closed connection'
  - com.rabbitmq.client.AlreadyClosedException
  counterexamples: [pika.exceptions.UnroutableError]

- id: rabbitmq-ready
  software: rabbitmq
  role: lifecycle
  event: ready
  patterns:
  - started (?:TCP|TLS \(SSL\)) listener on (?P<host>\[[\da-f:]*\]|[\w.*-]{1,80}):(?P<port>\d+)
  - Server startup complete
  explanation: Ready for connections
  source: *rabbitmq
  examples:
  - started TCP listener on [::]:5672
  - Server startup complete; 3 plugins started.
  counterexamples: ['stopped TCP listener on [::]:5672']

- id: rabbitmq-shutdown
  software: rabbitmq
  role: lifecycle
  event: stop
  patterns:
  - RabbitMQ is asked to stop
  - '> SIGTERM received - shutting down'
  - stopped TCP listener on
  explanation: Shut down on request
  check: *see-status
  mitigation: *fix-start
  source: *rabbitmq
  examples:
  - RabbitMQ is asked to stop...
  - '[notice] <0.61.0> SIGTERM received - shutting down'
  - stopped TCP listener on [::]:5672
  counterexamples: ['started TCP listener on [::]:5672']

- id: rabbitmq-noise
  software: rabbitmq
  role: routine
  patterns:
  - client unexpectedly closed TCP connection
  - 'Application (?:mnesia|syslog) exited with reason: stopped'
  - rebuilding indices from scratch
  - (?:accepting|closing) AMQP connection <
  source: *rabbitmq
  examples:
  - client unexpectedly closed TCP connection
  - 'Application mnesia exited with reason: stopped'
  - 'Message store "a": rebuilding indices from scratch'
  - accepting AMQP connection <0.9.0> (10.0.0.5:4 -> 10.0.0.6:5672)
  counterexamples: [Error on AMQP connection <0.9.0>]

- id: nats-connection-limit
  software: nats
  role: server_fault
  decisive: true
  patterns: [maximum connections exceeded]
  explanation: It has run out of connections at its max_connections limit
  check: &see-conns
    text: See who holds the connections
    command: ss -tnp dport = :{port}
  mitigation: *fix-limit
  source: &nats NATS, server/errors.go and server.go, and its clients
  examples: ['nats: maximum connections exceeded']
  counterexamples: ['max_connections: 100']

- id: nats-slow-consumer
  software: nats
  role: server_fault
  caller_may_be_wrong: true
  patterns:
  - Slow Consumer Detected
  - 'nats: slow consumer'
  explanation: It drops a slow consumer that does not keep up
  check:
    text: See what is pending for each client
    command: curl -s {host}:8222/connz
  mitigation: *fix-consumers
  source: *nats
  examples:
  - 'cid:4 - Slow Consumer Detected: MaxPending of 67108864 Exceeded'
  - 'nats: slow consumer, messages dropped'
  counterexamples: [Slow Consumer Recovered]

- id: nats-login
  software: nats
  role: server_fault
  caller_may_be_wrong: true
  patterns:
  - (?:Authorization|Permissions) Violation
  - cid:\d+ - .{0,80}authentication error
  explanation: It rejects the client's credentials or permissions
  check: &see-changed
    text: See which files changed in the last two hours
    command: find /etc /opt /srv /var/www -type f -mmin -120 -ls
  mitigation: *fix-password
  source: *nats
  examples:
  - 'nats: Authorization Violation'
  - 10.0.0.5:4 - cid:4 - "v1.22.1:go" - authentication error
  counterexamples: ['cid:4 - Client connection created']

- id: nats-limits
  software: nats
  role: server_fault
  patterns:
  - maximum payload (?:exceeded|violation)
  - JetStream out of .{0,80}resources
  - 'nats: .{0,80}(?:maximum bytes exceeded|maximum messages exceeded|insufficient resources)'
  explanation: It rejects messages at a payload or JetStream storage limit
  check:
    text: See JetStream's use
    command: curl -s {host}:8222/jsz
  mitigation:
    text: Raise max_payload or the storage limit, or purge the stream
    risk: purged messages are lost
  source: *nats
  examples:
  - 'nats: maximum payload exceeded'
  - JetStream out of File resources, will be DISABLED
  - 'nats: maximum bytes exceeded'
  counterexamples: ['Max Storage: 10 GB']

- id: nats-unreachable
  software: nats
  role: dependency_fault
  failure: unavailable
  server: nats
  patterns:
  - 'nats: (?:no servers available|connection closed|stale connection|outbound buffer limit|unexpected EOF)'
  - 'NatsError: (?:CONNECTION_REFUSED|CONNECTION_CLOSED|DISCONNECT)'
  explanation: Its clients cannot reach it
  check: *see-listen
  mitigation: *fix-start
  source: *nats
  examples:
  - 'nats: no servers available for connection'
  - 'NatsError: CONNECTION_REFUSED'
  counterexamples: ['nats: invalid subject']

- id: nats-no-answer
  software: nats
  role: dependency_fault
  failure: timeout
  server: nats
  patterns:
  - 'nats: timeout\b'
  - 'NatsError: TIMEOUT'
  explanation: Requests through it get no answer in time
  check: *see-listen
  mitigation: *fix-start
  source: *nats
  examples:
  - 'nats: timeout'
  - 'NatsError: TIMEOUT'
  counterexamples: ['nats: invalid subject']

- id: nats-no-responders
  software: nats
  role: dependency_fault
  failure: unavailable
  patterns: [no responders available]
  explanation: Nothing is subscribed to answer the caller's requests
  check:
    text: See the subscriptions
    command: curl -s 'localhost:8222/subsz?subs=1'
  mitigation:
    text: Start the service that answers this subject
    risk: it takes the full load at once
  source: *nats
  examples: ['nats: no responders available for request']
  counterexamples: [2 responders available]

- id: nats-ready
  software: nats
  role: lifecycle
  event: ready
  patterns:
  - Listening for client connections on (?P<host>\[[\da-f:]*\]|[\w.*-]{1,80}):(?P<port>\d+)
  - \[INF\] Server is ready
  explanation: Ready for connections
  source: *nats
  examples:
  - '[INF] Listening for client connections on 0.0.0.0:4222'
  - '[INF] Server is ready'
  counterexamples: ['[INF] Starting http monitor on 0.0.0.0:8222']

- id: nats-shutdown
  software: nats
  role: lifecycle
  event: stop
  patterns:
  - \[INF\] Initiating Shutdown
  - \[INF\] Server Exiting
  explanation: Shut down on request
  check: *see-status
  mitigation: *fix-start
  source: *nats
  examples:
  - '[INF] Initiating Shutdown...'
  - '[INF] Server Exiting..'
  counterexamples: ['[INF] Reloaded server configuration']

- id: nats-reload
  software: nats
  role: lifecycle
  event: reload
  patterns: ['\[INF\] Reloaded server configuration']
  explanation: Reloaded its configuration
  source: *nats
  examples: ['[INF] Reloaded server configuration']
  counterexamples: ['[INF] Using configuration file: a.conf']

- id: mosquitto-login
  software: mosquitto
  role: server_fault
  caller_may_be_wrong: true
  patterns:
  - disconnected, not authorised
  - 'Connection Refused: (?:not authori|bad user)'
  explanation: It refuses the client's login as not authorised
  check: *see-changed
  mitigation: *fix-password
  source: &mosquitto Mosquitto, src/ and lib/strings_mosq.c
  examples:
  - Client app disconnected, not authorised.
  - 'Connection Refused: not authorised.'
  counterexamples: [Client app disconnected.]

- id: mosquitto-connection-limit
  software: mosquitto
  role: server_fault
  decisive: true
  patterns: ['denied: max_connections exceeded']
  explanation: It has run out of connections at its max_connections limit
  check: *see-conns
  mitigation: *fix-limit
  source: *mosquitto
  examples: ['Client connection from 10.0.0.5 denied: max_connections exceeded.']
  counterexamples: [max_connections -1]

- id: mosquitto-unreachable
  software: mosquitto
  role: dependency_fault
  failure: unavailable
  server: mosquitto
  patterns:
  - \(3210[349]\)
  - MQTT::(?:NotConnected|Protocol)Exception
  explanation: Its clients cannot reach it
  check: *see-listen
  mitigation: *fix-start
  source: *mosquitto
  examples:
  - Unable to connect to server (32103)
  - MQTT::NotConnectedException
  counterexamples: [MqttException (0)]

- id: mosquitto-queue-full
  software: mosquitto
  role: server_fault
  caller_may_be_wrong: true
  patterns: ['Outgoing messages are being dropped for client (?P<name>[\w.-]*\w)']
  explanation: It drops messages for {name}, whose queue is full
  check: *see-conns
  mitigation: *fix-consumers
  source: *mosquitto
  examples: [Outgoing messages are being dropped for client app.]
  counterexamples: [Sending PUBLISH to app]

- id: mosquitto-ready
  software: mosquitto
  role: lifecycle
  event: ready
  patterns:
  - Opening ipv\d+ listen socket on port (?P<port>\d+)
  - mosquitto version (?P<version>\d[\w.]*) running
  explanation: Ready for connections
  source: *mosquitto
  examples:
  - Opening ipv4 listen socket on port 1883.
  - mosquitto version 2.0.11 running
  counterexamples: [mosquitto version 2.0.11 terminating]

- id: mosquitto-shutdown
  software: mosquitto
  role: lifecycle
  event: stop
  patterns: ['mosquitto version .{0,80} terminating']
  explanation: Shut down on request
  check: *see-status
  mitigation: *fix-start
  source: *mosquitto
  examples: [mosquitto version 2.0.11 terminating]
  counterexamples: [mosquitto version 2.0.11 starting]

- id: mosquitto-noise
  software: mosquitto
  role: routine
  patterns:
  - Socket error on client
  - disconnected due to protocol error
  - has exceeded timeout, disconnecting
  source: *mosquitto
  examples:
  - Socket error on client <unknown>, disconnecting.
  - Client <unknown> disconnected due to protocol error.
  - Client app has exceeded timeout, disconnecting.
  counterexamples: ['Error: Address already in use']

- id: beanstalkd-refuses-jobs
  software: beanstalkd
  role: server_fault
  decisive: true
  patterns:
  - greenstalk\.(?:Draining|OutOfMemory)Error
  - Pheanstalk.{0,80}Server(?:Draining|OutOfMemory)Exception
  explanation: 'It refuses new jobs: it is draining or out of memory'
  check:
    text: Read its state
    command: printf 'stats\r\n' | nc -w 3 {host} {port}
  mitigation:
    text: Drain its tubes, then restart it
    risk: without a binlog a restart loses every job
  source: &beanstalkd beanstalkd, doc/protocol.txt; greenstalk and Pheanstalk
  examples:
  - greenstalk.DrainingError
  - Pheanstalk\Exception\ServerDrainingException
  counterexamples: [greenstalk.TimedOutError]

- id: beanstalkd-unreachable
  software: beanstalkd
  role: dependency_fault
  failure: unavailable
  server: beanstalkd
  patterns:
  - Pheanstalk\\Exception\\(?:Connection|Socket)Exception
  - Beaneater::NotConnected
  explanation: Its clients cannot reach it
  check: *see-listen
  mitigation: *fix-start
  source: *beanstalkd
  examples:
  - 'Pheanstalk\Exception\ConnectionException: Socket error 111'
  - Beaneater::NotConnected
  counterexamples: ['Beaneater::TimedOutError']

- id: beanstalkd-job-size
  software: beanstalkd
  role: server_fault
  caller_may_be_wrong: true
  patterns:
  - JOB_TOO_BIG
  - JobTooBig
  explanation: Jobs are larger than its max-job-size
  check:
    text: Read the limit
    command: printf 'stats\r\n' | nc -w 3 {host} {port}
  mitigation:
    text: Send smaller jobs, or restart it with a larger -z
    risk: without a binlog a restart loses every job
  source: *beanstalkd
  examples:
  - JOB_TOO_BIG
  - greenstalk.JobTooBigError
  counterexamples: ['max-job-size: 65535']

- id: activemq-full
  software: activemq
  role: server_fault
  decisive: true
  patterns:
  - Usage Manager Memory Limit .{0,80}reached
  - (?:Persistent|Temp) store is Full
  - 'AMQ222(?:183|210|212): '
  explanation: Its memory or store is full, so it blocks producers
  check: *see-disk
  mitigation: *fix-consumers
  source: &activemq ActiveMQ Classic and Artemis, the broker's usage limits and transports
  examples:
  - Usage Manager Memory Limit (1048576) reached
  - Persistent store is Full, 100% of 1048576.
  - 'AMQ222183: Blocking message production on address ''jobs'''
  counterexamples: [Store limit is 102400 mb]

- id: activemq-unreachable
  software: activemq
  role: dependency_fault
  failure: unavailable
  server: activemq
  patterns:
  - Could not connect to broker URL
  - AMQ219007
  explanation: Its clients cannot reach it
  check: *see-listen
  mitigation: *fix-start
  source: *activemq
  examples:
  - 'Could not connect to broker URL: tcp://mq:61616.'
  - 'AMQ219007: Cannot connect to server(s).'
  counterexamples: ['Successfully connected to tcp://mq:61616']

- id: activemq-shutdown
  software: activemq
  role: lifecycle
  event: stop
  patterns: ['Apache ActiveMQ .{0,80} is shutting down']
  explanation: Shut down on request
  check: *see-status
  mitigation: *fix-start
  source: *activemq
  examples: ['Apache ActiveMQ 5.17.2 (localhost, ID:mq-1) is shutting down']
  counterexamples: ['Apache ActiveMQ 5.17.2 (localhost, ID:mq-1) started']
