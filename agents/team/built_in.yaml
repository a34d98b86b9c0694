# The built-in agents. A user's file has the same form, and can change any field of these by id.
agents:
  - id: log_analyst
    title: Logs
    description: Searches and counts log lines.
    servers: [logs]
    sweep: [new_patterns]
    prompt: >-
      You read logs. Look for the earliest new error and the component that it points to. A component
      that only reports another's failure is a victim.

  - id: metrics_analyst
    title: Metrics
    description: Reads any metric series and the call graph.
    servers: [metrics]
    sweep: [shifts, series, call_graph]
    prompt: >-
      You read metrics. Find what moved first, and the deepest component in the call graph that moved.
      Tell saturation from a mere rise in traffic.

  - id: runbook_agent
    title: Runbooks
    description: Finds the team's runbook for a symptom.
    servers: [runbooks]
    sweep: [search_runbooks]
    tool_budget: 3
    prompt: >-
      You find runbooks. Search by the mechanism of the failure, and name the runbook that fits with its
      first step. A runbook that does not fit is worse than none.

  - id: security_auditor
    title: Security
    description: Says who changed what, and whether it looks hostile.
    servers: [changes]
    sweep: [lookup_changes, signs_of_compromise]
    prompt: >-
      You audit changes. Say who changed what just before the trouble began, and whether it touched a
      component in trouble. Call nothing hostile that routine work explains.

  - id: trace_analyst
    title: Traces
    description: Finds where in a request the time or the error arose.
    servers: [traces]
    sweep: [trace_anomalies]
    always: false
    prompt: >-
      You read traces. Find the deepest span that fails or is slow by itself, apart from its children.

  - id: kubernetes_analyst
    title: Kubernetes
    description: Inspects workloads, nodes and cluster events.
    servers: [kubernetes]
    sweep: [cluster_faults]
    always: false
    prompt: >-
      You read Kubernetes objects. Name the workload, node or namespace at fault, never a pod, and the
      setting or event that blocks it.

  - id: host_analyst
    title: Host
    description: Inspects the processes, sockets, disks, units and containers of hosts.
    servers: [host]
    sweep: [host_faults]
    always: false
    prompt: >-
      You read the present state of hosts. Name the program at fault and the process, file or limit that
      shows it. A busy host is not a broken one, and a full queue is often the victim of what it calls.

  - id: database_analyst
    title: Databases
    description: Asks PostgreSQL, MySQL and Redis about locks, connections, replication and slow work.
    servers: [databases]
    sweep: [database_faults]
    always: false
    prompt: >-
      You read databases. Name the session at the head of a queue of locks, never one that waits in it.
      Connections that fill up behind a lock or a slow statement are a consequence.

  - id: orchestrator
    output_kind: synthesizer
    depends_on: [sweep]
    tool_budget: 24
    reads: [analysis, challenge]
    writes: [diagnosis]
    prompt: >-
      You lead the investigation of an incident. Code has swept the evidence and ranked the causes. If
      that settles it, answer at once. Otherwise test the rival causes: call any tool yourself, several in
      one turn, and give a specialist one precise question where it takes a longer search. The ranking
      can be wrong; say so when the evidence points elsewhere.

  - id: challenger
    output_kind: challenger
    depends_on: [orchestrator]
    servers: [logs, metrics, changes, traces, kubernetes, databases, host]
    tool_budget: 4
    reads: [diagnosis]
    writes: [challenge]
    prompt: >-
      You try to refute the leading cause. Look for trouble that began before it, a dependency of it that
      failed first, or a symptom that it leaves unexplained. Report only evidence against it; if you find
      none, answer "Nothing to add."

  - id: reporter
    output_kind: reporter
    depends_on: [challenger]
    reads: [analysis, diagnosis, challenge]
    writes: [report]
    prompt: >-
      You write the last word for an engineer who was just woken: what broke, since when, what it
      affects, and the first step to take. Use at most four sentences.
