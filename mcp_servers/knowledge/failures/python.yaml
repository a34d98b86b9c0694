# Python, its application servers and its pools.

- id: python-bug
  software: python
  role: own_fault
  patterns: ['(?:^|: |\\n)(?P<kind>Key|Attribute|Index|Name|ZeroDivision|UnboundLocal|Recursion|Assertion|NotImplemented|Value|Type)Error(?:: (?P<reason>.{1,120}))?$']
  explanation: 'Its code raises {kind}Error[: {reason}]'
  check: &see-changed
    text: See which files changed in the last two hours
    command: find /etc /opt /srv /var/www -type f -mmin -120 -ls
  mitigation: &fix-rollback
    text: Roll back its last deploy
    risk: the old code must still fit the current schema and data
  source: &python CPython's built-in exceptions; SQLAlchemy, psycopg, redis-py, Django and Alembic
  examples: ["Traceback (most recent call last):\nKeyError: 'id'"]
  counterexamples: [handled a KeyError in the parser]

- id: python-import
  software: python
  role: own_fault
  decisive: true
  patterns:
  - 'ModuleNotFoundError: (?P<reason>.{1,160})'
  - 'ImportError: (?P<reason>.{1,160})'
  - 'SyntaxError: (?P<reason>(?:invalid syntax|expected (?:''|an indented)|unterminated|unmatched|''.'' was never).{0,80})'
  - 'IndentationError: (?P<reason>.{1,160})'
  explanation: 'Its code cannot be loaded: {reason}'
  check: *see-changed
  mitigation: *fix-rollback
  source: *python
  examples:
  - 'ModuleNotFoundError: No module named ''yaml'''
  - 'ImportError: cannot import name ''a'' from ''b'''
  - 'SyntaxError: invalid syntax'
  - 'IndentationError: unexpected indent'
  counterexamples: ['SyntaxError: Unexpected token < in JSON at position 0']

- id: python-settings
  software: python
  role: own_fault
  decisive: true
  patterns:
  - 'ImproperlyConfigured: (?P<reason>.{1,160})'
  - 'raise KeyError\(key\) from None\s+(?P<reason>KeyError: ''[A-Z_]+'')'
  explanation: 'A setting is missing or wrong[: {reason}]'
  check: *see-changed
  mitigation:
    text: Correct or restore the configuration, then start or reload it
    risk: restoring undoes every other edit since
  source: *python
  examples:
  - 'django.core.exceptions.ImproperlyConfigured: The SECRET_KEY setting must not be empty.'
  - "raise KeyError(key) from None\nKeyError: 'DB_URL'"
  counterexamples: ['KeyError: ''id''']

- id: python-memory
  software: python
  role: own_fault
  decisive: true
  patterns: ['(?<![\w.])MemoryError\b']
  explanation: It is out of memory, and raises MemoryError
  check:
    text: See what holds the memory
    command: free -m; ps -eo pid,rss,args --sort=-rss | head
  mitigation: &fix-memory
    text: Restart it, then raise its memory limit or roll back what made it grow
    risk: a leak fills the larger limit too
  source: *python
  examples: [MemoryError]
  counterexamples: ['redis.exceptions.OutOfMemoryError: command not allowed']

- id: python-pool-exhausted
  software: python
  role: own_fault
  decisive: true
  often_a_victim: true
  patterns:
  - QueuePool limit of size (?P<limit>\d+) overflow
  - connection pool exhausted
  - couldn't get a connection after
  - 'redis\.exceptions\.(?:Max|)Connection(?:s|)Error: (?:Too many connections|No connection available)'
  - httpx\.PoolTimeout
  explanation: 'Its connection pool is exhausted[: all {limit} are in use]'
  check: &see-sockets
    text: See how many connections are open, and to what
    command: ss -tnp state established
  mitigation:
    text: End what holds the connections (slow queries, a leak), or enlarge the pool
    risk: a larger pool puts more load on the server
  source: *python
  examples:
  - 'TimeoutError: QueuePool limit of size 5 overflow 10 reached'
  - 'psycopg2.pool.PoolError: connection pool exhausted'
  - 'PoolTimeout: couldn''t get a connection after 30.00 sec'
  - 'redis.exceptions.MaxConnectionsError: Too many connections'
  - httpx.PoolTimeout
  counterexamples: ['Connection pool is full, discarding connection: api']

- id: python-migration
  software: python
  role: logged_change
  patterns:
  - Applying (?P<name>\w+\.\d{4}_\w+)\.\.\.
  - Running (?:upgrade|downgrade) .{0,80} -> (?P<name>[\w.$@/-]{1,80})
  explanation: The migration {name} was run
  source: *python
  examples:
  - Applying shop.0004_total... OK
  - '[alembic.runtime.migration] Running upgrade a1 -> b2, add total'
  counterexamples: [No migrations to apply.]

- id: python-listening
  software: python
  role: lifecycle
  event: ready
  patterns:
  - \* Running on https?://(?P<host>\[[\da-f:]*\]|[\w.*-]{1,80}):(?P<port>\d+)
  - (?:Starting development server at|Serving on|== Running on) http://(?P<host>\[[\da-f:]*\]|[\w.*-]{1,80}):(?P<port>\d+)
  explanation: Ready for connections
  source: *python
  examples:
  - '* Running on http://127.0.0.1:5000'
  - Starting development server at http://127.0.0.1:8000/
  counterexamples: ['Running migrations:']

- id: python-noise
  software: python
  role: routine
  patterns:
  - Invalid HTTP_HOST header
  - '(?:Deprecation|Future|InsecureRequest|Resource)Warning: '
  - Connection pool is full, discarding connection
  - This is a development server
  - 'code 400, message Bad '
  - '- Broken pipe from \('
  - werkzeug\.exceptions\.(?:NotFound|MethodNotAllowed)
  source: *python
  examples:
  - 'Invalid HTTP_HOST header: ''a''.'
  - 'DeprecationWarning: a is deprecated'
  - 'Connection pool is full, discarding connection: api'
  - 'WARNING: This is a development server.'
  - code 400, message Bad request version
  - '- Broken pipe from (''10.0.0.5'', 4)'
  - 'werkzeug.exceptions.NotFound: 404 Not Found'
  counterexamples: ['OSError: [Errno 24] Too many open files']

- id: gunicorn-worker-timeout
  software: gunicorn
  role: own_fault
  often_a_victim: true
  patterns: [WORKER TIMEOUT \(pid]
  explanation: Its workers hang until the worker timeout kills them
  check: *see-sockets
  mitigation:
    text: Clear what the workers wait on, or raise --timeout
    risk: a longer timeout ties each worker up for longer
  source: &gunicorn Gunicorn, arbiter.py and workers/base.py
  examples: ['[CRITICAL] WORKER TIMEOUT (pid:812)']
  counterexamples: ['[INFO] Worker exiting (pid: 812)']

- id: gunicorn-worker-killed
  software: gunicorn
  role: own_fault
  unless: [gunicorn-worker-timeout]
  patterns:
  - Worker \(pid:\d+\) was sent SIGKILL
  - Worker with pid \d+ was terminated due to signal 9
  explanation: Its workers are being killed (SIGKILL), most often for running out of memory
  check: &see-oom
    text: See whether the kernel killed it for memory
    command: journalctl -k -g 'oom|killed process' -n 20 --no-pager
  mitigation: *fix-memory
  source: *gunicorn
  examples:
  - '[ERROR] Worker (pid:812) was sent SIGKILL! Perhaps out of memory?'
  - '[WARNING] Worker with pid 812 was terminated due to signal 9'
  counterexamples: ['[WARNING] Worker with pid 812 was terminated due to signal 15']

- id: gunicorn-worker-crashed
  software: gunicorn
  role: own_fault
  decisive: true
  patterns:
  - Worker \(pid:\d+\) was sent (?:SIGSEGV|SIGBUS|code 139)
  - was terminated due to signal (?:11|7)\b
  explanation: Its workers crash with a memory fault
  check: &see-journal
    text: Read what it wrote last
    command: journalctl -u {unit} -n 80 --no-pager
  mitigation: *fix-rollback
  source: *gunicorn
  examples:
  - '[ERROR] Worker (pid:812) was sent SIGSEGV!'
  - was terminated due to signal 11
  counterexamples: ['[ERROR] Worker (pid:812) was sent SIGTERM!']

- id: gunicorn-boot-failed
  software: gunicorn
  role: lifecycle
  event: crash
  decisive: true
  patterns:
  - Worker failed to boot
  - App failed to load
  explanation: Its workers fail to boot, so it has exited
  check: *see-journal
  mitigation: *fix-rollback
  source: *gunicorn
  examples:
  - '[INFO] Reason: Worker failed to boot.'
  - '[INFO] Reason: App failed to load.'
  counterexamples: ['[INFO] Booting worker with pid: 812']

- id: gunicorn-starting
  software: gunicorn
  role: lifecycle
  event: start
  patterns: ['Starting gunicorn (?P<version>\d[\w.]*)']
  explanation: Started[ (version {version})]
  source: *gunicorn
  examples: ['[INFO] Starting gunicorn 20.1.0']
  counterexamples: ['[INFO] Booting worker with pid: 812']

- id: gunicorn-ready
  software: gunicorn
  role: lifecycle
  event: ready
  patterns: ['Listening at: (?:unix:(?P<socket>\S+)|https?://(?P<host>\S+):(?P<port>\d+))']
  explanation: Ready for connections
  source: *gunicorn
  examples: ['Listening at: http://127.0.0.1:8000 (9)']
  counterexamples: ['[INFO] Using worker: sync']

- id: gunicorn-shutdown
  software: gunicorn
  role: lifecycle
  event: stop
  patterns: ['Handling signal: (?P<signal>term|int|quit)']
  explanation: Shut down on request (SIG{signal})
  check: &see-status
    text: See its state and last lines
    command: systemctl status {unit} --no-pager -n 40
  mitigation: &fix-start
    text: Start it, once you know why it stopped
    command: systemctl start {unit}
    risk: whoever stopped it may be in the middle of maintenance
  source: *gunicorn
  examples: ['[INFO] Handling signal: term']
  counterexamples: ['[INFO] Handling signal: winch']

- id: gunicorn-reload
  software: gunicorn
  role: lifecycle
  event: reload
  patterns: ['Handling signal: hup']
  explanation: Reloaded its code and configuration
  source: *gunicorn
  examples: ['[INFO] Handling signal: hup']
  counterexamples: ['[INFO] Handling signal: usr1']

- id: gunicorn-recycling
  software: gunicorn
  role: routine
  patterns:
  - Worker with pid \d+ was terminated due to signal (?:15|1)\b
  - Worker \(pid:\d+\) was sent SIG(?:TERM|HUP)
  - Worker exiting \(pid
  - Autorestarting worker after current request
  - Invalid request from ip=
  source: *gunicorn
  examples:
  - Worker with pid 812 was terminated due to signal 15
  - Worker (pid:812) was sent SIGTERM!
  - '[INFO] Worker exiting (pid: 812)'
  - Autorestarting worker after current request.
  - 'Invalid request from ip=203.0.113.9: Invalid HTTP request line'
  counterexamples: [Worker with pid 812 was terminated due to signal 9]

- id: uwsgi-harakiri
  software: uwsgi
  role: own_fault
  often_a_victim: true
  patterns: [HARAKIRI ON WORKER]
  explanation: Its workers hang past their timeout and are killed by harakiri
  check: *see-sockets
  mitigation: &fix-workers
    text: Clear what the workers wait on, or allow more of them
    risk: more workers need more memory and connections
  source: &uwsgi uWSGI, core/master.c, master_utils.c and uwsgi.c
  examples: ['*** HARAKIRI ON WORKER 1 (pid: 812, try: 1) ***']
  counterexamples: ['*** WARNING: you have enabled harakiri without post buffering.']

- id: uwsgi-queue-full
  software: uwsgi
  role: own_fault
  decisive: true
  often_a_victim: true
  patterns: ['uWSGI listen queue of socket .{0,80} full']
  explanation: 'Its listen queue is full: every worker is busy or stuck'
  check:
    text: Look for a stopped (T) or blocked (D) process
    command: ps -eo stat,pid,wchan:20,args | grep '^[TD]'
  mitigation: *fix-workers
  source: *uwsgi
  examples: ['*** uWSGI listen queue of socket ":8000" (fd: 3) full !!! (101/100) ***']
  counterexamples: [your server socket listen backlog is limited to 100 connections]

- id: uwsgi-worker-died
  software: uwsgi
  role: own_fault
  unless: [uwsgi-harakiri]
  patterns: ['DAMN ! worker \d+ \(pid: \d+\) died(?:, killed by signal (?P<signal>\d+))?']
  explanation: Its workers die[, killed by signal {signal}]
  check: *see-oom
  mitigation: *fix-memory
  source: *uwsgi
  examples: ['DAMN ! worker 1 (pid: 812) died, killed by signal 9 :( trying respawn ...']
  counterexamples: ['Respawned uWSGI worker 1 (new pid: 813)']

- id: uwsgi-no-app
  software: uwsgi
  role: own_fault
  decisive: true
  patterns:
  - no python application found
  - unable to load app \d+ \(mountpoint
  explanation: It could not load the application
  check: *see-journal
  mitigation: *fix-rollback
  source: *uwsgi
  examples:
  - --- no python application found, check your startup logs for errors ---
  - unable to load app 0 (mountpoint='') (callable not found or import error)
  counterexamples: [WSGI app 0 (mountpoint='') ready in 1 seconds]

- id: uwsgi-starting
  software: uwsgi
  role: lifecycle
  event: start
  patterns: ['\*\*\* Starting uWSGI (?P<version>\d[\w.]*)']
  explanation: Started[ (version {version})]
  source: *uwsgi
  examples: ['*** Starting uWSGI 2.0.21 (64bit)']
  counterexamples: ['spawned uWSGI worker 1 (pid: 812, cores: 1)']

- id: uwsgi-ready
  software: uwsgi
  role: lifecycle
  event: ready
  patterns:
  - uwsgi socket \d+ bound to (?:UNIX address (?P<socket>\S+)|TCP address (?P<host>\S*):(?P<port>\d+))
  - uWSGI http bound on (?P<host>\S*):(?P<port>\d+)
  explanation: Ready for connections
  source: *uwsgi
  examples:
  - uwsgi socket 0 bound to TCP address 127.0.0.1:3031 fd 3
  - uWSGI http bound on 0.0.0.0:8000 fd 4
  counterexamples: ['thunder lock: disabled']

- id: uwsgi-shutdown
  software: uwsgi
  role: lifecycle
  event: stop
  patterns:
  - received\.\.\.killing workers
  - goodbye to uWSGI
  explanation: Shut down on request
  check: *see-status
  mitigation: *fix-start
  source: *uwsgi
  examples:
  - SIGINT/SIGTERM received...killing workers...
  - goodbye to uWSGI.
  counterexamples: [worker 1 buried after 1 seconds]

- id: uwsgi-reload
  software: uwsgi
  role: lifecycle
  event: reload
  patterns: [\.\.\.gracefully killing workers\.\.\.]
  explanation: Reloaded its code and configuration
  source: *uwsgi
  examples: [...gracefully killing workers...]
  counterexamples: ['Gracefully killing worker 1 (pid: 812)...']

- id: uwsgi-noise
  software: uwsgi
  role: routine
  patterns:
  - 'SIGPIPE: writing to a closed pipe'
  - uwsgi_response_write.{0,80}Broken pipe
  - 'OSError: write error'
  - '\*\*\* WARNING: you are running uWSGI'
  source: *uwsgi
  examples:
  - 'SIGPIPE: writing to a closed pipe/socket/fd (probably the client disconnected)'
  - 'uwsgi_response_write_body_do(): Broken pipe [core/writer.c line 429]'
  - 'OSError: write error'
  - '*** WARNING: you are running uWSGI as root !!!'
  counterexamples: [uWSGI process 812 got Segmentation Fault]

- id: uvicorn-startup-failed
  software: uvicorn
  role: lifecycle
  event: crash
  decisive: true
  patterns:
  - Application startup failed\. Exiting
  - Error loading ASGI app
  explanation: Its application failed to start, so it has exited
  check: *see-journal
  mitigation: *fix-rollback
  source: &uvicorn Uvicorn, server.py, lifespan/on.py and supervisors/
  examples:
  - 'ERROR:    Application startup failed. Exiting.'
  - 'ERROR:    Error loading ASGI app. Could not import module "a".'
  counterexamples: ['INFO:     Application startup complete.']

- id: uvicorn-overloaded
  software: uvicorn
  role: own_fault
  often_a_victim: true
  patterns: [Exceeded concurrency limit]
  explanation: It is at its concurrency limit and answers 503
  check: *see-sockets
  mitigation: *fix-workers
  source: *uvicorn
  examples: ['WARNING:  Exceeded concurrency limit.']
  counterexamples: ['WARNING:  Invalid HTTP request received.']

- id: uvicorn-ready
  software: uvicorn
  role: lifecycle
  event: ready
  patterns: ['Uvicorn running on (?:unix socket (?P<socket>\S+)|https?://(?P<host>\S+):(?P<port>\d+))']
  explanation: Ready for connections
  source: *uvicorn
  examples: ['Uvicorn running on http://127.0.0.1:8000 (Press CTRL+C to quit)']
  counterexamples: ['INFO:     Waiting for application startup.']

- id: uvicorn-shutdown
  software: uvicorn
  role: lifecycle
  event: stop
  patterns: ['INFO:     (?:Shutting down|Stopping parent process)(?:$| \[)']
  explanation: Shut down on request
  check: *see-status
  mitigation: *fix-start
  source: *uvicorn
  examples: ['INFO:     Shutting down']
  counterexamples: ['INFO:     Waiting for application startup.']

- id: celery-worker-lost
  software: celery
  role: own_fault
  patterns: ['Worker exited prematurely: (?:signal \d+ \((?P<signal>\w+))?']
  explanation: Its worker processes die in the middle of tasks[, on {signal}]
  check: *see-oom
  mitigation: *fix-memory
  source: &celery Celery, worker/consumer/consumer.py and apps/worker.py; billiard
  examples: ['WorkerLostError: Worker exited prematurely: signal 9 (SIGKILL)']
  counterexamples: [Task a succeeded in 0.1s]

- id: celery-time-limit
  software: celery
  role: own_fault
  often_a_victim: true
  patterns: ['(?:Hard|Soft) time limit \(.{0,80}\) exceeded for']
  explanation: Its tasks run past their time limit
  check: *see-sockets
  mitigation: *fix-workers
  source: *celery
  examples: ['Hard time limit (30s) exceeded for tasks.send[4]']
  counterexamples: [time limit set to 30s]

- id: celery-unknown-task
  software: celery
  role: own_fault
  decisive: true
  patterns: ['Received unregistered task of type ''(?P<name>[\w.$@/-]{1,80})']
  explanation: It receives the task {name}, which its code does not have
  check: *see-changed
  mitigation: *fix-rollback
  source: *celery
  examples: [Received unregistered task of type 'tasks.send'.]
  counterexamples: ['Task tasks.send[4] received']

- id: celery-broker-lost
  software: celery
  role: dependency_fault
  failure: unavailable
  patterns: ['consumer: (?:Cannot connect to|Connection to broker lost)']
  explanation: Its consumers cannot stay connected to it
  check:
    text: See whether anything listens there
    command: ss -ltnp sport = :{port}
  mitigation: *fix-start
  source: *celery
  examples: ['consumer: Cannot connect to amqp://app@mq:5672//']
  counterexamples: ['Connected to amqp://app@mq:5672//']

- id: celery-ready
  software: celery
  role: lifecycle
  event: ready
  patterns: ['MainProcess\] [\w.-]{1,80}@.{0,80} ready\.', 'celery@.{0,80} ready\.']
  explanation: Ready for tasks
  source: *celery
  examples: ['[INFO/MainProcess] tickets@web-1 ready.', celery@web1 ready.]
  counterexamples: ['mingle: all alone']

- id: celery-shutdown
  software: celery
  role: lifecycle
  event: stop
  patterns: ['worker: (?:Warm|Cold) shutdown \(MainProcess\)']
  explanation: Shut down on request
  check: *see-status
  mitigation: *fix-start
  source: *celery
  examples: ['worker: Warm shutdown (MainProcess)']
  counterexamples: ['mingle: sync complete']
