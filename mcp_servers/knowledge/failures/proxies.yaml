# Proxies, load balancers and web servers.

- id: nginx-upstream-refused
  software: nginx
  role: dependency_fault
  failure: refused
  patterns: ['connect\(\) .{0,80}failed \(111: .{0,80}\) while connecting to upstream']
  explanation: It refuses connections
  check: &see-listen
    text: See whether anything listens there
    command: ss -ltnp sport = :{port}
  mitigation: &fix-start
    text: Start it, once you know why it stopped
    command: systemctl start {unit}
    risk: whoever stopped it may be in the middle of maintenance
  source: &nginx nginx, src/http/ngx_http_upstream.c, src/event and src/os/unix
  examples: ['connect() to unix:/run/a.sock failed (111: Connection refused) while connecting to upstream']
  counterexamples: ['recv() failed (104: Connection reset by peer) while reading client request']

- id: nginx-upstream-timeout
  software: nginx
  role: dependency_fault
  failure: timeout
  patterns: [upstream timed out \(]
  explanation: It does not answer in time
  check: &see-frozen
    text: Look for a stopped (T) or blocked (D) process
    command: ps -eo stat,pid,wchan:20,args | grep '^[TD]'
  mitigation: &fix-thaw
    text: Resume it if it is stopped (kill -CONT), end what blocks it, or else restart it
    risk: a restart drops work in flight
  source: *nginx
  examples: ['upstream timed out (110: Connection timed out) while reading response header from upstream']
  counterexamples: ['client timed out (110: Connection timed out) while waiting for request']

- id: nginx-upstream-closed
  software: nginx
  role: dependency_fault
  failure: reset
  patterns:
  - 'upstream prematurely closed '
  - 'failed \((?:104|32): .{0,80}\) while (?:reading|sending) .{0,80}upstream'
  explanation: It drops connections before it answers
  check: &see-status
    text: See its state and last lines
    command: systemctl status {unit} --no-pager -n 40
  mitigation: &fix-crash
    text: Fix what its last lines name, or roll back its last change, then start it
    command: systemctl restart {unit}
    risk: it fails again while the cause remains
  source: *nginx
  examples:
  - upstream prematurely closed connection while reading response header from upstream
  - 'failed (104: Connection reset by peer) while reading response header from upstream'
  counterexamples: [client prematurely closed connection]

- id: nginx-upstream-backlog
  software: nginx
  role: dependency_fault
  failure: unavailable
  patterns: ['failed \(11: Resource temporarily unavailable\) while connecting to upstream']
  explanation: 'Its listen queue is full: every worker is busy or stuck'
  check: *see-frozen
  mitigation: &fix-workers
    text: Clear what the workers wait on, or allow more of them
    risk: more workers need more memory and connections
  source: *nginx
  examples: ['connect() to unix:/run/a.sock failed (11: Resource temporarily unavailable) while connecting to upstream']
  counterexamples: ['recv() failed (11: Resource temporarily unavailable)']

- id: nginx-upstream-socket-denied
  software: nginx
  role: dependency_fault
  failure: denied
  decisive: true
  patterns: ['connect\(\) to unix:(?P<socket>/[\w./@-]+) failed \(13: ']
  explanation: The proxy is denied permission to its socket
  check:
    text: See the socket's owner and mode
    command: namei -l {socket}
  mitigation: &fix-perms
    text: Restore the owner and permissions with chown and chmod
    risk: access that is too wide exposes its data
  source: *nginx
  examples: ['connect() to unix:/run/a.sock failed (13: Permission denied) while connecting to upstream']
  counterexamples: ['open() "/srv/a" failed (13: Permission denied)']

- id: nginx-no-upstreams
  software: nginx
  role: dependency_fault
  failure: unavailable
  patterns:
  - 'no live upstreams while connecting to upstream(?:.{0,600}upstream: "\w+://(?P<backend>[\w.-]+))?'
  - Service "[\w-]+/(?P<backend>[\w.:-]{1,80})" does not have any active Endpoint
  explanation: None of its servers is live, so the proxy has nowhere to send requests
  check: *see-status
  mitigation: *fix-start
  source: *nginx
  examples:
  - 'no live upstreams while connecting to upstream, upstream: "http://app/"'
  - Service "shop/cart" does not have any active Endpoint.
  counterexamples: [upstream server temporarily disabled]

- id: nginx-upstream-invalid
  software: nginx
  role: dependency_fault
  failure: error
  patterns: ['upstream sent (?:too big|invalid|no valid HTTP/1\.0) header']
  explanation: Its responses are invalid, or their headers too large for the proxy
  check: &see-curl
    text: Call it directly
    command: curl -sS -m 5 -o /dev/null -D - http://{host}:{port}/
  mitigation:
    text: Roll back its last deploy, or raise proxy_buffer_size
    risk: larger buffers use more memory
  source: *nginx
  examples: [upstream sent too big header while reading response header]
  counterexamples: [client sent invalid header line]

- id: nginx-worker-connections
  software: nginx
  role: own_fault
  decisive: true
  patterns: [worker_connections are not enough]
  explanation: 'It has run out of connections: worker_connections are not enough'
  check: &see-sockets
    text: See how many connections are open, and to what
    command: ss -tnp state established
  mitigation:
    text: Raise worker_connections and worker_rlimit_nofile, and reload
    risk: a slow upstream fills the higher limit too
  source: *nginx
  examples: ['[alert] 9#9: 768 worker_connections are not enough']
  counterexamples: [worker_connections 768;]

- id: nginx-bad-config
  software: nginx
  role: own_fault
  decisive: true
  patterns: ['\[emerg\] (?:\d+#\d+: )?(?P<reason>.{1,160}? in /\S+:\d+)']
  explanation: 'Its configuration is invalid: {reason}'
  check:
    text: Test the configuration
    command: nginx -t
  mitigation: &fix-config
    text: Correct or restore the configuration, then start or reload it
    risk: restoring undoes every other edit since
  source: *nginx
  examples: ['[emerg] 9#9: unknown directive "prox" in /etc/nginx/nginx.conf:9']
  counterexamples: ['[warn] 9#9: conflicting server name "a" on 0.0.0.0:80, ignored']

- id: nginx-redirect-loop
  software: nginx
  role: own_fault
  patterns: [rewrite or internal redirection cycle]
  explanation: Its rewrite rules loop
  check:
    text: Read the configuration
    command: nginx -T
  mitigation: *fix-config
  source: *nginx
  examples: [rewrite or internal redirection cycle while processing "/a"]
  counterexamples: ['"^/a" matches "/a"']

- id: nginx-file-permission
  software: nginx
  role: own_fault
  patterns: ['"(?P<path>[^\s"'':]{1,200})" failed \(13: Permission denied\)']
  explanation: It is denied permission to {path}
  check:
    text: See each folder's owner and mode
    command: namei -l {path}
  mitigation: *fix-perms
  source: *nginx
  examples: ['open() "/srv/a" failed (13: Permission denied), client: 10.0.0.5']
  counterexamples: ['open() "/srv/a" failed (2: No such file or directory)']

- id: nginx-rate-limit
  software: nginx
  role: own_fault
  patterns: ['limiting (?:requests|connections).{0,80} by zone "(?P<name>[\w.$@/-]{1,80})']
  explanation: It rejects requests under its rate limit for zone {name}
  check:
    text: Read the limits
    command: nginx -T | grep limit_
  mitigation:
    text: Block the client that floods it, or raise the limit
    risk: a higher limit passes the load on
  source: *nginx
  examples: ['limiting requests, excess: 5.1 by zone "api"']
  counterexamples: ['delaying request, excess: 0.4, by zone "api"']

- id: nginx-worker-killed
  software: nginx
  role: own_fault
  decisive: true
  patterns: ['worker process \d+ exited on signal (?P<signal>\w+)']
  explanation: A worker was killed by signal {signal}
  check: &see-oom
    text: See whether the kernel killed it for memory
    command: journalctl -k -g 'oom|killed process' -n 20 --no-pager
  mitigation: &fix-restart
    text: Restart it
    command: systemctl restart {unit}
    risk: work in flight is lost, and so is the state that shows why
  source: *nginx
  examples: ['[alert] 9#9: worker process 812 exited on signal 9']
  counterexamples: ['[notice] 9#9: worker process 812 exited with code 0']

- id: nginx-started
  software: nginx
  role: lifecycle
  event: start
  patterns: [': start worker processes']
  explanation: Started
  source: *nginx
  examples: ['[notice] 9#9: start worker processes']
  counterexamples: ['[notice] 9#9: start worker process 812']

- id: nginx-shutdown
  software: nginx
  role: lifecycle
  event: stop
  patterns: ['signal \d+ \((?P<signal>SIGTERM|SIGQUIT|SIGINT)\) received from \d+, (?:exiting|shutting down)']
  explanation: Shut down on request ({signal})
  check: *see-status
  mitigation: *fix-start
  source: *nginx
  examples: ['[notice] 9#9: signal 15 (SIGTERM) received from 1, exiting']
  counterexamples: ['[notice] 9#9: signal 17 (SIGCHLD) received from 812']

- id: nginx-reload
  software: nginx
  role: lifecycle
  event: reload
  patterns:
  - ': signal process started'
  - \(SIGHUP\) received.{0,80}, reconfiguring
  explanation: Signalled to reload its configuration or reopen its logs
  source: *nginx
  examples:
  - '[notice] 9#9: signal process started'
  - '[notice] 9#9: signal 1 (SIGHUP) received from 1, reconfiguring'
  counterexamples: ['[notice] 9#9: signal 17 (SIGCHLD) received from 812']

- id: nginx-client-noise
  software: nginx
  role: routine
  patterns:
  - '" (?:failed|is not found) \(20?: .{0,80}\), client: '
  - directory index of ".{0,80}" is forbidden
  - access forbidden by rule
  - client (?:intended to send too large|sent invalid|sent plain HTTP|prematurely closed|closed connection while|timed out \(110)
  - is buffered to a temporary file
  - conflicting server name
  - Primary script unknown
  - '\[notice\] \d+#\d+: (?:gracefully shutting down|exiting|exit|signal 17|signal 29|reopening logs)\b'
  - worker process \d+ exited with code 0
  source: *nginx
  examples:
  - 'open() "/srv/.env" failed (2: No such file or directory), client: 203.0.113.9'
  - directory index of "/srv/" is forbidden
  - access forbidden by rule
  - client intended to send too large body
  - a client request body is buffered to a temporary file
  - '[warn] conflicting server name "a" on 0.0.0.0:80, ignored'
  - 'FastCGI sent in stderr: "Primary script unknown"'
  - '[notice] 9#9: gracefully shutting down'
  - '[notice] 9#9: worker process 812 exited with code 0'
  counterexamples: ['connect() failed (111: Connection refused) while connecting to upstream']

- id: haproxy-server-refused
  software: haproxy
  role: dependency_fault
  failure: refused
  patterns: ['Server (?P<backend>[\w.:-]{1,80})/(?P<member>[\w.:-]{1,80}) is DOWN, reason: Layer4 connection problem']
  explanation: It refuses connections, and the load balancer has marked it down
  check: *see-listen
  mitigation: *fix-start
  source: &haproxy HAProxy, src/server.c, check.c and haproxy.c, and the manual on termination states
  examples: ['Server app/app1 is DOWN, reason: Layer4 connection problem, info: "Connection refused"']
  counterexamples: ['Server app/app1 is UP, reason: Layer4 check passed']

- id: haproxy-server-timeout
  software: haproxy
  role: dependency_fault
  failure: timeout
  patterns: ['Server (?P<backend>[\w.:-]{1,80})/(?P<member>[\w.:-]{1,80}) is DOWN, reason: Layer\d+ timeout']
  explanation: It does not answer health checks in time, and the load balancer has marked it down
  check: *see-frozen
  mitigation: *fix-thaw
  source: *haproxy
  examples: ['Server app/app1 is DOWN, reason: Layer7 timeout, check duration: 2001ms']
  counterexamples: ['Server app/app1 is UP, reason: Layer7 check passed']

- id: haproxy-server-unhealthy
  software: haproxy
  role: dependency_fault
  failure: unavailable
  patterns: ['Server (?P<backend>[\w.:-]{1,80})/(?P<member>[\w.:-]{1,80}) is DOWN, reason: (?!Layer4 conn|Layer\d timeout)(?:Layer7 wrong status, code: (?P<status>\d+))?']
  explanation: It fails its health check[ with HTTP {status}], and the load balancer has marked it down
  check: *see-curl
  mitigation: &fix-callee
    text: Fix what its own log names, or send traffic to a healthy instance
    risk: the other instances take its load
  source: *haproxy
  examples: ['Server app/app1 is DOWN, reason: Layer7 wrong status, code: 503']
  counterexamples: ['Server app/app1 is DOWN, reason: Layer4 timeout']

- id: haproxy-no-server
  software: haproxy
  role: dependency_fault
  failure: unavailable
  decisive: true
  patterns: ['(?:backend|proxy) ''?(?P<backend>[\w.:-]{1,80})''? has no server available']
  explanation: None of its servers is up, so the load balancer answers 503
  check: *see-status
  mitigation: *fix-start
  source: *haproxy
  examples: [backend app has no server available!]
  counterexamples: [backend app has 2 servers available]

- id: haproxy-request-refused
  software: haproxy
  role: dependency_fault
  failure: refused
  patterns: [' (?P<backend>[\w.:-]{1,80})/(?P<member>[\w.<>-]+) [-\d/+]+ 503 \d+ - - SC']
  explanation: The load balancer cannot connect to it
  check: *see-listen
  mitigation: *fix-start
  source: *haproxy
  examples: [web app/app1 0/0/-1/-1/3 503 217 - - SC-- 1/1/0/0/3 0/0]
  counterexamples: [web app/app1 0/0/0/1/1 503 217 - - ---- 1/1/0/0/0 0/0]

- id: haproxy-request-timeout
  software: haproxy
  role: dependency_fault
  failure: timeout
  patterns: [' (?P<backend>[\w.:-]{1,80})/(?P<member>[\w.<>-]+) [-\d/+]+ 50[34] \d+ - - s[HCQ](?-i:(?<=s.))']
  explanation: It does not answer in time
  check: *see-frozen
  mitigation: *fix-thaw
  source: *haproxy
  examples: [web app/app1 0/0/0/-1/5001 504 198 - - sH-- 1/1/0/0/0 0/0]
  counterexamples: [web app/app1 0/0/0/-1/1 502 209 - - SH-- 1/1/0/0/0 0/0]

- id: haproxy-request-dropped
  software: haproxy
  role: dependency_fault
  failure: reset
  patterns: [' (?P<backend>[\w.:-]{1,80})/(?P<member>[\w.:-]{1,80}) [-\d/+]+ 502 \d+ - - SH']
  explanation: It drops connections before it answers
  check: *see-status
  mitigation: *fix-crash
  source: *haproxy
  examples: [web app/app1 0/0/0/-1/1 502 209 - - SH-- 1/1/0/0/0 0/0]
  counterexamples: [web app/app1 0/0/0/-1/5001 504 198 - - sH-- 1/1/0/0/0 0/0]

- id: haproxy-server-up
  software: haproxy
  role: lifecycle
  event: recover
  patterns: ['Server (?P<backend>[\w.:-]{1,80})/(?P<member>[\w.:-]{1,80}) is UP']
  explanation: The load balancer has marked {backend}/{member} up again
  source: *haproxy
  examples: ['Server app/app1 is UP, reason: Layer4 check passed']
  counterexamples: [Server app/app1 is DOWN]

- id: haproxy-maintenance
  software: haproxy
  role: logged_change
  patterns: ['Server (?P<backend>[\w.:-]{1,80})/(?P<member>[\w.:-]{1,80}) (?:is going DOWN for maintenance|enters drain state)']
  explanation: '{backend}/{member} was taken out of the load balancer for maintenance'
  source: *haproxy
  examples: [Server app/app1 is going DOWN for maintenance.]
  counterexamples: [Server app/app1 is UP/READY (leaving forced maintenance).]

- id: haproxy-bad-config
  software: haproxy
  role: own_fault
  decisive: true
  patterns:
  - \[ALERT\].{0,80}parsing \[(?P<reason>.{1,160})
  - Fatal errors found in configuration
  explanation: 'Its configuration is invalid[: {reason}]'
  check:
    text: Test the configuration
    command: haproxy -c -f /etc/haproxy/haproxy.cfg
  mitigation: *fix-config
  source: *haproxy
  examples:
  - '[ALERT]    (9) : config : parsing [/etc/haproxy/haproxy.cfg:9] : unknown keyword ''a'''
  - Fatal errors found in configuration.
  counterexamples: ['[WARNING]  (9) : config : parsing [haproxy.cfg:9] : a ''http-request'' rule placed after']

- id: haproxy-limits
  software: haproxy
  role: own_fault
  decisive: true
  patterns: ['reached (?:process|system) (?:FD|memory) limit']
  explanation: It has reached its limit of connections or descriptors
  check: *see-sockets
  mitigation: &fix-limit
    text: Restart the client that holds the most connections, or raise the limit
    risk: a leak reaches the higher limit too
  source: *haproxy
  examples: [Proxy web reached process FD limit (maxsock=100).]
  counterexamples: [maxconn 2000]

- id: haproxy-worker-died
  software: haproxy
  role: lifecycle
  event: crash
  decisive: true
  patterns: ['Current worker .{0,80} exited with code (?P<status>(?!0|143)\d+)']
  explanation: Its worker died with code {status}
  check: *see-oom
  mitigation: *fix-restart
  source: *haproxy
  examples: ['[ALERT]    (9) : Current worker (812) exited with code 137 (Killed)']
  counterexamples: [Former worker (812) exited with code 0 (Exit)]

- id: haproxy-started
  software: haproxy
  role: lifecycle
  event: start
  patterns: [': New worker (?:#\d+ )?\(\d+\) forked']
  explanation: Started
  source: *haproxy
  examples: ['[NOTICE]   (9) : New worker (812) forked']
  counterexamples: ['[NOTICE]   (9) : path to executable is /usr/sbin/haproxy']

- id: haproxy-shutdown
  software: haproxy
  role: lifecycle
  event: stop
  patterns:
  - Exiting Master process
  - Proxy .{0,80} stopped \(cumulated conns
  explanation: Shut down on request
  check: *see-status
  mitigation: *fix-start
  source: *haproxy
  examples:
  - '[WARNING]  (9) : Exiting Master process...'
  - '[WARNING]  (9) : Proxy web stopped (cumulated conns: FE: 4, BE: 0).'
  counterexamples: ['[WARNING]  (9) : Former worker (812) exited with code 0 (Exit)']

- id: haproxy-reload
  software: haproxy
  role: lifecycle
  event: reload
  patterns:
  - Reloading HAProxy
  - Reexecuting Master process
  explanation: Reloaded
  source: *haproxy
  examples:
  - '[NOTICE]   (9) : Reloading HAProxy'
  - '[WARNING]  (9) : Reexecuting Master process'
  counterexamples: [Loading success.]

- id: haproxy-old-worker
  software: haproxy
  role: routine
  patterns:
  - Former worker .{0,80} exited with code
  - <BADREQ>
  source: *haproxy
  examples:
  - '[WARNING]  (9) : Former worker (812) exited with code 0 (Exit)'
  - web web/<NOSRV> -1/-1/-1/-1/0 400 0 - - PR-- 1/1/0/0/0 0/0 "<BADREQ>"
  counterexamples: [Current worker (812) exited with code 137 (Killed)]

- id: apache-backend-socket-denied
  software: apache
  role: dependency_fault
  failure: denied
  decisive: true
  patterns: ['\(13\)Permission denied: AH02454: .{0,60} socket (?P<socket>/[\w./@-]+)']
  explanation: The proxy is denied permission to its socket
  check:
    text: See the socket's owner and mode
    command: namei -l {socket}
  mitigation: *fix-perms
  source: &apache Apache httpd, the AH codes in mod_proxy, the MPMs and server/
  examples: ['(13)Permission denied: AH02454: FCGI: attempt to connect to Unix domain socket /run/a.sock (*) failed']
  counterexamples: ['(13)Permission denied: AH00035: access to /a denied']

- id: apache-backend-refused
  software: apache
  role: dependency_fault
  failure: refused
  patterns:
  - 'AH0(?:0957|2454): .{0,80}: attempt to connect to (?:Unix domain socket (?P<socket>\S+)|(?P<host>\S+):(?P<port>\d+))'
  explanation: It refuses connections
  check: *see-listen
  mitigation: *fix-start
  source: *apache
  examples:
  - '(111)Connection refused: AH00957: HTTP: attempt to connect to 127.0.0.1:8000 (*) failed'
  counterexamples: ['AH00094: Command line: ''/usr/sbin/apache2''']

- id: apache-backend-unreached
  software: apache
  role: dependency_fault
  failure: unavailable
  patterns: ['AH0(?:1114|1079): .{0,80}failed to make connection to backend']
  explanation: The proxy cannot connect to it
  check: *see-listen
  mitigation: *fix-start
  source: *apache
  examples:
  - 'AH01114: HTTP: failed to make connection to backend: 127.0.0.1'
  - 'AH01079: failed to make connection to backend: httpd-UDS'
  counterexamples: ['AH00094: Command line: ''/usr/sbin/apache2''']

- id: apache-backend-disabled
  software: apache
  role: dependency_fault
  failure: unavailable
  patterns:
  - 'AH00959: ap_proxy_connect_backend disabling worker'
  - 'AH00940: .{0,80}: disabled connection for'
  - All workers are in error state
  explanation: The proxy has stopped sending it requests, because connections to it fail
  check: *see-status
  mitigation: *fix-start
  source: *apache
  examples:
  - 'AH00959: ap_proxy_connect_backend disabling worker for (127.0.0.1) for 60s'
  - 'AH00940: HTTP: disabled connection for (127.0.0.1)'
  - 'AH01170: balancer://app: All workers are in error state'
  counterexamples: ['AH00943: HTTP: has released connection for (127.0.0.1)']

- id: apache-backend-timeout
  software: apache
  role: dependency_fault
  failure: timeout
  patterns: ['The timeout specified has expired: .{0,80}AH0(?:1102|1075|0957|1110)']
  explanation: It does not answer in time
  check: *see-frozen
  mitigation: *fix-thaw
  source: *apache
  examples: ['(70007)The timeout specified has expired: [client 10.0.0.5:4] AH01102: error reading status line']
  counterexamples: ['AH01382: Request header read timeout']

- id: apache-backend-dropped
  software: apache
  role: dependency_fault
  failure: reset
  patterns:
  - (?:Internal error|End of file found|reset by peer).{0,200}AH01102
  - 'AH01067: Failed to read FastCGI header'
  explanation: It drops connections before it answers
  check: *see-status
  mitigation: *fix-crash
  source: *apache
  examples:
  - 'Internal error (specific information not available): [client 10.0.0.5:4] AH01102: error reading status line from remote server 127.0.0.1:8000'
  - 'AH01067: Failed to read FastCGI header'
  counterexamples: ['AH01071: Got error ''Primary script unknown''']

- id: apache-workers
  software: apache
  role: own_fault
  decisive: true
  often_a_victim: true
  patterns:
  - reached MaxRequestWorkers setting
  - scoreboard is full, not at
  explanation: Every worker is busy (MaxRequestWorkers), so requests queue
  check: *see-sockets
  mitigation: *fix-workers
  source: *apache
  examples:
  - 'AH00161: server reached MaxRequestWorkers setting, consider raising it'
  - 'AH03490: scoreboard is full, not at MaxRequestWorkers.'
  counterexamples: [MaxRequestWorkers 150]

- id: apache-bad-config
  software: apache
  role: own_fault
  decisive: true
  patterns:
  - 'Syntax error on line (?P<line>\d+) of (?P<path>[^\s"'':]{1,200}):'
  - 'AH00016: Configuration Failed'
  explanation: Its configuration is invalid[ at line {line} of {path}]
  check:
    text: Test the configuration
    command: apachectl configtest
  mitigation: *fix-config
  source: *apache
  examples:
  - 'AH00526: Syntax error on line 9 of /etc/apache2/apache2.conf:'
  - 'AH00016: Configuration Failed'
  counterexamples: [Syntax OK]

- id: apache-child-crashed
  software: apache
  role: own_fault
  decisive: true
  patterns: ['child pid \d+ exit signal (?P<reason>[\w ]{1,30}\w)']
  explanation: 'Its child processes crash: {reason}'
  check:
    text: Read what it wrote last
    command: journalctl -u {unit} -n 80 --no-pager
  mitigation:
    text: Roll back its last deploy
    risk: the old code must still fit the current schema and data
  source: *apache
  examples: ['AH00052: child pid 812 exit signal Segmentation fault (11)']
  counterexamples: ['AH00045: child process 812 still did not exit, sending a SIGTERM']

- id: apache-ready
  software: apache
  role: lifecycle
  event: ready
  patterns: ['Apache/(?P<version>\d[\w.]*).{0,80} configured -- resuming normal operations']
  explanation: Ready for connections
  source: *apache
  examples: ['AH00489: Apache/2.4.57 (Debian) configured -- resuming normal operations']
  counterexamples: ['AH00094: Command line: ''/usr/sbin/apache2''']

- id: apache-shutdown
  software: apache
  role: lifecycle
  event: stop
  patterns: [': caught (?P<signal>SIGTERM|SIGWINCH), shutting down']
  explanation: Shut down on request ({signal})
  check: *see-status
  mitigation: *fix-start
  source: *apache
  examples: ['AH00491: caught SIGTERM, shutting down']
  counterexamples: ['AH00493: SIGUSR1 received.  Doing graceful restart']

- id: apache-reload
  software: apache
  role: lifecycle
  event: reload
  patterns:
  - Doing graceful restart
  - 'AH00171: Graceful restart requested'
  - SIGHUP received\.  Attempting to restart
  explanation: Reloaded its configuration
  source: *apache
  examples:
  - 'AH00493: SIGUSR1 received.  Doing graceful restart'
  - 'AH00171: Graceful restart requested, doing restart'
  - SIGHUP received.  Attempting to restart
  counterexamples: ['AH00491: caught SIGTERM, shutting down']

- id: apache-noise
  software: apache
  role: routine
  patterns:
  - 'AH00128: File does not exist'
  - '(?:AH01630|AH01797): client denied by server configuration'
  - 'AH01276: Cannot serve directory'
  - Could not reliably determine the server's
  - '(?:AH00126|AH10244): invalid URI'
  - script '.{0,80}' not found or unable to stat
  source: *apache
  examples:
  - 'AH00128: File does not exist: /var/www/.env'
  - 'AH01630: client denied by server configuration'
  - 'AH01276: Cannot serve directory /var/www/'
  - 'AH00558: Could not reliably determine the server''s fully qualified domain name'
  - 'AH00126: invalid URI path (/../etc)'
  - script '/var/www/a.php' not found or unable to stat
  counterexamples: ['AH01114: HTTP: failed to make connection to backend']

- id: envoy-connect-failed
  software: envoy
  role: dependency_fault
  failure: refused
  patterns:
  - 'reset reason: (?:remote |local |)connection failure'
  - '" 503 (?:URX,)?UF[, ]'
  explanation: The proxy cannot connect to it
  check: *see-listen
  mitigation: *fix-start
  source: &envoy Envoy, its local replies and the access log's response flags
  examples:
  - 'reset reason: remote connection failure'
  - '"GET / HTTP/1.1" 503 UF 0 91 1 -'
  counterexamples: ['"GET / HTTP/1.1" 503 - 0 91 1 1']

- id: envoy-no-healthy-upstream
  software: envoy
  role: dependency_fault
  failure: unavailable
  patterns:
  - no healthy upstream
  - '" 503 UH '
  explanation: None of its instances is healthy, so the proxy answers 503
  check: *see-status
  mitigation: *fix-start
  source: *envoy
  examples:
  - 503 no healthy upstream
  - '"GET / HTTP/1.1" 503 UH 0 19 0 -'
  counterexamples: [cluster app has 2 healthy upstreams]

- id: envoy-timeout
  software: envoy
  role: dependency_fault
  failure: timeout
  patterns:
  - upstream request timeout
  - '" 504 UT\b'
  explanation: It does not answer in time
  check: *see-frozen
  mitigation: *fix-thaw
  source: *envoy
  examples:
  - 504 upstream request timeout
  - '"GET / HTTP/1.1" 504 UT 0 24 15000 -'
  counterexamples: ['"GET / HTTP/1.1" 0 DC 0 0 15 -']

- id: envoy-reset
  software: envoy
  role: dependency_fault
  failure: reset
  patterns:
  - 'reset reason: connection termination'
  - '" 503 UC '
  explanation: It drops connections before it answers
  check: *see-status
  mitigation: *fix-crash
  source: *envoy
  examples:
  - 'reset reason: connection termination'
  - '"GET / HTTP/1.1" 503 UC 0 95 1 -'
  counterexamples: ['"GET / HTTP/1.1" 0 DC 0 0 15 -']

- id: envoy-circuit-breaker
  software: envoy
  role: own_fault
  often_a_victim: true
  patterns:
  - 'reset reason: overflow'
  - '" 503 UO '
  explanation: Its circuit breaker has overflowed, so it rejects requests
  check:
    text: Read the overflow counters
    command: curl -s 'localhost:9901/stats?filter=overflow'
  mitigation:
    text: Speed up the upstream, or raise the cluster's thresholds
    risk: the upstream takes more load
  source: *envoy
  examples:
  - 'reset reason: overflow'
  - '"GET / HTTP/1.1" 503 UO 0 81 0 -'
  counterexamples: ['"GET / HTTP/1.1" 200 - 0 81 0 1']

- id: envoy-bad-config
  software: envoy
  role: own_fault
  decisive: true
  patterns:
  - 'error initializing config.{0,80}: (?P<reason>.{1,160})'
  - 'gRPC config for \S+ rejected: (?P<reason>.{1,160})'
  explanation: 'It rejects its configuration: {reason}'
  check: &see-changed
    text: See which files changed in the last two hours
    command: find /etc /opt /srv /var/www -type f -mmin -120 -ls
  mitigation: *fix-config
  source: *envoy
  examples:
  - '[critical][main] error initializing configuration ''envoy.yaml'': unknown field'
  - 'gRPC config for type.googleapis.com/envoy.config.listener.v3.Listener rejected: duplicate listener'
  counterexamples: ['[info][config] loading 1 listener(s)']

- id: envoy-ready
  software: envoy
  role: lifecycle
  event: ready
  patterns: [starting main dispatch loop]
  explanation: Ready for connections
  source: *envoy
  examples: ['[info][main] starting main dispatch loop']
  counterexamples: ['[info][main] main dispatch loop exited']

- id: envoy-shutdown
  software: envoy
  role: lifecycle
  event: stop
  patterns: [caught ENVOY_SIGTERM]
  explanation: Shut down on request
  check: *see-status
  mitigation: *fix-start
  source: *envoy
  examples: ['[warning][main] caught ENVOY_SIGTERM']
  counterexamples: ['[info][main] caught SIGUSR1. Reopening access logs.']

- id: istio-no-route
  software: istio
  role: own_fault
  patterns: ['(?:NR|NC) (?:route|cluster)_not_found']
  explanation: Its mesh configuration has no route or cluster for the request
  check:
    text: Look for broken routing rules
    command: istioctl analyze -A
  mitigation:
    text: Restore the VirtualService or the DestinationRule subset
    risk: traffic shifts at once
  source: &istio Istio, pilot-agent and its guide to common problems
  examples: ['"GET / HTTP/1.1" 503 NR route_not_found']
  counterexamples: ['"GET / HTTP/1.1" 404 - via_upstream']

- id: istio-denied
  software: istio
  role: dependency_fault
  failure: denied
  patterns:
  - 'RBAC: access denied'
  - rbac_access_denied_matched_policy
  explanation: The mesh's authorization policy denies calls to it
  check:
    text: List the policies
    command: kubectl get authorizationpolicy,peerauthentication -A
  mitigation:
    text: Restore the rule that allowed the caller
    risk: a wide rule lets other callers in
  source: *istio
  examples:
  - '403 RBAC: access denied'
  - 403 - rbac_access_denied_matched_policy[none]
  counterexamples: [rbac policy loaded]

- id: istio-control-plane
  software: istio
  role: dependency_fault
  failure: unavailable
  server: istio
  patterns:
  - config not received from (?:XDS|Pilot)
  - failed to warm certificate
  explanation: Sidecars get no configuration or certificates from it
  check:
    text: See which proxies are in sync
    command: istioctl proxy-status
  mitigation: *fix-callee
  source: *istio
  examples:
  - 'Envoy proxy is NOT ready: config not received from XDS server'
  - 'failed to warm certificate: failed to generate workload certificate'
  counterexamples: [Envoy proxy is ready]

- id: traefik-unhealthy
  software: traefik
  role: dependency_fault
  failure: unavailable
  patterns:
  - 'Health check failed[.:] (?:Backend: \\?"(?P<backend>[\w.-]+)|error=)'
  - 503 .{0,80}no available server
  explanation: It fails the proxy's health check
  check: *see-curl
  mitigation: *fix-callee
  source: &traefik Traefik, pkg/healthcheck, pkg/server and pkg/provider
  examples:
  - 'Health check failed. Backend: "app@file" URL: "http://10.0.0.5"'
  - '503 Service Unavailable: no available server'
  counterexamples: ['Health check up: returning to server list']

- id: traefik-bad-config
  software: traefik
  role: own_fault
  decisive: true
  patterns:
  - the service \\?".{0,80}" does not exist
  - middleware \\?".{0,80}" does not exist
  - command traefik error
  explanation: Its routing configuration is invalid
  check: *see-changed
  mitigation: *fix-config
  source: *traefik
  examples:
  - error="the service "app@file" does not exist"
  - error="middleware "auth@file" does not exist"
  - 'command traefik error: field not found'
  counterexamples: ['Configuration loaded from file: traefik.yml']

- id: traefik-certificate
  software: traefik
  role: own_fault
  patterns:
  - Unable to obtain ACME certificate
  - could not get certificate from issuer
  explanation: It cannot obtain its certificate from the ACME authority
  check:
    text: Read the certificate that it serves
    command: openssl s_client -connect {host}:{port} </dev/null | openssl x509 -noout -dates -issuer -ext subjectAltName
  mitigation:
    text: Repair the challenge's DNS record or port, then let it retry
    risk: repeated failures meet the authority's rate limit
  source: *traefik
  examples:
  - Unable to obtain ACME certificate for domains
  - could not get certificate from issuer
  counterexamples: [Testing certificate renew...]

- id: traefik-shutdown
  software: traefik
  role: lifecycle
  event: stop
  patterns: [I have to go\.\.\.]
  explanation: Shut down on request
  check: *see-status
  mitigation: *fix-start
  source: *traefik
  examples: [level=info msg="I have to go..."]
  counterexamples: [level=info msg="Starting provider"]

- id: caddy-no-upstreams
  software: caddy
  role: dependency_fault
  failure: unavailable
  patterns:
  - no upstreams available
  - health_checker\.active.{0,80}(?:HTTP request failed|status code out of tolerances|unexpected status code)
  explanation: None of its servers is available to the proxy
  check: *see-status
  mitigation: *fix-start
  source: &caddy Caddy, modules/caddyhttp/reverseproxy and sigtrap_posix.go
  examples:
  - '"msg":"no upstreams available"'
  - health_checker.active","msg":"HTTP request failed"
  counterexamples: ['"logger":"http.handlers.reverse_proxy.health_checker.active","msg":"host is up"']

- id: caddy-bad-config
  software: caddy
  role: own_fault
  decisive: true
  patterns:
  - 'adapting config using caddyfile: (?P<reason>.{1,160})'
  - 'loading (?:initial|new) config: (?P<reason>.{1,160})'
  explanation: 'Its configuration is invalid: {reason}'
  check:
    text: Test the configuration
    command: caddy validate --config /etc/caddy/Caddyfile
  mitigation: *fix-config
  source: *caddy
  examples:
  - 'Error: adapting config using caddyfile: Caddyfile:4: unrecognized directive: prox'
  - 'loading initial config: loading http app module'
  counterexamples: ['"msg":"using provided configuration"']

- id: caddy-ready
  software: caddy
  role: lifecycle
  event: ready
  patterns: [serving initial configuration]
  explanation: Ready for connections
  source: *caddy
  examples: ['"msg":"serving initial configuration"']
  counterexamples: ['"msg":"autosaved config"']

- id: caddy-reload
  software: caddy
  role: lifecycle
  event: reload
  patterns: ['admin\.api\W{1,10}(?:msg":")?load complete']
  explanation: Reloaded its configuration
  source: *caddy
  examples: ['"logger":"admin.api","msg":"load complete"']
  counterexamples: ['"logger":"admin.api","msg":"received request"']

- id: caddy-shutdown
  software: caddy
  role: lifecycle
  event: stop
  patterns: ['shutting down apps, then terminating(?:.{1,20}(?P<signal>SIG[A-Z]{3,4})")?']
  explanation: Shut down on request[ ({signal})]
  check: *see-status
  mitigation: *fix-start
  source: *caddy
  examples: ['"msg":"shutting down apps, then terminating","signal":"SIGTERM"']
  counterexamples: ['"msg":"servers shutting down with eternal grace period"']

- id: caddy-client-left
  software: caddy
  role: routine
  patterns: ['aborting with incomplete response.{0,80}(?:context canceled|broken pipe)']
  source: *caddy
  examples: ['"msg":"aborting with incomplete response","error":"context canceled"']
  counterexamples: ['"msg":"aborting with incomplete response","error":"reading: unexpected EOF"']

- id: varnish-backend-sick
  software: varnish
  role: dependency_fault
  failure: unavailable
  patterns:
  - Backend_health[ -]+(?:\w+\.)?(?P<backend>[\w.:-]{1,80}) (?:Went|Still) sick
  - 'FetchError +backend (?P<backend>[\w.-]+): (?:unhealthy|fail)'
  - Backend fetch failed
  explanation: It fails the cache's health probes, or fetches from it fail
  check: *see-curl
  mitigation: *fix-callee
  source: &varnish Varnish Cache, the VSL tags and bin/varnishd/mgt
  examples:
  - Backend_health - boot.app Went sick 4---X-R- 2 3 5
  - 'FetchError backend app: unhealthy'
  - 503 Backend fetch failed
  counterexamples: [Backend_health - boot.app Still healthy]

- id: varnish-backend-timeout
  software: varnish
  role: dependency_fault
  failure: timeout
  patterns: ['FetchError +(?:first byte timeout|HTC idle|Timed out)']
  explanation: It does not answer in time
  check: *see-frozen
  mitigation: *fix-thaw
  source: *varnish
  examples: [FetchError first byte timeout]
  counterexamples: ['first_byte_timeout 60.000 [seconds]']

- id: varnish-child-died
  software: varnish
  role: lifecycle
  event: crash
  decisive: true
  patterns:
  - 'Child \(\d+\) died(?: signal=(?P<signal>\d+))?'
  - Child \(\d+\) (?:Panic at|not responding to CLI)
  explanation: Its cache process died[ on signal {signal}], and the cache is lost
  check:
    text: Read the panic
    command: varnishadm panic.show
  mitigation:
    text: Restart it, then raise its memory limit or roll back what made it grow
    risk: a leak fills the larger limit too
  source: *varnish
  examples:
  - Child (812) died signal=9
  - Child (812) Panic at, killed it.
  counterexamples: [Child (812) ended]

- id: varnish-bad-vcl
  software: varnish
  role: own_fault
  decisive: true
  patterns:
  - VCL compilation failed
  - Running VCC-compiler failed
  explanation: Its VCL does not compile
  check:
    text: Compile it
    command: varnishd -C -f /etc/varnish/default.vcl
  mitigation: *fix-config
  source: *varnish
  examples:
  - VCL compilation failed
  - Running VCC-compiler failed, exited with 2
  counterexamples: [VCL compiled.]

- id: varnish-started
  software: varnish
  role: lifecycle
  event: start
  patterns: [Child \(\d+\) Started]
  explanation: Started
  source: *varnish
  examples: [Child (812) Started]
  counterexamples: [Child (812) said Child dies]

- id: varnish-shutdown
  software: varnish
  role: lifecycle
  event: stop
  patterns: [': Manager got SIG(?:TERM|INT)']
  explanation: Shut down on request
  check: *see-status
  mitigation: *fix-start
  source: *varnish
  examples: ['Info: Manager got SIGTERM']
  counterexamples: [Child (812) said Child starts]

- id: lighttpd-backend-down
  software: lighttpd
  role: dependency_fault
  failure: refused
  patterns:
  - 'establishing connection failed: .{0,80}(?:unix:(?P<socket>/[\w./-]+)|tcp:(?P<host>[\w.]+):(?P<port>\d+))'
  - all handlers for .{0,80} are down
  explanation: It refuses connections
  check: *see-listen
  mitigation: *fix-start
  source: &lighttpd lighttpd, src/gw_backend.c and server.c
  examples:
  - 'establishing connection failed: socket: tcp:127.0.0.1:9000: Connection refused'
  - all handlers for /a.php? on .php are down.
  counterexamples: ['gw-server re-enabled: tcp:127.0.0.1:9000']

- id: lighttpd-backend-dropped
  software: lighttpd
  role: dependency_fault
  failure: reset
  patterns:
  - unexpected end-of-file \(perhaps the fastcgi process died\)
  - response not received, request sent
  explanation: It drops connections before it answers
  check: *see-status
  mitigation: *fix-crash
  source: *lighttpd
  examples:
  - unexpected end-of-file (perhaps the fastcgi process died)
  - 'response not received, request sent: 912 on socket: tcp:127.0.0.1:9000'
  counterexamples: ['response sent: 912']

- id: lighttpd-backend-timeout
  software: lighttpd
  role: dependency_fault
  failure: timeout
  patterns: ['(?:read|write|connect) timeout on socket']
  explanation: It does not answer in time
  check: *see-frozen
  mitigation: *fix-thaw
  source: *lighttpd
  examples: ['(gw_backend.c.2607) read timeout on socket: tcp:127.0.0.1:9000']
  counterexamples: [connection closed - keep-alive timeout]

- id: lighttpd-connection-limit
  software: lighttpd
  role: own_fault
  decisive: true
  often_a_victim: true
  patterns: ['sockets disabled, (?:connection limit reached|out-of-fds)']
  explanation: It is at its connection or descriptor limit
  check: *see-sockets
  mitigation: *fix-limit
  source: *lighttpd
  examples: ['[note] sockets disabled, connection limit reached']
  counterexamples: ['[note] sockets enabled again']

- id: lighttpd-started
  software: lighttpd
  role: lifecycle
  event: start
  patterns: ['server started \(lighttpd/(?P<version>\d[\w.]*)']
  explanation: Started[ (version {version})]
  source: *lighttpd
  examples: [server started (lighttpd/1.4.69)]
  counterexamples: [logfiles cycled UID = 0 PID = 9]

- id: lighttpd-shutdown
  software: lighttpd
  role: lifecycle
  event: stop
  patterns: [server stopped by UID]
  explanation: Shut down on request
  check: *see-status
  mitigation: *fix-start
  source: *lighttpd
  examples: [server stopped by UID = 0 PID = 9]
  counterexamples: [logfiles cycled UID = 0 PID = 9]
