# Supervisors, containers, cluster networking, name servers and monitoring.

- id: supervisord-spawned
  software: supervisord
  role: lifecycle
  event: start
  patterns: ['INFO spawned: ''(?P<unit>[\w@.:-]{1,80})'' with pid']
  explanation: Started
  source: &supervisord Supervisor, supervisor/process.py and supervisord.py
  examples: ['INFO spawned: ''app'' with pid 812']
  counterexamples: [INFO supervisord started with pid 9]

- id: supervisord-stopped
  software: supervisord
  role: lifecycle
  event: stop
  patterns:
  - '(?:INFO|WARN) stopped: (?P<unit>[\w@.:-]{1,80}) \((?:terminated by (?P<signal>\w+)|exit status)'
  - 'exited: (?P<unit>[\w@.:-]{1,80}) \(terminated by (?P<signal>SIGTERM|SIGINT|SIGQUIT)'
  explanation: Stopped on request[ ({signal})]
  check: &see-programs
    text: See each program's state
    command: supervisorctl status
  mitigation: &fix-start-program
    text: Start it, once you know why it stopped
    command: supervisorctl start {unit}
    risk: whoever stopped it may be in the middle of maintenance
  source: *supervisord
  examples:
  - 'INFO stopped: app (terminated by SIGTERM)'
  - 'exited: app (terminated by SIGTERM; not expected)'
  counterexamples: [INFO waiting for app to stop]

- id: supervisord-finished
  software: supervisord
  role: lifecycle
  event: finish
  patterns: ['exited: (?P<unit>[\w@.:-]{1,80}) \(exit status 0; expected']
  explanation: Exited with status 0
  check: *see-programs
  mitigation: *fix-start-program
  source: *supervisord
  examples: ['INFO exited: app (exit status 0; expected)']
  counterexamples: ['exited: app (exit status 1; not expected)']

- id: supervisord-killed
  software: supervisord
  role: lifecycle
  event: kill
  decisive: true
  patterns: ['exited: (?P<unit>[\w@.:-]{1,80}) \(terminated by (?P<signal>SIGKILL)']
  explanation: Killed by {signal}
  check: &see-oom
    text: See whether the kernel killed it for memory
    command: journalctl -k -g 'oom|killed process' -n 20 --no-pager
  mitigation: &fix-memory
    text: Restart it, then raise its memory limit or roll back what made it grow
    risk: a leak fills the larger limit too
  source: *supervisord
  examples: ['exited: app (terminated by SIGKILL; not expected)']
  counterexamples: ['INFO stopped: app (terminated by SIGKILL)']

- id: supervisord-exited
  software: supervisord
  role: lifecycle
  event: crash
  patterns:
  - 'exited: (?P<unit>[\w@.:-]{1,80}) \(exit status (?P<status>\d+); not expected\)'
  - 'exited: (?P<unit>[\w@.:-]{1,80}) \(terminated by (?P<signal>SIGSEGV|SIGABRT|SIGBUS|SIGILL)'
  explanation: Exited unexpectedly[ with status {status}][ on {signal}]
  check:
    text: Read what it wrote last
    command: supervisorctl tail {unit} stderr
  mitigation: &fix-rollback
    text: Roll back its last deploy
    risk: the old code must still fit the current schema and data
  source: *supervisord
  examples:
  - 'exited: app (exit status 1; not expected)'
  - 'exited: app (terminated by SIGSEGV; not expected)'
  counterexamples: ['INFO exited: app (exit status 0; expected)']

- id: supervisord-gave-up
  software: supervisord
  role: lifecycle
  event: crash
  decisive: true
  patterns: ['gave up: (?P<unit>[\w@.:-]{1,80}) entered FATAL state']
  explanation: It keeps failing at start (a crash loop), and supervisord has given up on it
  check:
    text: Read what it wrote last
    command: supervisorctl tail {unit} stderr
  mitigation:
    text: Fix what its last lines name, then start it
    command: supervisorctl start {unit}
    risk: it fails again while the cause remains
  source: *supervisord
  examples: ['gave up: app entered FATAL state, too many start retries too quickly']
  counterexamples: ['INFO success: app entered RUNNING state']

- id: supervisord-noise
  software: supervisord
  role: routine
  patterns:
  - Supervisor is running as root
  - running without any HTTP authentication
  - reaped unknown pid
  source: *supervisord
  examples:
  - CRIT Supervisor is running as root.
  - CRIT Server 'unix_http_server' running without any HTTP authentication checking
  - reaped unknown pid 812
  counterexamples: [CRIT could not write pidfile]

- id: pm2-online
  software: pm2
  role: lifecycle
  event: start
  patterns: ['App \[(?P<unit>[\w.-]+):\d+\] online']
  explanation: Started
  source: &pm2 PM2, lib/God.js and lib/Worker.js
  examples: ['App [app:0] online']
  counterexamples: ['App [app:0] exited with code [0] via signal [SIGINT]']

- id: pm2-stopped
  software: pm2
  role: lifecycle
  event: stop
  patterns: ['Stopping app:(?P<unit>[\w@.:-]{1,80}) id']
  explanation: Stopped on request
  check:
    text: See each application's state
    command: pm2 list
  mitigation:
    text: Start it, once you know why it stopped
    command: pm2 start {unit}
    risk: whoever stopped it may be in the middle of maintenance
  source: *pm2
  examples: ['Stopping app:app id:0']
  counterexamples: ['App [app:0] online']

- id: pm2-exited
  software: pm2
  role: lifecycle
  event: crash
  patterns: ['App \[(?P<unit>[\w.-]+):\d+\] exited with code \[(?:(?P<status>[1-9]\d*)|0\] via signal \[(?P<signal>SIGKILL|SIGSEGV|SIGABRT))']
  explanation: Exited unexpectedly[ with status {status}][ on {signal}]
  check:
    text: Read what it wrote last
    command: pm2 logs {unit} --nostream --lines 60
  mitigation: *fix-rollback
  source: *pm2
  examples: ['App [app:0] exited with code [1] via signal [SIGINT]']
  counterexamples: ['App [app:0] exited with code [0] via signal [SIGINT]']

- id: pm2-gave-up
  software: pm2
  role: lifecycle
  event: crash
  decisive: true
  patterns: [had too many unstable restarts]
  explanation: It keeps failing at start (a crash loop), and PM2 has given up on it
  check:
    text: See each application's state
    command: pm2 list
  mitigation: *fix-rollback
  source: *pm2
  examples: [Script /srv/a.js had too many unstable restarts (16). Stopped.]
  counterexamples: ['unstable restarts: 0']

- id: pm2-memory
  software: pm2
  role: lifecycle
  event: kill
  patterns: [restarted because it exceeds --max-memory-restart]
  explanation: Restarted by PM2 for passing its memory limit
  check:
    text: See what holds the memory
    command: free -m; ps -eo pid,rss,args --sort=-rss | head
  mitigation: *fix-memory
  source: *pm2
  examples: [Process 0 restarted because it exceeds --max-memory-restart value]
  counterexamples: ['max_memory_restart: 200M']

- id: monit-not-running
  software: monit
  role: lifecycle
  event: crash
  patterns: ['error +: ''(?P<unit>[\w@.-]{1,80})'' process is not running']
  explanation: Its process was found gone
  source: &monit Monit, src/validate.c and src/control.c
  examples: ["error    : 'app' process is not running"]
  counterexamples: ["info     : 'app' process is running with pid 812"]

- id: monit-start
  software: monit
  role: lifecycle
  event: start
  patterns: ['info +: ''(?P<unit>[\w@.-]{1,80})'' (?:re)?start: ']
  explanation: Started
  source: *monit
  examples: ["info     : 'app' start: '/srv/bin/start-app'"]
  counterexamples: ["info     : 'app' trying to restart"]

- id: monit-stop
  software: monit
  role: lifecycle
  event: stop
  patterns: ['info +: ''(?P<unit>[\w@.-]{1,80})'' stop: ']
  explanation: Stopped by Monit
  source: *monit
  examples: ["info     : 'app' stop: '/srv/bin/stop-app'"]
  counterexamples: ["info     : 'app' stop action done"]

- id: runit-cannot-run
  software: runit
  role: lifecycle
  event: crash
  decisive: true
  patterns: ['runsv (?P<unit>[\w@.:-]{1,80}): fatal: (?P<reason>.{1,160})']
  explanation: 'It cannot be started: {reason}'
  check:
    text: See which files changed in the last two hours
    command: find /etc /opt /srv /var/www -type f -mmin -120 -ls
  mitigation:
    text: Restore the owner and permissions with chown and chmod
    risk: access that is too wide exposes its data
  source: &runit runit, runsv.c and sv.c
  examples: ['runsv app: fatal: unable to start ./run: access denied']
  counterexamples: ['ok: run: app: (pid 812) 4s']

- id: runit-down
  software: runit
  role: lifecycle
  event: stop
  patterns: ['ok: down: (?:\S{0,80}/)?(?P<unit>[\w.-]+): ']
  explanation: Stopped on request
  check:
    text: See its state
    command: sv status {unit}
  mitigation:
    text: Start it, once you know why it stopped
    command: sv up {unit}
    risk: whoever stopped it may be in the middle of maintenance
  source: *runit
  examples: ['ok: down: app: 0s, normally up']
  counterexamples: ['ok: run: app: (pid 812) 4s']

- id: docker-bad-config
  software: docker
  role: own_fault
  decisive: true
  patterns: ['unable to configure the Docker daemon with file \S+: (?P<reason>.{1,160})']
  explanation: 'It cannot start, because its configuration (daemon.json) is invalid[: {reason}]'
  check:
    text: Test the configuration
    command: dockerd --validate
  mitigation: &fix-config
    text: Correct or restore the configuration, then start or reload it
    risk: restoring undoes every other edit since
  source: &docker Docker Engine and Compose, the daemon's and the client's errors
  examples: ['unable to configure the Docker daemon with file /etc/docker/daemon.json: invalid character ''}''']
  counterexamples: [Daemon has completed initialization]

- id: docker-start-failed
  software: docker
  role: own_fault
  decisive: true
  patterns: ['failed to start daemon: (?P<reason>.{1,160})']
  explanation: 'It cannot start: {reason}'
  check: &see-journal
    text: Read what it wrote last
    command: journalctl -u {unit} -n 80 --no-pager
  mitigation: *fix-config
  source: *docker
  examples: ['failed to start daemon: error initializing graphdriver']
  counterexamples: [Starting up]

- id: docker-down
  software: docker
  role: dependency_fault
  failure: refused
  server: docker
  patterns: [Cannot connect to the Docker daemon]
  explanation: Its daemon is not running
  check: &see-status
    text: See its state and last lines
    command: systemctl status {unit} --no-pager -n 40
  mitigation: &fix-start
    text: Start it, once you know why it stopped
    command: systemctl start {unit}
    risk: whoever stopped it may be in the middle of maintenance
  source: *docker
  examples: ['Cannot connect to the Docker daemon at unix:///var/run/docker.sock.']
  counterexamples: [API listen on /run/docker.sock]

- id: docker-pull
  software: docker
  role: own_fault
  patterns:
  - pull access denied for
  - manifest for .{0,80} not found
  - reached your (?:unauthenticated |)pull rate limit
  - failed to pull and unpack image
  explanation: 'Its image cannot be pulled: the tag is missing, access is denied or the registry limits pulls'
  check:
    text: List the images on the host
    command: docker image ls
  mitigation:
    text: Correct the tag or the registry login, or go back to the last image
    risk: the old image must still fit the current schema
  source: *docker
  examples:
  - pull access denied for shop/app
  - manifest for shop/app:4 not found
  - You have reached your unauthenticated pull rate limit.
  - failed to pull and unpack image "shop/app:4"
  counterexamples: [Pulling from shop/app]

- id: docker-networks
  software: docker
  role: own_fault
  decisive: true
  patterns:
  - could not find an available, non-overlapping IPv4
  - all predefined address pools have been fully subnetted
  explanation: It has no addresses left for networks or containers
  check:
    text: List the networks
    command: docker network ls
  mitigation:
    text: Remove unused networks
    command: docker network prune
    risk: stopped containers lose theirs
  source: *docker
  examples:
  - could not find an available, non-overlapping IPv4 address pool
  - all predefined address pools have been fully subnetted
  counterexamples: [Default bridge (docker0) is assigned with an IP address]

- id: docker-container-killed
  software: docker
  role: lifecycle
  event: kill
  decisive: true
  patterns: ['^(?P<unit>[\w.-]{1,80}[-_]\d+) exited with code 137']
  explanation: Killed (exit code 137), most often for running out of memory
  check: *see-oom
  mitigation: *fix-memory
  source: *docker
  examples: [app-1 exited with code 137]
  counterexamples: [app-1 exited with code 0]

- id: docker-container-exited
  software: docker
  role: lifecycle
  event: crash
  patterns: ['^(?P<unit>[\w.-]{1,80}[-_]\d+) exited with code (?P<status>(?!0|137|143)\d+)']
  explanation: Exited with status {status}
  check:
    text: Read what it wrote last
    command: docker logs --tail 60 {unit}
  mitigation: *fix-rollback
  source: *docker
  examples: [app-1 exited with code 1]
  counterexamples: [app-1 exited with code 0]

- id: docker-noise
  software: docker
  role: routine
  patterns:
  - ignoring event" container
  - (?:cleaning up after |)shim disconnected
  - Your kernel does not support (?:swap|cgroup)
  source: *docker
  examples:
  - msg="ignoring event" container=4a
  - msg="cleaning up after shim disconnected" id=4a
  - Your kernel does not support swap memory limit
  counterexamples: [failed to start shim]

- id: containerd-cannot-run
  software: containerd
  role: own_fault
  patterns: ['OCI runtime create failed: (?:runc create failed: )?(?:unable to start container process: )?(?P<reason>.{1,160})']
  explanation: 'A container cannot be started: {reason}'
  check: *see-journal
  mitigation: *fix-rollback
  source: &containerd containerd and runc
  examples: ['OCI runtime create failed: exec: "app": executable file not found in $PATH']
  counterexamples: [starting signal loop]

- id: containerd-down
  software: containerd
  role: dependency_fault
  failure: refused
  server: containerd
  patterns:
  - container runtime is down
  - 'containerd\.sock: connect: (?:connection refused|no such file)'
  explanation: The container runtime is down
  check: *see-status
  mitigation: *fix-start
  source: *containerd
  examples:
  - 'skipping pod synchronization: container runtime is down'
  - 'containerd.sock: connect: connection refused'
  counterexamples: [containerd successfully booted]

- id: kubelet-pleg
  software: kubelet
  role: own_fault
  decisive: true
  patterns: [PLEG is not healthy]
  explanation: It cannot list its containers in time (PLEG is not healthy), so its node is NotReady
  check:
    text: See whether the runtime answers
    command: crictl ps
  mitigation:
    text: Restart the container runtime, or drain the node
    risk: its pods restart or move
  source: &kubelet Kubernetes, pkg/kubelet
  examples: ['PLEG is not healthy: pleg was last seen active 3m ago']
  counterexamples: ['GenericPLEG: Relisting']

- id: kubelet-eviction
  software: kubelet
  role: own_fault
  decisive: true
  patterns:
  - 'The node was low on resource: (?P<name>[\w-]+)'
  - attempting to reclaim" resourceName="(?P<name>[\w.$@/-]{1,80})
  explanation: Its node is short of {name}, so it evicts pods
  check:
    text: See each node's conditions
    command: kubectl describe nodes
  mitigation:
    text: Free that resource on the node, or set limits on the pod that takes it
    risk: evicted pods restart elsewhere
  source: *kubelet
  examples:
  - 'The node was low on resource: memory.'
  - 'Eviction manager: attempting to reclaim" resourceName="memory"'
  counterexamples: ['Eviction manager: starting control loop']

- id: cni-no-addresses
  software: cni
  role: server_fault
  decisive: true
  patterns:
  - failed to assign an IP address to container
  - no IP addresses available in range set
  - InsufficientFreeAddressesInSubnet
  explanation: It has no IP addresses left for new pods
  check: &see-pods
    text: See the pods and their restarts
    command: kubectl get pods -A -o wide
  mitigation:
    text: Add a subnet or address range, or release leaked addresses
    risk: releasing an address that is in use gives two pods one address
  source: &cni The host-local, Amazon VPC, Calico, Cilium and Flannel plug-ins
  examples:
  - failed to assign an IP address to container
  - 'no IP addresses available in range set: 10.8.0.1-10.8.0.254'
  - InsufficientFreeAddressesInSubnet
  counterexamples: [assigned an IP address to container]

- id: cni-not-ready
  software: cni
  role: server_fault
  patterns:
  - cni plugin not initialized
  - '/run/flannel/subnet\.env: no such file'
  - unable to connect to Cilium daemon
  - BIRD is not ready
  explanation: The node's network plug-in is not ready, so pods get no network
  check: *see-pods
  mitigation:
    text: Restart the plug-in's pod on that node
    risk: pods there may lose the network briefly
  source: *cni
  examples:
  - cni plugin not initialized
  - '/run/flannel/subnet.env: no such file'
  - unable to connect to Cilium daemon
  - 'BIRD is not ready: BGP not established'
  counterexamples: [CNI plugin initialized]

- id: coredns-loop
  software: coredns
  role: own_fault
  decisive: true
  patterns: ['plugin/loop: Loop']
  explanation: It forwards queries to itself in a loop, and exits
  check:
    text: Read its configuration
    command: kubectl -n kube-system get configmap coredns -o yaml
  mitigation:
    text: Forward to a real resolver instead of a loopback address
    risk: every lookup in the cluster changes path
  source: &coredns CoreDNS, the loop, errors and kubernetes plug-ins
  examples: ['[FATAL] plugin/loop: Loop (127.0.0.1:4 -> :53) detected for zone "."']
  counterexamples: ['[INFO] plugin/reload: Running configuration SHA512 = 4a']

- id: coredns-upstream
  software: coredns
  role: own_fault
  patterns: ['plugin/errors: 2 .{0,200}(?:i/o timeout|connection refused|no healthy)']
  explanation: It gets no answer from its upstream resolver, so DNS lookups fail
  check:
    text: Read where it forwards to
    command: kubectl -n kube-system get configmap coredns -o yaml
  mitigation:
    text: Restore the path to the upstream resolver, or forward to another
    risk: another resolver may not know internal names
  source: *coredns
  examples: ['plugin/errors: 2 example.com. A: read udp 10.8.0.2:4->10.0.0.2:53: i/o timeout']
  counterexamples: ['[INFO] plugin/ready: Still waiting on: "kubernetes"']

- id: coredns-bad-config
  software: coredns
  role: own_fault
  decisive: true
  patterns: ['Corefile:\d+ - Error during parsing: (?P<reason>.{1,160})']
  explanation: 'Its Corefile is invalid: {reason}'
  check:
    text: Read its configuration
    command: kubectl -n kube-system get configmap coredns -o yaml
  mitigation: *fix-config
  source: *coredns
  examples: ['Corefile:4 - Error during parsing: Unknown directive ''forwrd''']
  counterexamples: ['[INFO] Reloading complete']

- id: dnsmasq-noise
  software: dnsmasq
  role: routine
  patterns: ['warning: (?:no upstream servers configured|ignoring resolv-file)']
  source: &dnsmasq dnsmasq, src/dnsmasq.c and forward.c
  examples: ['dnsmasq[9]: warning: no upstream servers configured']
  counterexamples: ['dnsmasq[9]: failed to create listening socket']

- id: dnsmasq-overloaded
  software: dnsmasq
  role: own_fault
  often_a_victim: true
  patterns: [Maximum number of concurrent DNS queries]
  explanation: It is at its limit of concurrent DNS queries, often because its upstream does not answer
  check:
    text: Query it
    command: dig @{host} +time=2 +tries=1 . NS
  mitigation:
    text: Repair its upstream resolver, or raise dns-forward-max
    risk: more queries wait on a dead upstream
  source: *dnsmasq
  examples: ['Maximum number of concurrent DNS queries reached (max: 150)']
  counterexamples: [using nameserver 10.0.0.2#53]

- id: dnsmasq-started
  software: dnsmasq
  role: lifecycle
  event: start
  patterns: ['started, version (?P<version>\d[\w.]*) (?:cachesize|cache disabled|DNS disabled)']
  explanation: Started (version {version})
  source: *dnsmasq
  examples: ['dnsmasq[9]: started, version 2.89 cachesize 150']
  counterexamples: ['dnsmasq[9]: read /etc/hosts - 4 names']

- id: dnsmasq-shutdown
  software: dnsmasq
  role: lifecycle
  event: stop
  patterns: [exiting on receipt of SIGTERM]
  explanation: Shut down on request (SIGTERM)
  check: *see-status
  mitigation: *fix-start
  source: *dnsmasq
  examples: ['dnsmasq[9]: exiting on receipt of SIGTERM']
  counterexamples: ['dnsmasq[9]: read /etc/hosts - 4 names']

- id: prometheus-bad-config
  software: prometheus
  role: own_fault
  decisive: true
  patterns: ['Error (?:loading|reloading) config(?: \(--config\.file|" err)']
  explanation: Its configuration is invalid
  check:
    text: Test the configuration
    command: promtool check config /etc/prometheus/prometheus.yml
  mitigation: *fix-config
  source: &prometheus Prometheus, cmd/prometheus, and exporter-toolkit
  examples: [msg="Error loading config (--config.file=a.yml)"]
  counterexamples: [msg="Loading configuration file"]

- id: prometheus-storage
  software: prometheus
  role: own_fault
  decisive: true
  patterns:
  - opening storage failed
  - Scrape commit failed
  explanation: It cannot write or open its storage
  check:
    text: See which file system has no blocks or inodes left
    command: df -h; df -i
  mitigation:
    text: Free space (old logs, dumps, temporary files) or grow the volume
    risk: deleted files are gone; never delete a database's own files
  source: *prometheus
  examples:
  - 'err="opening storage failed: lock DB directory"'
  - msg="Scrape commit failed" err="write to WAL"
  counterexamples: [msg="WAL checkpoint complete"]

- id: prometheus-ready
  software: prometheus
  role: lifecycle
  event: ready
  patterns:
  - msg="Listening on" address=(?P<host>\S*):(?P<port>\d+)
  - Providing metrics at (?P<host>\S*):(?P<port>\d+)
  explanation: Ready for connections
  source: *prometheus
  examples:
  - msg="Listening on" address=127.0.0.1:9090
  - msg="Providing metrics at 127.0.0.1:9121/metrics"
  counterexamples: [msg="TLS is disabled."]

- id: prometheus-shutdown
  software: prometheus
  role: lifecycle
  event: stop
  patterns: [', exiting gracefully\.\.\.']
  explanation: Shut down on request
  check: *see-status
  mitigation: *fix-start
  source: *prometheus
  examples: ['msg="Received SIGTERM, exiting gracefully..."']
  counterexamples: [msg="Starting rule manager..."]

- id: prometheus-noise
  software: prometheus
  role: routine
  patterns:
  - is running as root user
  - collector failed" name=(?:rapl|pressure|hwmon|thermal_zone|systemd|nfs|cpufreq|netclass|powersupplyclass|udp_queues|arp)
  - Error on ingesting (?:out-of-order |)samples
  - error encoding and sending metric family
  source: *prometheus
  examples:
  - Node Exporter is running as root user.
  - msg="collector failed" name=rapl
  - msg="Error on ingesting out-of-order samples"
  - 'error encoding and sending metric family: write: broken pipe'
  counterexamples: [msg="Error opening connection to database"]

- id: postgres-exporter-cannot-connect
  software: postgres-exporter
  role: dependency_fault
  failure: unavailable
  server: postgresql
  patterns: [Error opening connection to database]
  explanation: Its exporter cannot connect to it
  check: &see-listen
    text: See whether anything listens there
    command: ss -ltnp sport = :{port}
  mitigation: *fix-start
  source: postgres_exporter, cmd/postgres_exporter
  examples: ['err="Error opening connection to database (postgresql://db)"']
  counterexamples: [msg="Established new database connection"]

- id: mysqld-exporter-cannot-connect
  software: mysqld-exporter
  role: dependency_fault
  failure: unavailable
  server: mysql
  patterns: [Error pinging mysqld]
  explanation: Its exporter cannot connect to it
  check: *see-listen
  mitigation: *fix-start
  source: mysqld_exporter, collector/exporter.go
  examples: [msg="Error pinging mysqld"]
  counterexamples: [msg="Scraper enabled"]

- id: telemetry-not-sent
  software: linux
  role: routine
  patterns:
  - (?:failed|unable) to (?:export|send|upload|flush) (?:\w+ )?(?:spans?|traces?|metrics|telemetry)\b
  - (?:spans?|traces?|metrics|telemetry) export\w* (?:failed|error)
  - 'traces export: '
  - while exporting (?:span|trace|metric)
  - ECONNREFUSED [\w.-]+:(?:4317|4318|14268|9411|8126)\b
  source: The OpenTelemetry SDKs' exporters, and the ports of OTLP, Jaeger, Zipkin and Datadog's agent
  examples:
  - Failed to export spans. The request could not be executed.
  - span export failed, dropping batch
  - 'traces export: context deadline exceeded: rpc error: code = Unavailable'
  - Transient error StatusCode.UNAVAILABLE encountered while exporting traces to localhost:4317
  - 'Error: connect ECONNREFUSED 127.0.0.1:4318'
  counterexamples: ['Error: connect ECONNREFUSED 127.0.0.1:5432', failed to export report]
  even_with_trace: true
