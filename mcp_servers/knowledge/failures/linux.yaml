# The kernel, the C library's error texts as every runtime quotes them, and a host's usual daemons.

- id: linux-disk-full
  software: linux
  role: own_fault
  decisive: true
  patterns:
  - No space left on device
  - Disk quota exceeded
  - '\bENOSPC\b(?!: System limit)'
  - There is not enough space on the disk
  explanation: Its disk is full (no space left on device), so it cannot write
  check:
    text: See which file system has no blocks or inodes left
    command: df -h; df -i
  mitigation:
    text: Free space (old logs, dumps, temporary files) or grow the volume
    risk: deleted files are gone; never delete a database's own files
  source: &linux errno(3), and the kernel's messages in mm/, fs/ and net/
  examples:
  - 'OSError: [Errno 28] No space left on device'
  - 'write failed: Disk quota exceeded'
  - 'Error: ENOSPC, write'
  - 'IOException: There is not enough space on the disk'
  counterexamples: ['Error: ENOSPC: System limit for number of file watchers reached']

- id: linux-file-too-large
  software: linux
  role: own_fault
  patterns:
  - (?:Errno 27\]|27:|EFBIG:|errno 27:) File too large
  - File size limit exceeded
  explanation: A file has reached the size limit, so it cannot write
  check:
    text: See its file size limit
    command: systemctl show {unit} -p LimitFSIZE
  mitigation:
    text: Rotate the file or raise the limit
    risk: the file can then fill the disk
  source: *linux
  examples:
  - 'OSError: Errno 27] File too large'
  - 'app: File size limit exceeded'
  counterexamples: ['upload rejected: file too large']

- id: linux-read-only
  software: linux
  role: own_fault
  decisive: true
  patterns:
  - Read-only file system
  - Remounting filesystem read-only
  explanation: Its file system is read-only, so it cannot write
  check:
    text: See which mounts are read-only
    command: findmnt -O ro
  mitigation:
    text: Check the device for errors, then remount it read-write
    risk: writing to a damaged file system loses more data
  source: *linux
  examples:
  - 'OSError: [Errno 30] Read-only file system'
  - 'EXT4-fs (sda1): Remounting filesystem read-only'
  counterexamples: ['VFS: Mounted root (ext4 filesystem) readonly']

- id: linux-disk-errors
  software: linux
  role: own_fault
  decisive: true
  patterns:
  - I/O error, dev (?!fd0|sr0)
  - Buffer I/O error on dev(?:ice)? (?!fd0|sr0)
  - EXT4-fs error \(device
  - 'XFS \(.{0,80}\): (?:Corruption|metadata I/O error|Log I/O Error)'
  - \[Errno 5\] Input/output error
  explanation: Its disk gives I/O errors
  check:
    text: Read the kernel's warnings
    command: journalctl -k -p warning -n 50 --no-pager
  mitigation:
    text: Copy its files aside, then fail over or restore from a backup
    risk: writes since the backup are lost
  source: *linux
  examples:
  - 'blk_update_request: I/O error, dev sda, sector 2048'
  - Buffer I/O error on dev sda1, logical block 0
  - 'EXT4-fs error (device sda1): ext4_lookup:1785'
  - 'XFS (dm-0): Corruption detected'
  - 'OSError: [Errno 5] Input/output error'
  counterexamples: ['I/O error, dev fd0, sector 0']

- id: linux-open-files
  software: linux
  role: own_fault
  decisive: true
  patterns:
  - Too many open files
  - \bEMFILE\b
  - file-max limit \d+ reached
  explanation: 'It has run out of file descriptors: too many open files'
  check:
    text: Count each process's open files
    command: lsof -nP | cut -c1-20 | sort | uniq -c | sort -rn | head
  mitigation:
    text: Restart it to release the descriptors, then fix the leak or raise LimitNOFILE
    command: systemctl restart {unit}
    risk: open connections drop, and a leak comes back
  source: *linux
  examples:
  - 'accept4() failed (24: Too many open files)'
  - 'Error: accept EMFILE'
  - 'VFS: file-max limit 65536 reached'
  counterexamples: [Increased maximum number of open files to 10032]

- id: linux-no-memory
  software: linux
  role: own_fault
  decisive: true
  patterns:
  - Cannot allocate memory
  - \bENOMEM\b
  - std::bad_alloc
  - memory allocation of \d+ bytes failed
  explanation: 'It is out of memory: an allocation failed'
  check:
    text: See what holds the memory
    command: free -m; ps -eo pid,rss,args --sort=-rss | head
  mitigation: &fix-memory
    text: Restart it, then raise its memory limit or roll back what made it grow
    risk: a leak fills the larger limit too
  source: *linux
  examples:
  - 'OSError: [Errno 12] Cannot allocate memory'
  - 'Error: spawn ENOMEM'
  - terminate called after throwing an instance of 'std::bad_alloc'
  - memory allocation of 1024 bytes failed
  counterexamples: ['allocated memory: 12 MB']

- id: linux-oom-kill
  software: linux
  role: lifecycle
  event: kill
  decisive: true
  patterns: ['out of memory: Kill(?:ed|) process (?P<pid>\d+) \((?P<unit>[^)]{1,40})\)']
  explanation: Ran out of memory, and the kernel's OOM killer killed it
  check: &see-oom
    text: See whether the kernel killed it for memory
    command: journalctl -k -g 'oom|killed process' -n 20 --no-pager
  mitigation: *fix-memory
  source: *linux
  examples: ['Memory cgroup out of memory: Killed process 812 (java) total-vm:912kB']
  counterexamples: ['oom_reaper: reaped process 812 (java)']

- id: linux-killed
  software: linux
  role: lifecycle
  event: kill
  patterns: [': line \d+:  *\d+ Killed']
  explanation: Killed by SIGKILL
  check: *see-oom
  mitigation:
    text: Restart it
    command: systemctl restart {unit}
    risk: work in flight is lost, and so is the state that shows why
  source: *linux
  examples: ['run.sh: line 4: 812 Killed app']
  counterexamples: ['run.sh: line 4: 812 Terminated app']

- id: linux-segfault
  software: linux
  role: lifecycle
  event: crash
  decisive: true
  patterns:
  - '(?P<unit>[\w@.:-]{1,80})\[\d+\]: segfault at'
  - (?P<unit>[\w@.:-]{1,80})\[\d+\] general protection
  - Process \d+ \((?P<unit>[^)]{1,40})\) of user \d+ dumped core
  explanation: Crashed with a segmentation fault
  check:
    text: List the core dumps
    command: coredumpctl list --no-pager
  mitigation: &fix-crash
    text: Fix what its last lines name, or roll back its last change, then start it
    command: systemctl restart {unit}
    risk: it fails again while the cause remains
  source: *linux
  examples:
  - 'kernel: app[812]: segfault at 0 ip 00007f'
  - 'traps: app[812] general protection fault ip:7f'
  - Process 812 (app) of user 33 dumped core.
  counterexamples: ['app[812]: installed segfault handler']

- id: linux-no-processes
  software: linux
  role: own_fault
  decisive: true
  patterns:
  - fork.{0,80} temporarily unavailable
  - pthread_create.{0,80}Resource temporarily unavailable
  - fork rejected by pids controller
  - can't start new thread
  - unable to create (?:new |)native thread
  - failed to create new OS thread
  explanation: It cannot start more processes or threads
  check:
    text: Compare its tasks with the limit
    command: systemctl show {unit} -p TasksCurrent -p TasksMax -p LimitNPROC
  mitigation:
    text: Restart what leaks threads or processes, or raise TasksMax
    risk: a leak reaches the higher limit too
  source: *linux
  examples:
  - 'bash: fork: retry: Resource temporarily unavailable'
  - 'pthread_create failed: Resource temporarily unavailable'
  - 'cgroup: fork rejected by pids controller in /system.slice/app.service'
  - 'RuntimeError: can''t start new thread'
  - 'OutOfMemoryError: unable to create new native thread'
  - 'runtime: failed to create new OS thread'
  counterexamples: ['recv() failed (11: Resource temporarily unavailable)']

- id: linux-port-taken
  software: linux
  role: own_fault
  decisive: true
  patterns:
  - '(?<!port 22 on 0\.0\.0\.0 failed: )Address already in use'
  - EADDRINUSE
  - Port \d+ (?:was|is) already in use
  - port is already allocated
  - 'Connection in use: \('
  explanation: It cannot listen, because its port is already in use
  check:
    text: See what holds the port
    command: ss -ltnp
  mitigation:
    text: Stop the process that holds the port, then start it again
    risk: that process may be serving traffic
  source: *linux
  examples:
  - 'bind() to 0.0.0.0:80 failed (98: Address already in use)'
  - 'Error: listen EADDRINUSE :::3000'
  - Web server failed to start. Port 8080 was already in use.
  - 'Bind for 0.0.0.0:80 failed: port is already allocated'
  - '[ERROR] Connection in use: (''127.0.0.1'', 8000)'
  counterexamples: ['sshd[9]: error: Bind to port 22 on 0.0.0.0 failed: Address already in use.']

- id: linux-no-ports
  software: linux
  role: own_fault
  patterns:
  - connect.{0,80}cannot assign requested address
  - connect EADDRNOTAVAIL
  explanation: It has run out of local ports for outgoing connections
  check:
    text: Count sockets by state
    command: ss -s
  mitigation:
    text: Reuse connections, or widen net.ipv4.ip_local_port_range
    risk: the range may then overlap ports that servers need
  source: *linux
  examples:
  - 'dial tcp 10.0.0.5:80: connect: cannot assign requested address'
  - 'Error: connect EADDRNOTAVAIL 10.0.0.5:80'
  counterexamples: ['bind: cannot assign requested address']

- id: linux-file-permission
  software: linux
  role: own_fault
  patterns:
  - '\[Errno 13\] Permission denied: ''(?P<path>[^\s"'':]{1,200})'
  - 'EACCES: permission denied, \w+ ''(?P<path>[^\s"'':]{1,200})'
  - '(?:open|mkdir) (?P<path>/[^\s:]{1,200}): permission denied'
  - 'FileNotFoundException: (?P<path>[^\s"'':]{1,200}) \(Permission denied\)'
  - 'java\.nio\.file\.AccessDeniedException: (?P<path>[^\s"'':]{1,200})'
  - Permission denied @ \w+ - (?P<path>[^\s"':]{1,200})
  - '\((?P<path>[^\s()]{1,200})\): Failed to open stream: Permission denied'
  explanation: 'It is denied permission to a file that it needs[: {path}]'
  check:
    text: See the owner and permissions of each folder on the path
    command: namei -l {path}
  mitigation:
    text: Restore the owner and permissions with chown and chmod
    risk: access that is too wide exposes its data
  source: *linux
  examples:
  - 'PermissionError: [Errno 13] Permission denied: ''/srv/a.db'''
  - 'Error: EACCES: permission denied, open ''/srv/a'''
  - 'open /srv/a: permission denied'
  - 'FileNotFoundException: /srv/a (Permission denied)'
  - 'java.nio.file.AccessDeniedException: /srv/a'
  - Permission denied @ rb_sysopen - /srv/a
  - 'fopen(/srv/a): Failed to open stream: Permission denied'
  counterexamples: [Permission denied (publickey).]

- id: linux-cannot-execute
  software: linux
  role: own_fault
  decisive: true
  patterns:
  - error while loading shared libraries
  - exec format error
  - version `GLIBC_.{0,80}' not found
  - 'symbol lookup error: '
  explanation: 'Its program cannot be run: the file or a library is missing, or built for another platform'
  check: &see-changed
    text: See which files changed in the last two hours
    command: find /etc /opt /srv /var/www -type f -mmin -120 -ls
  mitigation:
    text: Roll back its last deploy
    risk: the old code must still fit the current schema and data
  source: *linux
  examples:
  - 'app: error while loading shared libraries: libssl.so.1.1'
  - 'exec /app: exec format error'
  - version `GLIBC_2.34' not found
  - 'app: symbol lookup error: /lib/a.so'
  counterexamples: [loading shared libraries]

- id: linux-conntrack-full
  software: linux
  role: own_fault
  decisive: true
  patterns: ['conntrack: table full, dropping packet']
  explanation: The kernel's connection tracking table (nf_conntrack) is full, so it drops packets
  check:
    text: Compare the table with its limit
    command: sysctl net.netfilter.nf_conntrack_count net.netfilter.nf_conntrack_max
  mitigation:
    text: Raise net.netfilter.nf_conntrack_max
    risk: each entry takes about 300 bytes of kernel memory
  source: *linux
  examples: ['nf_conntrack: table full, dropping packet']
  counterexamples: ['nf_conntrack version 0.5.0 (16384 buckets, 65536 max)']

- id: linux-network-tables
  software: linux
  role: own_fault
  patterns:
  - Possible SYN flooding on port
  - neighbor table overflow
  - 'TCP: (?:out of memory -- consider|too many orphaned sockets)'
  explanation: The kernel drops connections, because a network queue or table is full
  check:
    text: See the drop counters
    command: nstat -az TcpExtListenOverflows TcpExtTCPAbortOnMemory
  mitigation:
    text: Raise the sysctl that the line names, and find what fills it
    risk: longer queues add latency and use memory
  source: *linux
  examples:
  - 'TCP: Possible SYN flooding on port 80. Sending cookies.'
  - 'arp_cache: neighbor table overflow!'
  - 'TCP: out of memory -- consider tuning tcp_mem'
  counterexamples: ['TCP: Hash tables configured']

- id: linux-stalled
  software: linux
  role: own_fault
  patterns:
  - blocked for more than \d+ seconds
  - 'BUG: soft lockup'
  - 'nfs: server .{0,80} not responding'
  explanation: Its tasks are stuck in the kernel, on storage or a CPU
  check: &see-frozen
    text: Look for a stopped (T) or blocked (D) process
    command: ps -eo stat,pid,wchan:20,args | grep '^[TD]'
  mitigation:
    text: Move its work to another host, and check the storage
    risk: the other hosts take its load
  source: *linux
  examples:
  - 'INFO: task jbd2:312 blocked for more than 120 seconds'
  - 'watchdog: BUG: soft lockup - CPU#1 stuck for 22s!'
  - 'nfs: server files not responding, still trying'
  counterexamples: ['nfs: server files OK']

- id: linux-refused
  software: linux
  role: dependency_fault
  failure: refused
  patterns:
  - Connection refused
  - ECONNREFUSED
  - actively refused it
  - Couldn't connect to server
  - Connect call failed \(
  - java\.net\.ConnectException$
  explanation: It refuses connections
  check:
    text: See whether anything listens there
    command: ss -ltnp sport = :{port}
  mitigation: &fix-start
    text: Start it, once you know why it stopped
    command: systemctl start {unit}
    risk: whoever stopped it may be in the middle of maintenance
  source: *linux
  examples:
  - '[Errno 111] Connection refused'
  - 'Error: connect ECONNREFUSED 127.0.0.1:8000'
  - the target machine actively refused it
  - 'cURL error 7: Failed to connect to api port 80: Couldn''t connect to server'
  - '[Errno 111] Connect call failed (''127.0.0.1'', 8000)'
  - 'Caused by: java.net.ConnectException'
  counterexamples: [the request was refused by policy]

- id: linux-socket-missing
  software: linux
  role: dependency_fault
  failure: refused
  patterns:
  - 'connect\(\) to unix:(?P<socket>/[\w./@-]+) failed \(2: '
  - 'dial unix (?P<socket>/[\w./@-]+): connect: no such file'
  - connect ENOENT (?P<socket>/[\w./@-]+)
  explanation: Its socket is gone, so it is not running
  check:
    text: See which sockets are open
    command: ss -lxp
  mitigation: *fix-start
  source: *linux
  examples:
  - 'connect() to unix:/run/app.sock failed (2: No such file or directory)'
  - 'dial unix /run/app.sock: connect: no such file or directory'
  - 'Error: connect ENOENT /run/app.sock'
  counterexamples: ['open /run/app.pid: no such file or directory']

- id: linux-timeout
  software: linux
  role: dependency_fault
  failure: timeout
  patterns:
  - Connection timed out
  - ETIMEDOUT
  - i/o timeout
  - (?:Read|Connect) timed out
  - Operation timed out
  - context deadline exceeded
  - Client\.Timeout exceeded while
  - code = DeadlineExceeded
  - 'DEADLINE_EXCEEDED: '
  - (?:Net::|httpx\.|httpcore\.|exceptions\.)(?:Read|Open|Connect)Timeout(?:Error)?\b
  - '(?:socket\.timeout|TimeoutError): timed out'
  - HttpTimeoutException
  - timeout of \d+ms exceeded
  - UND_ERR_(?:HEADERS|CONNECT|BODY)_TIMEOUT
  - aborted due to timeout
  - HttpClient\.Timeout of
  - Timeout::Error.{0,80}execution expired
  - 'read timeout at '
  - timeout awaiting response headers
  explanation: It does not answer in time
  check: *see-frozen
  mitigation:
    text: Resume it if it is stopped (kill -CONT), end what blocks it, or else restart it
    risk: a restart drops work in flight
  source: *linux
  examples:
  - '[Errno 110] Connection timed out'
  - 'Error: connect ETIMEDOUT 10.0.0.5:80'
  - 'read tcp 10.0.0.2:4->10.0.0.5:80: i/o timeout'
  - 'SocketTimeoutException: Read timed out'
  - 'cURL error 28: Operation timed out after 5001 milliseconds'
  - 'Get "http://api": context deadline exceeded'
  - Client.Timeout exceeded while awaiting headers
  - 'rpc error: code = DeadlineExceeded'
  - 'Error: 4 DEADLINE_EXCEEDED: Deadline exceeded'
  - Net::ReadTimeout
  - 'socket.timeout: timed out'
  - 'HttpTimeoutException: request timed out'
  - 'AxiosError: timeout of 5000ms exceeded'
  - 'code: ''UND_ERR_HEADERS_TIMEOUT'''
  - The operation was aborted due to timeout
  - canceled due to the configured HttpClient.Timeout of 100 seconds elapsing
  - 'Timeout::Error: execution expired'
  - 500 read timeout at /usr/share/perl5/Net/HTTP/Methods.pm line 274.
  - 'net/http: timeout awaiting response headers'
  counterexamples: [connection timeout set to 30s]

- id: linux-reset
  software: linux
  role: dependency_fault
  failure: reset
  patterns:
  - 'ConnectionResetError: '
  - 'read: connection reset by peer'
  - read ECONNRESET
  - Errno::ECONNRESET
  - 'SocketException: Connection reset'
  - socket hang up
  - Remote end closed connection without response
  - Empty reply from server
  - NoHttpResponseException
  - other side closed
  - Server disconnected without sending a response
  - EOFError.{0,80}end of file reached
  - HTTP/1\.1 header parser received no bytes
  - ServerDisconnectedError
  - '(?:Get|Post|Put) \\?"http\S{1,200}: EOF'
  - The response ended prematurely
  explanation: It drops connections before it answers
  check: &see-status
    text: See its state and last lines
    command: systemctl status {unit} --no-pager -n 40
  mitigation: *fix-crash
  source: *linux
  examples:
  - 'ConnectionResetError: [Errno 104] Connection reset by peer'
  - 'read tcp 10.0.0.2:4->10.0.0.5:80: read: connection reset by peer'
  - 'Error: read ECONNRESET'
  - 'Errno::ECONNRESET: Connection reset by peer'
  - 'SocketException: Connection reset'
  - 'Error: socket hang up'
  - Remote end closed connection without response
  - 'cURL error 52: Empty reply from server'
  - 'NoHttpResponseException: api:80 failed to respond'
  - 'SocketError: other side closed'
  - Server disconnected without sending a response
  - 'EOFError: end of file reached'
  - HTTP/1.1 header parser received no bytes
  - 'ServerDisconnectedError: Server disconnected'
  - 'Get "http://api/": EOF'
  - The response ended prematurely.
  counterexamples: [password reset by user]

- id: linux-unreachable
  software: linux
  role: dependency_fault
  failure: unreachable
  patterns:
  - No route to host
  - Network is unreachable
  - (?:EHOST|ENET)UNREACH\b
  explanation: The network has no route to it
  check:
    text: See the route to it
    command: ip route get {host}
  mitigation:
    text: Bring its host back, or undo the last route or firewall change
    risk: a wrong rule can lock you out
  source: *linux
  examples:
  - 'connect: No route to host'
  - 'connect: Network is unreachable'
  - connect EHOSTUNREACH 10.0.0.5:80
  counterexamples: [no route matches /admin]

- id: http-unavailable
  software: http
  role: dependency_fault
  failure: unavailable
  patterns:
  - '(?:502|503|504) Server Error: '
  - 'HTTP Error 50[234]: '
  - Request failed with status code 50[234]
  - 'The requested URL returned error: 50[234]'
  - HttpServerErrorException\$(?:ServiceUnavailable|BadGateway|GatewayTimeout)
  - code = Unavailable desc
  - 'StatusRuntimeException: UNAVAILABLE'
  explanation: It answers that it is unavailable
  check: &see-curl
    text: Call it directly
    command: curl -sS -m 5 -o /dev/null -D - http://{host}:{port}/
  mitigation: &fix-callee
    text: Fix what its own log names, or send traffic to a healthy instance
    risk: the other instances take its load
  source: &http RFC 9110, and the status errors of common HTTP and gRPC clients
  examples:
  - 'HTTPError: 502 Server Error: Bad Gateway for url'
  - 'urllib.error.HTTP Error 503: Service Unavailable'
  - Request failed with status code 503
  - 'cURL error 22: The requested URL returned error: 503'
  - 'HttpServerErrorException$ServiceUnavailable: 503'
  - 'rpc error: code = Unavailable desc = connection error'
  - 'StatusRuntimeException: UNAVAILABLE: io exception'
  counterexamples: ['404 Client Error: Not Found for url']

- id: http-server-error
  software: http
  role: dependency_fault
  failure: error
  patterns:
  - '500 Server Error: '
  - 'HTTP Error 500: '
  - Request failed with status code 500
  - 'The requested URL returned error: 500'
  - HttpServerErrorException\$InternalServerError
  explanation: It answers with HTTP 500 errors
  check: *see-curl
  mitigation: *fix-callee
  source: *http
  examples:
  - 'HTTPError: 500 Server Error: Internal Server Error for url'
  - 'urllib.error.HTTP Error 500: Internal Server Error'
  - Request failed with status code 500
  - 'cURL error 22: The requested URL returned error: 500'
  - 'HttpServerErrorException$InternalServerError: 500'
  counterexamples: [Request failed with status code 404]

- id: http-listening
  software: http
  role: lifecycle
  event: ready
  patterns:
  - Server (?:listening|running|started) (?:at|on) (?:https?://)?(?P<host>\[[\da-f:]*\]|[\w.*-]{1,80}):(?P<port>\d+)
  - listening on port (?P<port>\d+)
  - Binding to TCP port (?P<port>\d+) on host
  - starting! pid\(
  explanation: Ready for connections
  source: *http
  examples:
  - Server listening at http://127.0.0.1:3000
  - App listening on port 3000
  - Binding to TCP port 5000 on host 127.0.0.1 with IPv4
  - (type Net::Server::PreFork) starting! pid(345)
  counterexamples: [Server stopped listening]

- id: http-user-logins
  software: http
  role: routine
  patterns:
  - 'login (?:rejected|failed|denied).{0,80}: (?:invalid|bad|wrong|incorrect) (?:credentials|password|username)'
  - sign[ -]?in failed for
  - failed (?:login|sign-in) attempt
  - Invalid (?:email|username) or password
  source: *http
  examples:
  - 'login rejected for ann: invalid credentials'
  - sign-in failed for ann
  - failed login attempt for ann
  - Invalid email or password
  counterexamples: ['FATAL:  password authentication failed for user "app"']

- id: http-rate-limited
  software: http
  role: dependency_fault
  decisive: true
  failure: unavailable
  patterns:
  - '429 Client Error: '
  - 'HTTP Error 429: '
  - Request failed with status code 429
  explanation: It limits the caller's rate with HTTP 429
  check: *see-curl
  mitigation:
    text: Slow the caller's requests and retries, or raise its quota
    risk: delayed work queues up
  source: *http
  examples:
  - 'HTTPError: 429 Client Error: Too Many Requests'
  - 'urllib.error.HTTP Error 429: Too Many Requests'
  - Request failed with status code 429
  counterexamples: [fetched 429 rows]

- id: dns-no-such-name
  software: dns
  role: dependency_fault
  failure: unresolved
  patterns:
  - Name or service not known
  - 'lookup (?P<host>\[[\da-f:]*\]|[\w.*-]{1,80}).{0,80}: no such host'
  - getaddrinfo ENOTFOUND (?P<host>\[[\da-f:]*\]|[\w.*-]{1,80})
  - 'UnknownHostException: (?P<host>\[[\da-f:]*\]|[\w.*-]{1,80})'
  - 'Could not resolve host: (?P<host>\[[\da-f:]*\]|[\w.*-]{1,80})'
  - could not translate host name "(?P<host>\[[\da-f:]*\]|[\w.*-]{1,80})
  - No address associated with hostname
  - Unknown (?:MySQL |)server host '(?P<host>\[[\da-f:]*\]|[\w.*-]{1,80})
  - (?P<host>\[[\da-f:]*\]|[\w.*-]{1,80}) could not be resolved \(3
  explanation: Its name does not resolve in DNS
  check:
    text: Look the name up
    command: getent hosts {host}
  mitigation:
    text: Restore the DNS record, or correct the name in the caller's settings
    risk: cached answers last until their TTL ends
  source: &dns getaddrinfo(3), and the resolvers of Go, Java and Node.js
  examples:
  - '[Errno -2] Name or service not known'
  - 'dial tcp: lookup api on 10.0.0.2:53: no such host'
  - getaddrinfo ENOTFOUND api
  - 'UnknownHostException: api'
  - 'curl: (6) Could not resolve host: api'
  - could not translate host name "db" to address
  - '[Errno -5] No address associated with hostname'
  - Unknown MySQL server host 'db'
  - 'api could not be resolved (3: Host not found)'
  counterexamples: [resolved api to 10.0.0.5]

- id: dns-resolver-down
  software: dns
  role: dependency_fault
  failure: unresolved
  server: dns
  patterns:
  - Temporary failure in name resolution
  - EAI_AGAIN
  - 'lookup .{0,80} on .{0,80}:53: .{0,80}(?:i/o timeout|server misbehaving|connection refused)'
  - 'could not be resolved \((?:110|2): '
  - Resolving timed out after
  explanation: It does not answer DNS lookups
  check:
    text: Query the resolver
    command: cat /etc/resolv.conf; dig +time=2 +tries=1 . NS
  mitigation:
    text: Restart the resolver, or point clients at another
    risk: another resolver may not know internal names
  source: *dns
  examples:
  - '[Errno -3] Temporary failure in name resolution'
  - getaddrinfo EAI_AGAIN api
  - 'lookup api on 10.0.0.2:53: read udp 10.0.0.9:4->10.0.0.2:53: i/o timeout'
  - 'api could not be resolved (110: Operation timed out)'
  - 'cURL error 28: Resolving timed out after 5000 milliseconds'
  counterexamples: ['lookup api on 10.0.0.2:53: no such host']

- id: tls-expired
  software: tls
  role: dependency_fault
  failure: tls
  decisive: true
  patterns:
  - certificate has expired
  - CERT_HAS_EXPIRED
  - CertificateExpiredException
  - 'CertPathValidatorException: validity check failed'
  - 'certificate chain: NotTimeValid'
  explanation: Its TLS certificate has expired
  check: &see-cert
    text: Read the certificate that it serves
    command: openssl s_client -connect {host}:{port} </dev/null | openssl x509 -noout -dates -issuer -ext subjectAltName
  mitigation:
    text: Renew the certificate and reload whatever serves it
    risk: a wrong key or chain fails every client
  source: &tls OpenSSL's verification errors, and those of Go, Java and Node.js
  examples:
  - 'certificate verify failed: certificate has expired'
  - 'code: ''CERT_HAS_EXPIRED'''
  - 'CertificateExpiredException: NotAfter: Fri Jan 01'
  - 'PKIX path validation failed: CertPathValidatorException: validity check failed'
  - 'invalid because of errors in the certificate chain: NotTimeValid'
  counterexamples: [certificate will expire in 20 days]

- id: tls-wrong-name
  software: tls
  role: dependency_fault
  failure: tls
  decisive: true
  patterns:
  - certificate is not valid for
  - 'x509: certificate is valid for'
  - ERR_TLS_CERT_ALTNAME_INVALID
  - does not match certificate's altnames
  - No subject alternative (?:DNS name matching|names)
  - no alternative certificate subject name matches
  - upstream SSL certificate does not match
  - \(hostname mismatch\)
  explanation: Its TLS certificate is for another host name
  check: *see-cert
  mitigation:
    text: Serve a certificate that has this name, or call it by a name that it has
    risk: other clients may rely on the present names
  source: *tls
  examples:
  - Hostname mismatch, certificate is not valid for 'api'
  - 'x509: certificate is valid for web, not api'
  - 'code: ''ERR_TLS_CERT_ALTNAME_INVALID'''
  - Hostname/IP does not match certificate's altnames
  - No subject alternative DNS name matching api found
  - 'SSL: no alternative certificate subject name matches target host name'
  - upstream SSL certificate does not match "api"
  - certificate verify failed (hostname mismatch)
  counterexamples: [certificate is valid for 90 days]

- id: tls-untrusted
  software: tls
  role: dependency_fault
  failure: tls
  decisive: true
  patterns:
  - certificate signed by unknown authority
  - unable to get local issuer certificate
  - (?:verify failed|verify error|certificate problem|Error).{0,80}self[ -]signed certificate
  - unable to verify the first certificate
  - PKIX path building failed
  explanation: Its TLS certificate is signed by an authority that the caller does not trust
  check: *see-cert
  mitigation:
    text: Serve the full chain, or add its authority to the caller's trust store
    risk: the caller then trusts all that this authority signs
  source: *tls
  examples:
  - 'x509: certificate signed by unknown authority'
  - 'verify failed: unable to get local issuer certificate'
  - 'verify failed: self-signed certificate'
  - unable to verify the first certificate
  - PKIX path building failed
  counterexamples: [Generating a self-signed certificate]

- id: tls-handshake
  software: tls
  role: dependency_fault
  failure: tls
  patterns:
  - '\[SSL: (?:WRONG_VERSION_NUMBER|CERTIFICATE_VERIFY_FAILED|SSLV3_ALERT_HANDSHAKE_FAILURE)'
  - server gave HTTP response to HTTPS client
  - 'Received fatal alert: '
  - while SSL handshaking to upstream
  explanation: The TLS handshake with it fails
  check: *see-cert
  mitigation:
    text: Make both sides agree on TLS, its version and the client certificate
    risk: older protocol versions are weaker
  source: *tls
  examples:
  - '[SSL: WRONG_VERSION_NUMBER]'
  - 'http: server gave HTTP response to HTTPS client'
  - 'SSLHandshakeException: Received fatal alert: handshake_failure'
  - while SSL handshaking to upstream
  counterexamples: ['while SSL handshaking, client: 203.0.113.9']

- id: tls-bad-key
  software: tls
  role: own_fault
  decisive: true
  patterns:
  - cannot load certificate
  - key values mismatch
  - private key does not match public key
  - unable to load (?:SSL |)(?:certificate|private key) from
  - could not load (?:server certificate|private key) file
  explanation: It cannot load its TLS certificate or key
  check: *see-changed
  mitigation:
    text: Restore a matching certificate and key that it can read
    risk: the old certificate may be near its end
  source: *tls
  examples:
  - '[emerg] cannot load certificate "/etc/ssl/a.pem"'
  - x509 certificate routines::key values mismatch
  - 'tls: private key does not match public key'
  - unable to load SSL certificate from file '/etc/a.pem'
  - 'FATAL:  could not load server certificate file "a.crt"'
  counterexamples: [loaded certificate /etc/ssl/a.pem]

- id: tls-client-noise
  software: tls
  role: routine
  patterns:
  - TLS handshake error from
  - 'while SSL handshaking, client: '
  - '/1: SSL handshake failure'
  source: *tls
  examples:
  - 'http: TLS handshake error from 203.0.113.9:4: EOF'
  - 'while SSL handshaking, client: 203.0.113.9'
  - '203.0.113.9:4 [02/Jan/2027:08:00:00.000] web/1: SSL handshake failure'
  counterexamples: ['while SSL handshaking to upstream, client: 203.0.113.9']

- id: systemd-started
  software: systemd
  role: lifecycle
  event: start
  patterns: ['systemd\[1\]: Started (?P<unit>[\w@.:-]{1,80})\.service']
  explanation: Started
  source: &systemd systemd, src/core/unit.c, service.c and job.c
  examples: ['systemd[1]: Started app.service - App.']
  counterexamples: ['systemd[1]: Started session-4.scope - Session 4 of User root.']

- id: systemd-stopped
  software: systemd
  role: lifecycle
  event: stop
  patterns: ['systemd\[1\]: Stopp(?:ing|ed) (?P<unit>[\w@.:-]{1,80})\.service']
  explanation: Stopped on request
  check: *see-status
  mitigation: *fix-start
  source: *systemd
  examples: ['systemd[1]: Stopping app.service - App...']
  counterexamples: ['systemd[1]: Stopping session-4.scope']

- id: systemd-killed
  software: systemd
  role: lifecycle
  event: kill
  decisive: true
  patterns: ['(?P<unit>[\w@.:-]{1,80})\.service: Main process exited, code=killed, status=\d+/(?P<signal>KILL)']
  explanation: Killed[ by signal {signal}]
  check: *see-oom
  mitigation: *fix-crash
  source: *systemd
  examples: ['systemd[1]: app.service: Main process exited, code=killed, status=9/KILL']
  counterexamples: ['app.service: Main process exited, code=killed, status=15/TERM']

- id: systemd-out-of-memory
  software: systemd
  role: lifecycle
  event: kill
  decisive: true
  patterns:
  - '(?P<unit>[\w@.:-]{1,80})\.service: A process of this unit has been killed by the OOM killer'
  - '(?P<unit>[\w@.:-]{1,80})\.service: Failed with result ''oom-kill'''
  explanation: Ran out of memory, and the OOM killer killed it
  check: *see-oom
  mitigation: *fix-memory
  source: *systemd
  examples:
  - 'app.service: A process of this unit has been killed by the OOM killer.'
  - 'app.service: Failed with result ''oom-kill''.'
  counterexamples: [Started systemd-oomd.service]

- id: systemd-exited
  software: systemd
  role: lifecycle
  event: crash
  patterns:
  - '(?P<unit>[\w@.:-]{1,80})\.service: (?:Main|Control) process exited, code=exited, status=(?P<status>(?!0|143)\d+)/'
  - '(?P<unit>[\w@.:-]{1,80})\.service: Main process exited, code=(?:dumped|killed), status=\d+/(?P<signal>SEGV|ABRT|BUS|ILL|FPE)'
  - '(?P<unit>[\w@.:-]{1,80})\.service: Failed with result ''(?:exit-code|signal|core-dump|timeout|watchdog|resources|protocol)'
  explanation: Exited with a failure[, status {status}][, signal {signal}]
  check: &see-journal
    text: Read what it wrote last
    command: journalctl -u {unit} -n 80 --no-pager
  mitigation: *fix-crash
  source: *systemd
  examples:
  - 'app.service: Main process exited, code=exited, status=1/FAILURE'
  - 'app.service: Main process exited, code=dumped, status=11/SEGV'
  - 'app.service: Failed with result ''exit-code''.'
  counterexamples: ['app.service: Main process exited, code=exited, status=0/SUCCESS']

- id: systemd-start-limit
  software: systemd
  role: lifecycle
  event: crash
  decisive: true
  patterns: ['(?P<unit>[\w@.:-]{1,80})\.service: Start request repeated too quickly']
  explanation: It keeps failing at start (a crash loop), and systemd has given up on it
  check: *see-journal
  mitigation:
    text: Fix what its last lines name, then clear the failure and start it
    command: systemctl reset-failed {unit} && systemctl start {unit}
    risk: it fails again while the cause remains
  source: *systemd
  examples: ['app.service: Start request repeated too quickly.']
  counterexamples: ['app.service: Deactivated successfully.']

- id: systemd-cannot-spawn
  software: systemd
  role: lifecycle
  event: crash
  decisive: true
  patterns: ['(?P<unit>[\w@.:-]{1,80})\.service: (?P<reason>Failed (?:at step|to load environment files|to locate executable).{1,160})']
  explanation: 'It cannot be started: {reason}'
  check:
    text: Read its unit file
    command: systemctl cat {unit}
  mitigation:
    text: Correct or restore the configuration, then start or reload it
    risk: restoring undoes every other edit since
  source: *systemd
  examples: ['app.service: Failed at step EXEC spawning /opt/app: No such file or directory']
  counterexamples: ['app.service: Consumed 2s CPU time.']

- id: systemd-restarted
  software: systemd
  role: lifecycle
  event: restart
  patterns: ['(?P<unit>[\w@.:-]{1,80})\.service: Scheduled restart job']
  explanation: Restarted by systemd after it exited
  source: *systemd
  examples: ['app.service: Scheduled restart job, restart counter is at 3.']
  counterexamples: ['app.service: Succeeded.']

- id: systemd-reloaded
  software: systemd
  role: lifecycle
  event: reload
  patterns: ['systemd\[1\]: Reload(?:ing|ed) (?P<unit>[\w@.:-]{1,80})\.service']
  explanation: Reloaded
  source: *systemd
  examples: ['systemd[1]: Reloading app.service - App.']
  counterexamples: ['systemd[1]: Reloading.']

- id: mail-failed-logins
  software: linux
  role: routine
  patterns:
  - '\]: SASL \S+ authentication failed'
  - 'lost connection after (?:AUTH|CONNECT|EHLO|HELO|UNKNOWN) from '
  - '-login: .{0,80}\(auth failed, '
  source: Postfix, smtpd_sasl_glue.c and smtpd.c; Dovecot, client-common.c
  examples:
  - 'warning: unknown[203.0.113.9]: SASL PLAIN authentication failed: x'
  - lost connection after AUTH from unknown[203.0.113.9]
  - 'imap-login: Disconnected (auth failed, 1 attempts in 2 secs)'
  counterexamples: ['status=deferred (SASL authentication failed; server relay said: 535)']

- id: sshd-failed-logins
  software: sshd
  role: routine
  patterns:
  - 'Failed (?:password|publickey|none) for .{0,80} from '
  - 'Invalid user .{0,80} from '
  - \[preauth\]
  - 'kex_exchange_identification: '
  - 'pam_unix\((?:sshd|sudo|su):auth\): '
  - \(pam_unix\)\[
  - 'banner exchange: Connection from'
  source: OpenSSH, auth.c and packet.c; Linux-PAM
  examples:
  - 'sshd[9]: Failed password for root from 203.0.113.9 port 4 ssh2'
  - 'sshd[9]: Invalid user admin from 203.0.113.9'
  - Connection closed by 203.0.113.9 port 4 [preauth]
  - 'error: kex_exchange_identification: read: Connection reset by peer'
  - 'pam_unix(sshd:auth): authentication failure'
  - 'sshd(pam_unix)[9]: authentication failure'
  - 'banner exchange: Connection from 203.0.113.9 port 4: invalid format'
  counterexamples: ['sshd[9]: fatal: Cannot bind any address.']

- id: cron-jobs
  software: cron
  role: routine
  patterns: ['CRON\[\d+\]: \(.{0,80}\) (?:CMD|info) \(']
  source: cron, do_command.c
  examples: ['CRON[9]: (root) CMD (backup || echo failed)']
  counterexamples: ['CRON[9]: (CRON) error (can''t fork)']

- id: logrotate-skipped
  software: logrotate
  role: routine
  patterns:
  - because parent directory has insecure permissions
  - rsyslogd was HUPed
  source: logrotate.c
  examples:
  - 'error: skipping "/var/log/a.log" because parent directory has insecure permissions'
  - 'rsyslogd: [origin software="rsyslogd"] rsyslogd was HUPed'
  counterexamples: ['error: error writing to /var/log/a.log.1']

- id: dpkg-upgraded
  software: dpkg
  role: logged_change
  patterns:
  - ' upgrade (?P<name>[\w.$@/-]{1,80}):\w+ (?P<old>\d\S*) (?P<value>[^\s"'']{1,80})'
  - 'Upgrade: (?P<name>[\w.$@/-]{1,80}):\w+ \((?P<old>\S+), (?P<value>[^\s)]+)'
  - 'SUBDEBUG Upgraded: (?P<name>[\w.$@/-]{1,80})'
  explanation: The package {name} was upgraded[ from {old}][ to {value}]
  source: &dpkg dpkg(1) on its log, and the logs of apt and dnf
  examples:
  - 2027-01-02 08:00:00 upgrade nginx:amd64 1.22.1-8 1.22.1-9
  - 'Upgrade: nginx:amd64 (1.22.1-8, 1.22.1-9)'
  - 'SUBDEBUG Upgraded: nginx-1.20.1-14.el9.x86_64'
  counterexamples: ['2027-01-02 08:00:00 status installed nginx:amd64 1.22.1-9']

- id: dpkg-removed
  software: dpkg
  role: logged_change
  patterns: [' (?:remove|purge) (?P<name>[\w.$@/-]{1,80}):\w+ \d\S* <none>']
  explanation: The package {name} was removed
  source: *dpkg
  examples: ['2027-01-02 08:00:00 remove nginx:amd64 1.22.1-9 <none>']
  counterexamples: ['2027-01-02 08:00:00 startup packages remove']
